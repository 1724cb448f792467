"""How many tokens a request and its reply may take. Both start as the settings say, and change if they must."""

from orchestrator.errors import ChangeError, Notice
from volks.config.settings import Settings
from volks.llm import Reply

_GROWTH = 4


class TokenLimits:
    def __init__(self, settings: Settings, model: str) -> None:
        self.context_tokens, self.reply_tokens = settings.context_tokens, settings.reply_tokens
        self.warnings: list[Notice] = []
        self._settings, self._model = settings, model
        self._window: int | None = None
        self._has_grown = False

    def adapt(self, reply: Reply) -> bool:
        """Whether to ask again, because `reply` had too little room. Raises `ChangeError` if that would not help."""
        if reply.window:
            self._shrink_context(reply.window)
            return True
        if not reply.cut_off:
            return False
        # A reasoning model spends these tokens on thinking before it writes a word.
        is_empty = not reply.text.strip()
        cut_off = f"{self._model} was cut off at {self.reply_tokens:,} tokens"
        advice = f"raise reply_tokens, which is {self._settings.reply_tokens:,}"
        if not self._has_grown:
            self._has_grown, self.reply_tokens = True, self.reply_tokens * _GROWTH
            self.warnings.append(Notice(code="MODEL_CUT_OFF", message=f"{cut_off}, and was asked again; {advice}"))
        elif is_empty:
            raise ChangeError(f"{cut_off} before it had written anything; {advice}")
        return is_empty

    def restore_reply_tokens(self) -> bool:
        """For a server that has refused a request. Whether that had more room than `reply_tokens` gives."""
        had_more = self.reply_tokens > self._settings.reply_tokens
        self.reply_tokens = self._settings.reply_tokens
        return had_more

    def _shrink_context(self, window: int) -> None:
        problem = (
            f"The server of {self._model} has room for only about {window:,} tokens, and context_tokens is "
            f"{self._settings.context_tokens:,}; give it a larger context (Ollama: OLLAMA_CONTEXT_LENGTH)"
        )
        if self._window:
            raise ChangeError(problem)
        # The rest is for the reply.
        self._window, self.context_tokens = window, min(self.context_tokens, window * 3 // 4)
        self.warnings.append(Notice(code="SMALL_CONTEXT", message=f"{problem}. It was told less about its task"))
