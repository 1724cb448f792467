"""Notices a server that silently cuts a request to its context, as Ollama does. Only its token counts tell."""

_SIZES_ARE_MULTIPLES_OF = 1024
_SLACK = 4
# The estimate is three bytes a token. Real text seldom has over five, and never nine.
_UNLIKELY_RATIO, _IMPOSSIBLE_RATIO = 1.7, 3
_SMALLEST = 2000


def window_of_cut_prompt(counted: int, estimated: int) -> int | None:
    """`counted` is the server's figure for the prompt."""
    if _is_a_context_size(counted) and estimated > counted * _UNLIKELY_RATIO:
        return counted
    return counted if counted >= _SMALLEST and estimated > counted * _IMPOSSIBLE_RATIO else None


def window_of_cut_reply(prompt: int, total: int, max_tokens: int) -> int | None:
    """A reply that was cut off short of its own limit has filled the context."""
    return total if prompt and total - prompt < max_tokens - _SLACK and _is_a_context_size(total) else None


def _is_a_context_size(tokens: int) -> bool:
    return tokens > _SLACK and (tokens + _SLACK) % _SIZES_ARE_MULTIPLES_OF <= 2 * _SLACK
