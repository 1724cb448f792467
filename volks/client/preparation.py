"""Makes a request of an intent, and pins the commit that it starts from."""

import re
from collections.abc import Sequence
from pathlib import Path

from orchestrator.errors import InputError, Notice
from orchestrator.graph.names import origins_of
from orchestrator.vcs.commit_style import commit_style
from orchestrator.vcs.history import History
from orchestrator.vcs.repository import Repository
from volks.config.secrets import adds_secret, provider_keys, redact
from volks.config.settings import Settings
from volks.protocol.messages import MAX_SUBMITTED_CHARACTERS, Implement, Options, Source

_LARGEST_FILE_SEARCHED = 20_000_000
_VARIABLES_FILE = re.compile(r"\.env(\.(?!example|sample|template).*)?")

FROM_HEAD = Notice(
    code="UNCOMMITTED",
    message="The run starts from HEAD, without your uncommitted changes; --include-uncommitted takes them along",
)
INCLUDED = Notice(
    code="UNCOMMITTED",
    message="Your uncommitted changes are the branch's first commit, so they must be stashed before it is merged",
)


def prepare(
    settings: Settings, intent: str, options: Options, *, include_uncommitted: bool = False, base: str | None = None
) -> Implement:
    """Pins the base commit, which is HEAD unless `base` names another.

    Needs no server, so bad input is refused before one starts.
    """
    if not intent.strip():
        raise InputError("Intent text is required", "ERR-001")
    if base and include_uncommitted:
        raise InputError("Uncommitted changes are on top of HEAD, so they cannot go with another base")
    if options.plan:
        options.plan.check(settings.max_tasks)
    warnings = []
    if len(intent) > MAX_SUBMITTED_CHARACTERS:
        warnings.append(
            Notice(code="ERR-002", message=f"The intent was cut to {MAX_SUBMITTED_CHARACTERS:,} characters")
        )
    repository, left_out = Repository(settings.repo), []
    if not base and repository.has_uncommitted_changes():
        warnings.append(INCLUDED if include_uncommitted else FROM_HEAD)
        left_out = _new_files_with_secrets(repository, settings) if include_uncommitted else []
    if left_out:
        warnings.append(Notice(code="SECRET", message=f"Left out, as they seem to hold secrets: {', '.join(left_out)}"))
    name = next(iter(settings.repositories))
    return Implement(
        requirements=redact(intent, provider_keys(settings))[:MAX_SUBMITTED_CHARACTERS],
        repository=name,
        source=pin(name, settings.repo, include_uncommitted=include_uncommitted, leave_out=left_out, base=base),
        options=Options.model_validate(redact(options.model_dump(), provider_keys(settings))),
        warnings=warnings,
    )


def _new_files_with_secrets(repository: Repository, settings: Settings) -> list[str]:
    """Raises `InputError` for a secret in a committed file, since the rest of its edit may matter."""
    found, keys = [], provider_keys(settings)
    for name in repository.uncommitted_files():
        path = repository.root / name
        if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST_FILE_SEARCHED:
            continue
        content = path.read_bytes()
        if not (_VARIABLES_FILE.fullmatch(path.name) or adds_secret(b"", content, keys)):
            continue
        committed = repository.committed(name)
        if committed is None:
            found.append(name)
        elif adds_secret(committed, content, keys):
            raise InputError(f"Your uncommitted change to {name} holds a secret, which would end up on the branch")
    return found


def served_repository(settings: Settings, name: str) -> Path:
    if name not in settings.repositories:
        raise InputError(f"The team serves {', '.join(settings.repositories)}, and not {name!r}")
    return settings.repositories[name]


def pin(
    name: str,
    folder: Path,
    *,
    include_uncommitted: bool = False,
    leave_out: Sequence[str] = (),
    base: str | None = None,
) -> Source:
    repository, history = Repository(folder), History(folder)
    commit = repository.pin(include_uncommitted=include_uncommitted, leave_out=leave_out)
    commit = history.commit_named(base) if base else commit
    return Source(
        repository=name,
        commit=commit,
        target=history.full_name(base or "HEAD"),
        base_name=base,
        uncommitted=commit if include_uncommitted and commit != history.resolve("HEAD") else None,
        read_only=repository.read_only(),
        identity=repository.identity(),
        ignore_rules=repository.ignore_rules(),
        origins=origins_of(folder),
        commit_style=commit_style(folder, commit),
    )
