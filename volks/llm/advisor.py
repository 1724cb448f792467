"""A model as the orchestrator's `Reranker` and `Extractor`."""

import json
import re
from collections.abc import Mapping, Sequence

from prompts import load_prompt
from volks.llm.provider import ModelError, Provider, Turn

_PATH_DELIMITERS = r"\s`'\"*,:;()\[\]"


class ModelAdvisor:
    """Each call blocks and runs an event loop of its own, so async code calls it in a thread."""

    def __init__(self, provider: Provider, reply_tokens: int) -> None:
        self._provider = provider
        self._reply_tokens = reply_tokens
        self.tokens = 0

    def rerank(self, intent: str, candidates: Mapping[str, str]) -> Sequence[str]:
        answer = self._ask("rerank", f"Request:\n{intent}\n\nFiles:\n{_listing(candidates)}")
        positions = {path: found.start() for path in candidates if (found := _mention(path, answer))}
        if not positions:
            raise ModelError(f"{self._provider.name} named none of the files")
        return sorted(candidates, key=lambda path: positions.get(path, len(answer)))

    def extract(self, text: str, fields: Mapping[str, str]) -> Mapping[str, object]:
        answer = self._ask("extract", f"Fields:\n{_listing(fields)}\n\nText:\n{text}")
        try:
            values, _ = json.JSONDecoder().raw_decode(answer, answer.index("{"))
        except (ValueError, RecursionError):
            raise ModelError(f"{self._provider.name} did not answer with a JSON object") from None
        return {name: values[name] for name in fields if values.get(name) is not None}

    def _ask(self, prompt: str, question: str) -> str:
        import asyncio  # Every question loads this module, and few ask a model.

        reply = asyncio.run(self._provider.complete(load_prompt(prompt), [Turn("user", question)], self._reply_tokens))
        self.tokens += reply.tokens
        return reply.text


def _listing(meanings: Mapping[str, str]) -> str:
    return "\n".join(f"- {name}: {meaning}" for name, meaning in meanings.items())


def _mention(path: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?<![^{_PATH_DELIMITERS}]){re.escape(path)}\.?(?![^{_PATH_DELIMITERS}])", text)
