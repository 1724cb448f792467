"""Carries out one task, for whichever Volk was given it: an engine proposes, governance decides, a patch results."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from bus import Bus, CXPMessage
from orchestrator.changes.actions import outcome
from orchestrator.changes.governance import Decision, GovernanceEngine, SpecialPaths, Verdict, refusals
from orchestrator.errors import ChangeError, InputError, Notice
from orchestrator.git import GitError
from orchestrator.index.languages import is_source
from orchestrator.text import decode_text
from orchestrator.vcs.patches import narrowed
from orchestrator.vcs.tree import File, Tree
from orchestrator.vcs.workspace import Workspace
from volks.agent.threads import in_thread, stoppable
from volks.agent.workspaces import open_workspace, read_patches
from volks.config.secrets import adds_secret, provider_keys
from volks.config.settings import Settings
from volks.engines.activity import reporting_activity
from volks.engines.base import AccessError, AttemptError, Meter, Proposal, TimedOutError
from volks.engines.draft import share_of_draft
from volks.engines.formatting import formatted
from volks.engines.model.excerpts import code_block
from volks.engines.presets import coder_command
from volks.engines.registry import ENGINES
from volks.engines.resumption import resume
from volks.protocol.messages import Patch
from volks.protocol.tasks import TaskOrder, TaskOutcome, TaskResult

MAX_PATCH_BYTES = 20_000_000


async def carry_out(message: CXPMessage, settings: Settings, bus: Bus) -> list[CXPMessage]:
    order = TaskOrder.read(message)
    async with open_workspace(settings, bus, message.correlation_id, order.source) as workspace:
        result = await Attempt(message, order, settings, bus, workspace).result()
    return [result.following(message, "U:PM")]


class Attempt:
    def __init__(
        self, message: CXPMessage, order: TaskOrder, settings: Settings, bus: Bus, workspace: Workspace
    ) -> None:
        self._run_id, self._number = message.correlation_id, message.attempt
        self._order, self._settings, self._bus, self._workspace = order, settings, bus, workspace
        self._governance = GovernanceEngine(settings.governance)
        self._engine = ENGINES[order.engine]
        self._decisions: list[Decision] = []
        self._meter = Meter()
        self._reporting = reporting_activity(bus, message, self._meter)

    async def result(self) -> TaskResult:
        try:
            patches = await read_patches(self._bus, self._run_id, self._order.patches)
            tree = await in_thread(lambda: self._tree_after(patches))
            await in_thread(lambda: self._check_start(tree))
            # A command is ended by its engine, which can then hand back the edits made so far.
            timeout = None if self._engine.runs_commands else self._settings.task_timeout
            async with asyncio.timeout(timeout), self._reporting:
                proposal = await resume(self._propose, self._order, tree, self._bus, self._run_id)
            return await self._judge(proposal, tree)
        except TimeoutError:
            return self._ended("failed", str(self._meter.timed_out(self._settings.task_timeout)))
        except (AttemptError, GitError) as error:
            return self._ended("failed", str(error))
        except AccessError as error:
            return self._ended("denied", str(error))
        except (ChangeError, InputError) as error:
            return self._ended("refused", str(error))

    def _tree_after(self, patches: list[bytes]) -> Tree:
        """A share of a draft reads only its own files, so the thousands of edits beside them are not applied."""
        if self._order.draft and not self._order.unfinished and not self._settings.format_command:
            patches = narrowed(patches, self._order.task.target_files)
        return Tree(self._workspace, self._workspace.apply(patches))

    def _check_start(self, tree: Tree) -> None:
        """Refuses before anything is spent on a task that could not be accepted."""
        order = self._order
        special = SpecialPaths.of(tree, order.task.target_files, order.source.read_only)
        if not tree.entries:
            self._require([self._governance.create_project(".", special)])
        on_files = [self._governance.edit_file(path, special) for path in order.task.target_files]
        # The files of a lead are only a guess.
        if not order.task.lead and not any(decision.allowed for decision in on_files):
            self._require(on_files)
        if self._engine.runs_commands:
            commands = [str(coder_command(self._settings.coder_command or "")), self._settings.setup_command]
            self._require([self._governance.execute_command(command) for command in commands if command])

    def _require(self, decisions: list[Decision]) -> None:
        self._decisions += decisions
        if refused := refusals(decisions):
            raise ChangeError(refused)

    async def _propose(self, order: TaskOrder, tree: Tree) -> Proposal:
        workspace = self._workspace
        if order.draft:
            draft = await self._bus.blob(self._run_id, order.draft)
            return await in_thread(lambda: share_of_draft(order, self._tree_after([draft]), tree))
        order = order.model_copy(update={"notes": order.notes | await self._diffs(tree)})
        checkout = await in_thread(lambda: workspace.checkout(tree.id, order.source.repository))
        return await self._engine.create(self._settings, tree).propose(order, checkout, self._meter)

    async def _diffs(self, tree: Tree) -> dict[str, str]:
        """These are read here because they are too large for a message."""
        order, workspace = self._order, self._workspace
        diffs = {}
        if order.patches and order.task.agent_type == "U:Qa":
            diffs["The change so far"] = await in_thread(lambda: workspace.patch(workspace.base_tree, tree.id))
        if order.earlier_diff:
            diffs["Your earlier diff"] = await self._bus.blob(self._run_id, order.earlier_diff)
        return {title: code_block(decode_text(diff)) for title, diff in diffs.items()}

    async def _judge(self, proposal: Proposal, tree: Tree) -> TaskResult:
        order = self._order
        special = await in_thread(lambda: SpecialPaths.of(tree, proposal.plan.targets, order.source.read_only))
        try:
            files = await in_thread(lambda: outcome(proposal.plan, tree.read))
        except ChangeError as error:
            raise AttemptError(str(error)) from None
        decisions = self._governance.review(files, special, self._free_to_change(files, tree))
        self._decisions += decisions
        allowed = {each.target: files[each.target] for each in decisions if each.allowed}
        if proposal.limit or proposal.error:
            return await self._interrupted(proposal, tree, allowed)
        if refused := [decision for decision in decisions if decision.verdict == Verdict.REFUSED]:
            final = not self._engine.open_ended or any(special.is_read_only(each.target) for each in refused)
            reasons = "; ".join(map(str, refused))
            if final:
                return self._ended("refused", reasons)
            return self._ended("failed", reasons, patch=await self._patch(tree, allowed))
        files, unformatted = await self._formatted(files, tree)
        return self._ended(
            "done",
            proposal.summary,
            patch=await self._patch(tree, files),
            warnings=[*proposal.warnings, *unformatted],
            proposed_plan=proposal.rest if order.task.lead else None,
        )

    async def _interrupted(self, proposal: Proposal, tree: Tree, files: Mapping[str, File | None]) -> TaskResult:
        how: TaskOutcome = "limited" if proposal.limit else "failed"
        if isinstance(proposal.error, AccessError):
            how = "denied"
        patch = None
        if how != "failed" or self._keeps_edits_after(proposal.error):
            with suppress(AttemptError):  # What is wrong with the edits must not hide why the attempt ended.
                patch = await self._patch(tree, files)
        return self._ended(how, proposal.summary, patch=patch, limit=proposal.limit)

    def _keeps_edits_after(self, error: Exception | None) -> bool:
        """After an unknown error, the edits may be half written or be its cause, so the next attempt starts afresh.

        Those of the last attempt are left for the user to look at.
        """
        budget = self._order.cost_budget
        is_spent = budget is not None and (self._meter.cost or 0) >= budget
        return isinstance(error, TimedOutError) or is_spent or self._number >= self._settings.attempts

    async def _formatted(
        self, files: dict[str, File | None], tree: Tree
    ) -> tuple[dict[str, File | None], list[Notice]]:
        if not files or not self._settings.format_command:
            return files, []
        self._require([self._governance.execute_command(self._settings.format_command)])
        return await stoppable(partial(formatted, files, tree, self._order.source, self._settings))

    def _free_to_change(self, files: Mapping[str, File | None], tree: Tree) -> list[str]:
        """Beyond its own files, a task may only delete code, which the gate checks, and a moved or a named file."""
        own = self._order.task.target_files
        if not self._settings.governance.allow_more_files:
            return own
        written = {file.content for file in files.values() if file}

        def may_delete(path: str) -> bool:
            old = tree.read(path)
            is_named = PurePosixPath(path).name in self._order.intent
            return is_source(path) or is_named or (old is not None and old.content in written)

        return [*own, *(path for path, file in files.items() if file or may_delete(path))]

    async def _patch(self, tree: Tree, files: Mapping[str, File | None]) -> Patch | None:
        if not files:
            return None
        self._check_for_keys(tree, files)
        data = await in_thread(lambda: self._workspace.patch(tree.id, tree.with_files(files)))
        if len(data) > MAX_PATCH_BYTES:
            raise AttemptError(f"The change is larger than {MAX_PATCH_BYTES:,} bytes")
        digest = await self._bus.put_blob(self._run_id, data)
        return Patch(task_id=self._order.task_id, digest=digest, files=list(files))

    def _check_for_keys(self, tree: Tree, files: Mapping[str, File | None]) -> None:
        before = b"\0".join(file.content for file in map(tree.read, files) if file)
        keys = provider_keys(self._settings)
        for path, file in files.items():
            if file and adds_secret(before, path.encode() + b"\0" + file.content, keys):
                raise AttemptError(
                    f"{path} would contain a provider's key or another secret; mark a made-up one EXAMPLE"
                )

    def _ended(self, how: TaskOutcome, summary: str, **rest: Any) -> TaskResult:
        return TaskResult(
            task_id=self._order.task_id,
            outcome=how,
            attempts=self._number,
            summary=summary[:4000],
            decisions=self._decisions,
            tokens=self._meter.tokens,
            cost=self._meter.cost,
            **rest,
        )
