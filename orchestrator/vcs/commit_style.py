"""How a repository words its commit subjects."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path, PurePosixPath

from orchestrator.git import GitError, git_text

_COMMITS_READ = 50
_FEWEST_COMMITS = 3
_TAGS = {"fix": "BUG", "feat": "ENH", "refactor": "MAINT", "test": "TST", "docs": "DOC"}


class CommitStyle(StrEnum):
    CONVENTIONAL = "conventional"
    """fix: handle an empty list"""
    TAGGED = "tagged"
    """BUG: Handle an empty list"""
    AREA = "area"
    """stats: handle an empty list"""
    LOWER_CASE = "lower_case"
    PLAIN = "plain"

    def apply(self, subject: str, kind: str, files: Sequence[str]) -> str:
        """`subject` starts with a verb, and `kind` is a type of Conventional Commits."""
        lower, upper = subject[:1].lower() + subject[1:], subject[:1].upper() + subject[1:]
        match self:
            case CommitStyle.CONVENTIONAL:
                return f"{kind}: {lower}".replace("fix: fix ", "fix: correct ").replace(": refactor ", ": rework ")
            case CommitStyle.TAGGED:
                return f"{_TAGS[kind]}: {upper}"
            case CommitStyle.AREA:
                return f"{_area(files)}: {lower}"
            case CommitStyle.LOWER_CASE:
                return lower
        return upper


_PATTERNS = {
    CommitStyle.CONVENTIONAL: r"(?:fix|feat|refactor|tests?|docs|chore|build|ci|perf|style|revert)(?:\(.+\))?!?: ",
    CommitStyle.TAGGED: r"(?:BUG|ENH|MAINT|MNT|TST|DOC|BLD|CI|API|DEP|STY|REL|CLN|REF|PERF|TYP)\b.*: ",
    CommitStyle.AREA: r"[\w./-]+: ",
    CommitStyle.LOWER_CASE: r"[a-z]",
    CommitStyle.PLAIN: r"",
}


def commit_style(repository: Path, commit: str) -> CommitStyle:
    """That of most of the latest commits."""
    try:
        log = git_text(repository, "log", "--no-merges", f"--max-count={_COMMITS_READ}", "--format=%s", commit)
    except GitError:
        return CommitStyle.PLAIN
    styles = Counter(_style_of(subject) for subject in log.splitlines())
    for style, count in styles.items():
        if count >= _FEWEST_COMMITS and count * 2 > styles.total():
            return style
    return CommitStyle.PLAIN


def _style_of(subject: str) -> CommitStyle:
    return next(style for style, pattern in _PATTERNS.items() if re.match(pattern, subject))


def _area(files: Sequence[str]) -> str:
    path = PurePosixPath(next((path for path in files if "test" not in path), files[0]))
    return (path.parent.name if path.stem in ("__init__", "index") else "") or path.stem
