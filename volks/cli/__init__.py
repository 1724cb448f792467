"""The `volks` command. Each command parses, calls and renders, and imports what it needs only when it runs."""

from volks.runtime.garbage import collect_rarely

collect_rarely()  # Already for the imports, which leave no garbage.

import copy
import gc
import os
import sys
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

from orchestrator.errors import VolksError
from orchestrator.text import printable
from volks.cli.commands import (
    analyze,
    check,
    clean,
    correlate,
    demo,
    diff,
    doctor,
    init,
    landing,
    log,
    mcp,
    run,
    search,
    service,
    status,
    studio,
    trace,
)
from volks.cli.common import EXIT_BAD_INPUT
from volks.cli.run_options import with_flag_groups

app = typer.Typer(
    help="State a change in plain words; a team of agents returns a tested git branch with its evidence.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PANELS: dict[str, list[Callable[..., None]]] = {
    "Get started": [demo.demo, init.init, doctor.doctor, clean.clean],
    "Look before you change": [analyze.analyze, check.check, trace.trace, search.search, mcp.mcp],
    "Make a change": [run.run, status.status, log.log, diff.diff, run.approve, run.cancel, run.resume, studio.studio],
    "Take it further": [landing.revise, landing.land, landing.batch, landing.publish],
    "Keep a team running": [service.up, service.submit, service.scale, service.replay],
}
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        app.command(rich_help_panel=_panel)(with_flag_groups(_command))
app.add_typer(correlate.app, name="correlate", rich_help_panel="Look back")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"volks {version('volks')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if sys.argv[1:2] in (["analyze"], ["check"], ["search"]):  # These end before their garbage matters.
        gc.disable()
    try:
        _app_for(sys.argv[1:2])()
    except VolksError as error:
        _refuse(f"{error.code} {error}" if error.code else str(error))
    except OSError as error:
        _refuse(f"{error.strerror}: {os.fsdecode(error.filename)}" if error.filename else str(error))
    except Exception as error:
        from bus import BusError

        if not isinstance(error, BusError):
            raise
        _refuse(str(error))
    finally:
        gc.freeze()  # Or Python would visit every object several times on its way out.


def _app_for(names: list[str]) -> typer.Typer:
    """Typer builds the options of every command that it has, though only one runs."""
    named = [each for each in app.registered_commands if each.callback and each.callback.__name__ in names]
    if not named:
        return app
    narrowed = copy.copy(app)
    narrowed.registered_commands, narrowed.registered_groups = named, []
    return narrowed


def _refuse(reason: str) -> NoReturn:
    print(f"error: {printable(reason)}", file=sys.stderr)
    sys.exit(EXIT_BAD_INPUT)
