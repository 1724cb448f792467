"""Text as people save it, and text that is safe to show."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

from orchestrator.errors import ChangeError

LINE_END = re.compile(r"\r\n|\r|\n")
# Latin-1 accepts any bytes, so there is always a match. UTF-16 and UTF-32 match only by their byte-order marks.
_UNICODE = ("utf_8", "utf_16", "utf_32")
_SINGLE_BYTE = ("cp1252", "latin_1")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Decoded(NamedTuple):
    """Text with its own line ends, and what it takes to save other text in the same way."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str, path: str) -> bytes:
        """Raises `ChangeError` for a character that the encoding lacks."""
        try:
            return self.mark + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            missing = error.object[error.start : error.end]
            raise ChangeError(f"{path} is saved as {self.encoding}, which has no {missing!r}") from None


def decode(data: bytes, unicode: tuple[str, ...] = _UNICODE) -> Decoded:
    """Reads by the byte-order mark if there is one, else as UTF-8, else as Windows-1252."""
    if "utf_8" in unicode and not data.startswith(codecs.BOM_UTF8):
        with suppress(UnicodeDecodeError):  # Nearly every file, and many times quicker.
            return Decoded(data.decode())
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import identify_sig_or_bom

    # A sample of one byte and no threshold: the first encoding that fits wins, however odd the text looks.
    encodings = [*unicode, *_SINGLE_BYTE]
    match = from_bytes(data, 1, 1, threshold=float("inf"), cp_isolation=encodings, preemptive_behaviour=False)[0]
    mark = identify_sig_or_bom(data)[1] if match.bom else b""
    # Python's plain utf-16 and utf-32 would write this machine's byte order.
    byte_order = "" if match.encoding == "utf_8" or not mark else "-be" if mark.endswith(b"\xff") else "-le"
    return Decoded(str(match), match.encoding.replace("_", "-") + byte_order, mark)


def is_binary(data: bytes) -> bool:
    """It holds a null byte, and is not marked as UTF-16 or UTF-32."""
    return b"\0" in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))


def decode_text(data: bytes) -> str:
    """With LF for every line end."""
    return with_lf(decode(data).text)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def last_line(text: str) -> str:
    """The last that is not blank."""
    return text.strip().rpartition("\n")[2]


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def printable(text: str) -> str:
    """Spells out the control characters that a terminal would obey. Tabs and newlines stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"
