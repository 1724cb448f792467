"""Names as they are compared, put in addresses and listed."""

import re
import unicodedata
from collections.abc import Container, Sequence
from itertools import count

MAX_SLUG_LENGTH = 60

_SPELLED = {"+": " plus ", "#": " sharp "}
_SYMBOLS_AFTER_A_NAME = re.compile(r"(?<=\w)[+#]{1,2}(?![+#])")
_LATIN_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
# Windows has no files of these names, and an index page would take its folder's address.
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|index")


def comparable(name: str) -> str:
    """Ignores case, width, and the kind of gap between words, but no other symbol: C, C++ and C# differ."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(re.sub("[-_]", " ", folded).split()) or folded


def spell_symbols(text: str) -> str:
    """`C++` becomes `C plus plus`."""
    return _SYMBOLS_AFTER_A_NAME.sub(lambda found: "".join(_SPELLED[symbol] for symbol in found[0]), text)


def slugify(name: str) -> str:
    """Letters and digits of any script, joined by dashes. It may be empty."""
    plain = _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", spell_symbols(name)).casefold())
    letters = unicodedata.normalize("NFC", re.sub("['’]", "", plain))
    spaced = "".join(letter if unicodedata.category(letter)[0] in "LNM" else " " for letter in letters)
    return "-".join(word for word in spaced.split() if any(map(str.isalnum, word)))[:MAX_SLUG_LENGTH].rstrip("-")


def free_slug(name: str, taken: Container[str]) -> str:
    base = slugify(name) or "untitled"
    slugs = (f"{base}-{number}" if number > 1 else base for number in count(1))
    return next(slug for slug in slugs if slug not in taken and not _RESERVED.fullmatch(slug))


def in_words(names: Sequence[str], last: str = "and") -> str:
    """`a, b and c`."""
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)
