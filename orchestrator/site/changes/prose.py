"""Words for a page. What users and models write is never read as Liquid, HTML or Markdown."""

import re
from collections.abc import Sequence

from orchestrator.site.content.names import in_words

_MARKUP = re.compile(r"[{}<>*`\[\]\\|~$]|&(?=#?\w+;)|(?<!\w)_|_(?!\w)|^[#+=:^-]|(?<=-)-|(?<=\.)\.", re.MULTILINE)
_NUMBERED = re.compile(r"^(\d+)\.", re.MULTILINE)


def as_markdown(text: str) -> str:
    """Character references, unlike backslashes, mean the same to Liquid, Markdown and HTML."""
    lines = "\n".join(line.strip() for line in text.strip().splitlines())
    return _NUMBERED.sub(r"\1&#46;", _MARKUP.sub(lambda found: f"&#{ord(found[0])};", lines))


def as_sentence(text: str) -> str:
    """Completes a clause such as "predicts the tides". Text that starts with a capital is left as it was written."""
    first = text.partition(" ")[0]
    if not (first.isalpha() and first.islower()):
        return text
    return text[0].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def describe(name: str, technologies: Sequence[str], category: str = "") -> str:
    """A sentence that says no more than the fields do. Empty if they say nothing."""
    if not technologies and not category:
        return ""
    kind = f"{category} project".lstrip()
    built = f" built with {in_words(technologies)}" if technologies else ""
    return f"{name} is {'an' if kind[0].lower() in 'aeiou' else 'a'} {kind}{built}."
