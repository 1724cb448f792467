"""Claude Code's `json` and `stream-json` formats, which Qoder's follow."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from volks.engines.output.report import AgentReport, total

_USAGE = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
_MODEL_USAGE = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens")
# A login that has expired is renewed after the first refusal. A bad key is tried ten times, for minutes.
_REFUSALS_OF_A_BAD_KEY = 3


class ClaudeReader:
    def __init__(self, report: AgentReport) -> None:
        self._report = report
        self._tokens_by_message: dict[str, int] = {}

    def read(self, event: dict[str, Any]) -> None:
        report = self._report
        match event:
            case {"type": "assistant", "message": {"content": list()} as message}:
                self._read_message(message)
            case {"type": "system", "subtype": "api_retry", "attempt": int(attempt)}:
                report.activity = f"Asking the model again after: {event.get('error')}"
                if event.get("error_status") == 401 and attempt >= _REFUSALS_OF_A_BAD_KEY:
                    report.fail("The key was refused (HTTP 401)", 401)
                    report.is_stuck = True
            case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": int(seconds)}}:
                with suppress(ValueError, OverflowError, OSError):
                    report.resets_at = datetime.fromtimestamp(seconds, UTC)
            case {"type": "result"} if event.keys() & {"usage", "is_error", "subtype"}:
                self._read_result(event)

    def _read_message(self, message: dict[str, Any]) -> None:
        # Counted in case no result follows. A message is repeated for each of its blocks.
        self._tokens_by_message[str(message.get("id"))] = total(message.get("usage"), *_USAGE)
        self._report.tokens = sum(self._tokens_by_message.values())
        for block in message["content"]:
            match block:
                case {"type": "text", "text": str(text)}:
                    self._report.say(text)
                case {"type": "tool_use", "name": str(name), "input": dict(arguments)}:
                    self._report.use_tool(name, arguments)

    def _read_result(self, result: dict[str, Any]) -> None:
        report = self._report
        # Only the figures by model include the sub-agents.
        by_model = result["modelUsage"] if isinstance(result.get("modelUsage"), dict) else {}
        of_all_models = sum(total(usage, *_MODEL_USAGE) for usage in by_model.values())
        report.tokens = max(report.tokens, of_all_models, total(result.get("usage"), *_USAGE))
        report.cost = None
        report.add_cost(result.get("total_cost_usd"))
        text, subtype = str(result.get("result") or ""), str(result.get("subtype") or "")
        if result.get("is_error") or subtype.startswith("error"):
            errors = result["errors"] if isinstance(result.get("errors"), list) else []
            report.fail(text or "; ".join(map(str, errors)) or subtype, result.get("api_error_status"))
        else:
            report.say(text)
