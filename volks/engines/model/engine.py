"""The conversation in which a model carries out one task."""

import re
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from orchestrator.changes.actions import ActionPlan
from orchestrator.errors import ChangeError
from orchestrator.text import printable
from orchestrator.vcs.tree import Tree
from prompts import load_prompt
from volks.agent.threads import in_thread
from volks.config.settings import Settings
from volks.engines.base import AccessError, AttemptError, Meter, Proposal
from volks.engines.model.assignment import lead_prompt, role_prompt, shortened
from volks.engines.model.briefing import Briefing
from volks.engines.model.directives import Answer, ReadRequest, parse_answer
from volks.engines.model.edits import changed_files
from volks.engines.model.token_limits import TokenLimits
from volks.engines.resets import reset_time
from volks.llm import ModelError, Provider, Reply, Turn, provider_for
from volks.llm.provider import BYTES_PER_TOKEN, DeclinedError, KeyRefusedError, RateLimitedError, prompt_tokens
from volks.protocol.tasks import Limit, TaskOrder

READ_ROUNDS = 3
_LEAST_REPLY_TOKENS = 256
_MAX_FAULTS = 8
_YEAR = 365 * 86_400
_CUT_OFF = "the answer was cut off at the limit of tokens (reply_tokens); leave out explanations, and quote less"
# Where the server does not mark a refusal. One that goes on, as in "I can't do that without the file", is none.
_REFUSAL = re.compile(
    r"\s*((I['’]m |I am )?sorry\W+(but )?)?I (can['’]?t|cannot|won['’]t) (help|assist|comply) with (that|this)"
    r"( request)?\.\s*",
    re.IGNORECASE,
)


class ModelEngine:
    def __init__(self, settings: Settings, provider: Provider | None = None) -> None:
        self._settings = settings
        self._provider = provider

    async def propose(self, order: TaskOrder, checkout: Path, meter: Meter) -> Proposal:
        """Writes nothing. An answer is taken whole or not at all."""
        provider = self._provider or await in_thread(partial(provider_for, self._settings))
        if provider is None:
            raise ChangeError("This task needs a model, and this worker has none: set VOLKS_MODEL")
        briefing = await in_thread(partial(Briefing, order, checkout, self._settings))
        try:
            return await _Conversation(provider, self._settings, order, briefing, meter).run()
        except RateLimitedError as error:
            return Proposal(ActionPlan(), str(error), limit=_limit(error))
        except KeyRefusedError as error:
            raise AccessError(str(error)) from None
        except DeclinedError as error:
            meter.tokens += error.tokens
            raise ChangeError(str(error)) from None
        except ModelError as error:
            raise (AttemptError if error.transient else ChangeError)(str(error)) from None


def create(settings: Settings, start: Tree) -> ModelEngine:
    return ModelEngine(settings)


def _limit(error: RateLimitedError) -> Limit:
    now = datetime.now(UTC)
    if error.retry_after is None:
        return Limit(reason=str(error), resets_at=reset_time(str(error), now))
    return Limit(reason=str(error), resets_at=now + timedelta(seconds=min(error.retry_after, _YEAR)))


class _Conversation:
    def __init__(self, provider: Provider, settings: Settings, order: TaskOrder, briefing: Briefing, meter: Meter):
        self._provider = provider
        self._settings = settings
        self._order = order
        self._briefing = briefing
        self._meter = meter
        self._system = f"{role_prompt(order)}\n\n{load_prompt('edit_format')}"
        self._limits = TokenLimits(settings, provider.name)
        if order.task.lead:
            self._system += "\n\n" + lead_prompt(settings, "put it in a fence after a line `PLAN:`")
        self._reads: list[ReadRequest] = []
        self._read_rounds = 0
        # Only the last rejected answer is kept, so that the prompt does not grow with every round.
        self._correction: list[Turn] = []

    async def run(self) -> Proposal:
        rounds = self._settings.repair_rounds + 1
        for _ in range(rounds):
            reply, answer, seen = await self._answer()
            proposal, faults = await in_thread(partial(self._judge, reply, answer, seen))
            if proposal:
                return proposal
            listed = "\n".join(f"- {fault}" for fault in list(dict.fromkeys(faults))[:_MAX_FAULTS])
            quarter = self._limits.context_tokens * BYTES_PER_TOKEN // 4
            self._correction = [
                Turn("assistant", shortened(reply.as_turn().text, quarter)),
                Turn("user", load_prompt("edit_repair", faults=shortened(listed, quarter // 2))),
            ]
        raise AttemptError(f"{self._provider.name} gave no usable edit (answers: {rounds}): {_one_line(faults[0])}")

    async def _answer(self) -> tuple[Reply, Answer, set[str]]:
        """Asks until the model stops asking to read files."""
        while True:
            try:
                reply, seen = await self._ask()
            except ModelError as error:
                if error.transient or isinstance(error, DeclinedError) or not self._limits.restore_reply_tokens():
                    raise
                continue
            if self._limits.adapt(reply):
                continue
            if _REFUSAL.fullmatch(reply.text):
                raise DeclinedError(f"{self._provider.name} refused the request: {_one_line(reply.text)}")
            answer = await in_thread(partial(parse_answer, reply.text, self._order.task.target_files))
            unseen = [read for read in answer.reads if read.lines or read.path not in seen]
            unread = [read for read in unseen if read not in self._reads]
            if not unread or self._read_rounds == READ_ROUNDS:
                return reply, answer, seen
            self._reads += unread
            self._read_rounds += 1

    async def _ask(self) -> tuple[Reply, set[str]]:
        left = self._order.token_budget - self._meter.tokens
        reply_tokens = min(self._limits.reply_tokens, max(left // 2, _LEAST_REPLY_TOKENS))
        room = min(self._limits.context_tokens, left - reply_tokens) - prompt_tokens(self._system, self._correction)
        text, seen = await in_thread(partial(self._briefing.write, max(room, _LEAST_REPLY_TOKENS), self._reads))
        turns = [Turn("user", text), *self._correction]
        if prompt_tokens(self._system, turns) + reply_tokens > left:
            raise ChangeError(f"The token budget is spent: {max(left, 0):,} tokens are too few to ask the model")
        self._meter.activity = f"Asking {self._provider.name}" + (" to correct its answer" if self._correction else "")
        reply = await self._provider.complete(self._system, turns, reply_tokens)
        self._meter.tokens += reply.tokens
        return reply, seen

    def _judge(self, reply: Reply, answer: Answer, seen: set[str]) -> tuple[Proposal | None, list[str]]:
        if reply.cut_off:
            return None, [_CUT_OFF]
        files, task = self._briefing.files, self._order.task
        warnings = [*self._briefing.warnings, *self._limits.warnings]
        changed, faults = changed_files(answer, files, seen)
        if answer.faults or faults:
            return None, answer.faults + faults
        if changed:
            summary = answer.summary or f"Changed {', '.join(changed)}"
        elif answer.plan and task.lead:
            summary = answer.summary or "Planned the work"
        elif answer.no_change:
            summary = f"No change needed: {answer.no_change}"
        else:
            return None, [_why_nothing(answer)]
        plan = ActionPlan.from_files(changed, files.read, task.description)
        return Proposal(plan, _one_line(summary), answer.plan, warnings), []


def _why_nothing(answer: Answer) -> str:
    if answer.edits:
        return "the edits leave every file as it is; make the change, or answer NO_CHANGE with the reason"
    if answer.reads:
        return "no more files can be shown to you; make the change with those above"
    return "the answer holds no directive; put a FILE: line before each edit"


def _one_line(text: str) -> str:
    return printable(" ".join(text.split())[:300])
