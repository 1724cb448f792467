"""Asks the model, once more if need be, and falls back on rules."""

from dataclasses import dataclass, field, replace

from orchestrator.errors import Notice
from prompts import ANALYST_SYSTEM_PROMPT, load_prompt
from volks.analyst.design import faults, parse_design
from volks.analyst.rules import RULES, analyse_by_rules
from volks.analyst.stack import Stack
from volks.config.settings import Settings
from volks.llm import ModelError, Provider, Turn
from volks.llm.provider import prompt_tokens
from volks.protocol.messages import Design

_ANSWERS = 2


@dataclass(frozen=True)
class AnalystResult:
    output: str
    design: Design
    tokens: int = 0
    warnings: list[Notice] = field(default_factory=list)


def by_rules(intent: str, stack: Stack) -> AnalystResult:
    output = analyse_by_rules(intent, stack)
    return AnalystResult(output, parse_design(output, RULES))


async def by_model(provider: Provider, settings: Settings, context: str, intent: str, stack: Stack) -> AnalystResult:
    """Never raises for a fault of the model: rules answer instead, with a warning."""
    turns = [Turn("user", f"{context}\n\nChange request:\n{intent}")]
    tokens = 0
    for _ in range(_ANSWERS):
        if tokens + prompt_tokens(ANALYST_SYSTEM_PROMPT, turns) + settings.reply_tokens > settings.token_budget:
            reason = f"The token budget is too small to ask {provider.name}"
            break
        try:
            reply = await provider.complete(ANALYST_SYSTEM_PROMPT, turns, settings.reply_tokens)
        except ModelError as error:
            reason = str(error)
            break
        tokens += reply.tokens
        # Half a line may say something else than the whole one: "HTTP 42".
        output = reply.text.rpartition("\n")[0] if reply.cut_off else reply.text
        design = parse_design(output, provider.name)
        found = faults(design, intent)
        if not found:
            return AnalystResult(output, design, tokens, [_cut_off(provider)] if reply.cut_off else [])
        if reply.cut_off:
            found.append("the answer was cut off at the limit of tokens")
        reason = f"{provider.name} gave no usable analysis: {'; '.join(found)}"
        turns += [reply.as_turn(), Turn("user", load_prompt("analyst_repair", faults="\n".join(found)))]
    warning = Notice(code="MODEL_FALLBACK", message=f"{reason.rstrip('.')}. The analysis was made by rules instead.")
    return replace(by_rules(intent, stack), tokens=tokens, warnings=[warning])


def _cut_off(provider: Provider) -> Notice:
    message = f"The analysis by {provider.name} was cut off, so requirements may be missing; raise reply_tokens."
    return Notice(code="MODEL_CUT_OFF", message=message)
