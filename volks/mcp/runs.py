"""The tools that start and follow runs. None can approve: a breaking change waits for a person."""

import asyncio
import re
import time
from typing import Annotated

from pydantic import Field

from orchestrator.errors import InputError
from orchestrator.impact.wording import headline
from orchestrator.text import decode_text
from volks.client.discovery import serving_team
from volks.client.landing.batch_file import BatchEntry
from volks.client.requests import Requests
from volks.client.runs import find_run, new_run
from volks.client.summary import RunSummary
from volks.config.settings import Settings
from volks.mcp.answer import DEFAULT_TOKENS, fit
from volks.mcp.questions import MaxTokens, Name
from volks.protocol.messages import Implement, Options
from volks.runtime.preflight import check_settings

_PAUSE = 0.2
_OUTPUT_LINES = 30


class Runs:
    def __init__(self, settings: Settings, *, on_ray: bool, folder: str = "") -> None:
        self._settings, self._on_ray, self._folder = settings, on_ray, folder
        self._requests = Requests(settings)

    async def submit_run(
        self,
        intent: str = "",
        target: Name | None = None,
        deprecate: bool = False,
        include_uncommitted: bool = False,
        each: Name | None = None,
        require_proof: bool = False,
        base: Name | None = None,
        issue: Name | None = None,
    ) -> str:
        """Has Volks's team make a change on a new branch and test it. The working tree is not touched.

        Renames, moves and removals need no model. `deprecate` keeps the old name, so that nothing breaks.
        `each` is a name or a glob: the intent is carried out, in parallel, in each of its users or files.
        `require_proof` fails a run that no test verifies.
        `base` is a commit to start from. `issue` is the number or address of one that gives the intent.
        """
        options = Options(
            folder=self._folder, target=target, deprecate=deprecate, each=each, require_proof=require_proof
        )
        return await self._start(
            await self._requests.run(intent, options, issue=issue, base=base, include_uncommitted=include_uncommitted)
        )

    async def revise_run(self, run_id: str, intent: str = "", from_review: bool = False) -> str:
        """Starts a run on top of the work of one that has succeeded, has failed or waits.

        `intent` says what should be different. `from_review` adds its pull request's open threads and failing checks.
        """
        return await self._start(await self._requests.revision(run_id, intent, Options(), from_review=from_review))

    async def land_runs(self, run_ids: list[str], onto: Name | None = None) -> str:
        """Puts runs onto HEAD or `onto`, in order and tested together, on a new branch. No other branch is moved."""
        return await self._start(await self._requests.landing(run_ids, Options(), onto=onto))

    async def run_batch(
        self, intents: list[str] | None = None, label: Name | None = None, onto: Name | None = None
    ) -> str:
        """Runs many intents at once, or the open issues that have `label`, and lands those that succeed."""
        entries = [BatchEntry(intent) for intent in intents or ()]
        return await self._start(
            await self._requests.batch(entries, Options(folder=self._folder), label=label, onto=onto)
        )

    async def follow_run(
        self,
        run_id: str,
        wait_seconds: Annotated[float, Field(ge=0, le=600)] = 45,
        show_diff: bool = False,
        max_tokens: MaxTokens = DEFAULT_TOKENS,
    ) -> str:
        """Waits until a run ends or needs a person, for at most `wait_seconds`, and says how it stands."""
        handle, deadline = find_run(self._settings, run_id), time.monotonic() + wait_seconds
        while (run := await handle.status()).status == "running" and time.monotonic() < deadline:
            await asyncio.sleep(_PAUSE)
        if run.repo != self._settings.repo:
            raise InputError(f"Run {run.run_id} is not one of this repository")
        patch = handle.folder.changes().patch if show_diff else b""
        sections = {
            "Reasons": [line for text in (*run.reasons(), run.answer or "") for line in text.splitlines()],
            "Proof": _proof(run),
            "Last lines of the tests' output": run.failing_output()[-_OUTPUT_LINES:],
            "Runs of the batch": [f"{row.run_id} {row.result}: {headline(row.intent)}" for row in run.batch],
            "Landed runs": [] if run.batch else run.landed,
            "Runs that did not land": [f"{each.run_id}: {each.reason}" for each in run.rejected],
            "Warnings": run.notable_warnings(),
            "Tasks": [f"{task.task_id} {task.agent_type} {task.status}: {task.description}" for task in run.tasks],
            "Changed files": run.changed_files,
            "Lines of the diff": _diff_lines(patch),
        }
        return fit(_headline(run), sections, max_tokens)

    async def _start(self, request: Implement) -> str:
        check_settings(self._settings)
        run = new_run(self._settings, await serving_team(self._settings), on_ray=self._on_ray)
        await run.start(request, detach=True)
        return f"Started run {run.run_id}. Call follow_run for its result."


def _diff_lines(patch: bytes) -> list[str]:
    """Each file's part is in that file's own encoding."""
    return "".join(map(decode_text, re.split(rb"(?m)^(?=diff --git )", patch))).splitlines()


def _proof(run: RunSummary) -> list[str]:
    if not run.proof or not run.tests:
        return []
    lines = [str(run.proof), *(f"Never run: {code}" for code in run.proof.unrun)]
    for edit in run.tests.changed:
        lines.append(f"Changed in {edit.path}:")
        lines += [*(f"- {line}" for line in edit.old.splitlines()), *(f"+ {line}" for line in edit.new.splitlines())]
    return lines


def _headline(run: RunSummary) -> str:
    if run.status == "blocked":
        return (
            f"Run {run.run_id} is blocked, and waits for a person. Tell the user why; the decision is theirs, "
            f"with `volks approve {run.run_id}`. Or submit again with a target, or with deprecate."
        )
    if not run.branch:
        return f"Run {run.run_id}: {run.status}."
    succeeded = f"Run {run.run_id} succeeded on the branch {run.branch}"
    if run.verified:
        return f"{succeeded}, verified by tests."
    return f"{succeeded}." if run.is_content else f"{succeeded}, NOT verified by tests."
