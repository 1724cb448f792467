"""A command's output, of which only the end is kept."""

from collections.abc import Callable

from orchestrator.text import decode_text

MAX_OUTPUT_BYTES = 2_000_000


class Output:
    def __init__(self, on_line: Callable[[str], None] | None = None) -> None:
        """`on_line` is given every line as it ends, except one that is longer than `MAX_OUTPUT_BYTES`."""
        self._on_line = on_line
        self._kept = bytearray()
        self._is_cut = False
        self._line = bytearray()

    def add(self, data: bytes) -> None:
        self._kept += data
        if len(self._kept) > MAX_OUTPUT_BYTES:
            del self._kept[:-MAX_OUTPUT_BYTES]
            self._is_cut = True
        if not self._on_line:
            return
        *ended, unfinished = data.split(b"\n")
        for part in ended:
            self._extend_line(part)
            self._end_line()
        self._extend_line(unfinished)

    def close(self) -> str:
        """What was kept. Its first word is dropped if it was cut, since half a secret would not be recognised."""
        if self._line:
            self._end_line()
        kept = self._kept.split(maxsplit=1)[-1] if self._is_cut and self._kept.strip() else self._kept
        return decode_text(bytes(kept))

    def _extend_line(self, part: bytes) -> None:
        if len(self._line) <= MAX_OUTPUT_BYTES:
            self._line += part

    def _end_line(self) -> None:
        line, self._line = self._line, bytearray()
        if self._on_line and len(line) <= MAX_OUTPUT_BYTES:
            self._on_line(decode_text(bytes(line.removesuffix(b"\r"))))
