"""Turns prose and code into search terms, so that `parseHeaders`, `parse_header` and "parsing headers" meet."""

import re
import unicodedata
from functools import cache

import Stemmer

STEMMER_VERSION: str = Stemmer.version()
MAX_WORD_LENGTH = 80

_WORD = re.compile(r"\w+")
_BLANK_OUT_PUNCTUATION = bytes(code if _WORD.match(chr(code)) else ord(" ") for code in range(256))
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_+")
# Scripts that are written without spaces: kana, Han and Thai.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]+)")
_ACCENT = re.compile("[\u0300-\u036f]")
_STOP_TEXT = """
    a about after also am an and any are as at be because been before being but by can could did do does doesn don for
    from had has have he her here his how i if in into is isn it its just like may me might must my no nor not now of on
    only or other our please rather really self shall she should so some such than that the their them then there these
    they this those though thus to too us very via was we were what when where whether which while who why will with
    would you your
"""
STOP_WORDS = frozenset(_STOP_TEXT.split())


def tokenize(text: str) -> list[str]:
    """The stemmed, lower-case terms of `text`, in order. An identifier gives its parts, and then itself as a whole."""
    tokenizer = Tokenizer()
    return [term for word in words(text) for term in tokenizer[word]]


def words(text: str) -> list[str]:
    """The words and identifiers of `text` as they are written, but without accents."""
    if text.isascii():
        # Several times faster than the pattern, and most code is ASCII.
        return text.encode().translate(_BLANK_OUT_PUNCTUATION).decode().split()
    return _WORD.findall(unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))))


class Tokenizer(dict[str, tuple[str, ...]]):
    """Maps a word to its terms, and remembers them. For one thread."""

    def __init__(self) -> None:
        self._stem = cache(Stemmer.Stemmer("english", 0).stemWord)

    def __missing__(self, word: str) -> tuple[str, ...]:
        terms = self[word] = self._terms(word)
        return terms

    def _terms(self, word: str) -> tuple[str, ...]:
        if not word.isascii() and len(runs := _UNSPACED.split(word)) > 1:
            pairs = [run[at : at + 2] for run in runs[1::2] for at in range(max(1, len(run) - 1))]
            return (*pairs, *(term for run in runs[::2] for term in self[run]))
        if len(word) > MAX_WORD_LENGTH:
            return ()
        is_plain = word.islower() and word.isascii()
        parts = word.replace("_", " ").split() if is_plain else " ".join(_HUMP.split(word)).casefold().split()
        if len(parts) > 1:
            parts.append("".join(parts))
        return tuple([self._stem(part) for part in parts if len(part) > 1 and part not in STOP_WORDS])
