"""The plan for a new spec or requirement: one document."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from orchestrator.impact.planner.layout import key_words, slug
from orchestrator.impact.planner.schedule import Job, Stages
from orchestrator.impact.wording import headline, subject_of
from orchestrator.index import Codebase

_SPEC_FOLDERS = frozenset({"spec", "specs", "specifications", "requirements", "rfcs"})


def document_stages(codebase: Codebase, intent: str, named_files: Sequence[str]) -> Stages:
    documents = [path for path in named_files if path.endswith(".md")] or _matching_specs(codebase, intent)
    path = documents[0] if documents else f"{codebase.folder}docs/specs/{slug(subject_of(intent), '-', 4, 'spec')}.md"
    topic = " ".join(key_words(subject_of(intent).replace(path, ""))[:6]) or "the request"
    verb = "Extend" if path in codebase.files else "Write"
    return [[Job(f"{verb} the spec for {topic}", [path], "U:Ar")]]


def _matching_specs(codebase: Codebase, intent: str) -> list[str]:
    """Specs whose every word of the name is in the intent's first line, the longest name first."""
    said = {word.removesuffix("s") for word in key_words(headline(intent))}
    matches = {}
    for path in (PurePosixPath(name) for name in codebase.files if name.startswith(codebase.folder)):
        if path.suffix == ".md" and _SPEC_FOLDERS & {*path.parts[:-1], *path.stem.lower().replace("_", "-").split("-")}:
            words = key_words(path.stem) or key_words(path.parent.name)
            if words and said >= {word.removesuffix("s") for word in words}:
                matches[str(path)] = len(words)
    return sorted(matches, key=lambda path: -matches[path])
