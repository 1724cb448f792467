"""Anthropic, and the servers that speak its Messages API."""

from collections.abc import Sequence
from typing import cast

import anthropic

from volks.llm.provider import Turn
from volks.llm.remote import RemoteProvider, ServerReply


class AnthropicProvider(RemoteProvider):
    key_variable = "ANTHROPIC_API_KEY"
    url_variable = "ANTHROPIC_BASE_URL"

    async def _request(self, system: str, turns: Sequence[Turn], max_tokens: int, key: str) -> ServerReply:
        # This SDK adds /v1 itself.
        url = self._url.removesuffix("/v1") or None
        try:
            async with anthropic.AsyncAnthropic(api_key=key, base_url=url, max_retries=0, timeout=None) as client:
                answer = await client.messages.create(
                    model=self._model,
                    system=system,
                    messages=cast(list[anthropic.types.MessageParam], [turn.as_message() for turn in turns]),
                    max_tokens=max_tokens,
                )
        except anthropic.APIStatusError as error:
            raise self._refused(error.response) from None
        except anthropic.AnthropicError as error:
            raise self._unreachable(error) from None
        text = "".join(block.text for block in answer.content if block.type == "text")
        prompt_tokens = _prompt_tokens(answer.usage)
        return ServerReply(
            text=text,
            prompt_tokens=prompt_tokens,
            total_tokens=prompt_tokens + ((answer.usage and answer.usage.output_tokens) or 0),
            cut_off=answer.stop_reason in ("max_tokens", "model_context_window_exceeded"),
            refusal=(text or "it gave no reason") if answer.stop_reason == "refusal" else None,
        )


def _prompt_tokens(usage: anthropic.types.Usage | None) -> int:
    if not usage:
        return 0
    # Cached input is counted apart from the rest.
    return sum(filter(None, (usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens)))
