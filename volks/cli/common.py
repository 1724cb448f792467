"""Options and output that the commands share. Results go to standard output, all else to standard error."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.errors import InputError
from orchestrator.text import decode_text, printable

if TYPE_CHECKING:
    from rich.console import Console

    from orchestrator.impact.plan_file import Plan
    from volks.client.handle import RunHandle
    from volks.config.settings import Settings

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_WAITING = 3
MAX_INTENT_BYTES = 10_000_000

Intent = Annotated[str, typer.Argument(help="The change, in plain words; - reads standard input.", show_default=False)]
IntentFile = Annotated[Path | None, typer.Option("--file", help="Read the intent from this file.")]
Repo = Annotated[Path, typer.Option("--repo", help="The repository.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Target = Annotated[str | None, typer.Option(help="The file or symbol that is meant, as PATH or PATH::NAME.")]
Each = Annotated[
    str | None, typer.Option(metavar="X", help="Carry the intent out in each user of this name, or file of this glob.")
]
Deprecate = Annotated[bool, typer.Option("--deprecate", help="Keep the old name as an alias that warns.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run id, or the start of one.", show_default=False)]


def read_intent(intent: str, file: Path | None = None) -> str:
    if file and intent:
        raise InputError("Give the intent as an argument or with --file, not both")
    if file or intent == "-":
        intent = decode_text(_read_limited(file))
    if not intent.strip():
        raise InputError("Intent text is required", "ERR-001")
    # Bytes that the shell could not decode arrive as surrogates, which JSON cannot carry.
    return intent.encode(errors="replace").decode()


def read_text(file: Path | None) -> str:
    """None is standard input."""
    return decode_text(_read_limited(file, "file"))


def read_plan(file: Path) -> "Plan":
    from orchestrator.impact.plan_file import Plan

    return Plan.parse(decode_text(_read_limited(None if file == Path("-") else file, "plan")))


def _read_limited(file: Path | None, what: str = "intent") -> bytes:
    try:
        with file.open("rb") if file else sys.stdin.buffer as stream:
            data = stream.read(MAX_INTENT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {file or 'standard input'}: {error.strerror}") from None
    if len(data) > MAX_INTENT_BYTES:
        raise InputError(f"The {what} is larger than {MAX_INTENT_BYTES:,} bytes")
    return data


def print_json(document: object) -> None:
    print(json.dumps(document), flush=True)


def console(*, stderr: bool = False) -> "Console":
    """A console on which text stays text: no markup, emoji codes or highlighting."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def note(text: str, style: str = "dim") -> None:
    console(stderr=True).print(printable(text), style=style, soft_wrap=True)


def settings_near(repo: Path) -> "Settings":
    """For commands about a run, which also work outside any repository."""
    from orchestrator.vcs.repository import Repository
    from volks.config.settings import load_settings

    try:
        root = Repository(repo).root
    except InputError:
        if repo != Path():
            raise
        return load_settings()
    return load_settings(root)


def named_run(name: str, repo: Path) -> "RunHandle":
    from volks.client.runs import find_run

    return find_run(settings_near(repo), name)
