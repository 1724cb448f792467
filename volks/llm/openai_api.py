"""OpenAI, and the servers that speak its Chat Completions API: Ollama, vLLM, llama.cpp."""

from collections.abc import Sequence
from functools import partial
from typing import cast
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessageParam

from volks.llm.provider import Turn
from volks.llm.remote import RemoteProvider, ServerReply


class OpenAIProvider(RemoteProvider):
    key_variable = "OPENAI_API_KEY"
    url_variable = "OPENAI_BASE_URL"

    async def _request(self, system: str, turns: Sequence[Turn], max_tokens: int, key: str) -> ServerReply:
        url = self._url and (self._url if urlsplit(self._url).path else f"{self._url}/v1")
        messages = [{"role": "system", "content": system}, *(turn.as_message() for turn in turns)]
        try:
            async with openai.AsyncOpenAI(api_key=key, base_url=url or None, max_retries=0, timeout=None) as client:
                answer = await self._create(client, cast(list[ChatCompletionMessageParam], messages), max_tokens)
        except openai.APIStatusError as error:
            raise self._refused(error.response) from None
        except openai.OpenAIError as error:
            raise self._unreachable(error) from None
        choice, usage = answer.choices[0], answer.usage
        filtered = "a content filter stopped the reply" if choice.finish_reason == "content_filter" else None
        return ServerReply(
            text=choice.message.content or "",
            prompt_tokens=(usage and usage.prompt_tokens) or 0,
            total_tokens=(usage and usage.total_tokens) or 0,
            cut_off=choice.finish_reason == "length",
            refusal=choice.message.refusal or filtered,
        )

    async def _create(
        self, client: openai.AsyncOpenAI, messages: list[ChatCompletionMessageParam], max_tokens: int
    ) -> ChatCompletion:
        """OpenAI's newer models refuse `max_tokens`, while some other servers silently ignore its successor."""
        create = partial(client.chat.completions.create, model=self._model, messages=messages)
        if self._url:
            try:
                return await create(max_tokens=max_tokens)
            except openai.BadRequestError as error:
                if "max_completion_tokens" not in error.message:
                    raise
        return await create(max_completion_tokens=max_tokens)
