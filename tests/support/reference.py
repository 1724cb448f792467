"""Writes docs/reference/commands.md from the command line itself: `make reference`."""

from pathlib import Path

import typer.main

from volks.cli import app

PAGE = Path(__file__).parents[2] / "docs/reference/commands.md"
HEAD = """# Commands

`make reference` writes this page from the program; `volks COMMAND --help` says the same.
`volks --install-completion` sets up your shell.

Every command that has them takes `--repo PATH` for the repository, by default the current folder, and `--json` for one
JSON document on standard output (JSON lines from `log`). `RUN` may be the start of an id. The exit status is 0 for
success, 1 for a failed run or check, 2 for bad input or set-up, and 3 for a run that waits for you.
"""
EXPLAINED_ABOVE = {"--repo", "--json"}


def page():
    explained = set()
    sections = [section(name, each, explained) for name, each in commands("volks", typer.main.get_command(app))]
    return "\n".join([HEAD, *sections])


def commands(name, command):
    if not hasattr(command, "commands"):
        yield name, command
    for word, each in getattr(command, "commands", {}).items():
        if not each.hidden:
            yield from commands(f"{name} {word}", each)


def section(name, command, explained):
    """A parameter that is in `explained` is only named; the others are added to it."""
    lines = [f"## {name}", "", " ".join(command.help.split()), ""]
    rows = [row(each) for each in command.params if not each.hidden and not EXPLAINED_ABOVE & set(each.opts)]
    if known := [written for written, meaning in rows if (written, meaning) in explained]:
        lines += [f"As above: {', '.join(known)}.", ""]
    if new := [f"| {written} | {meaning} |" for written, meaning in rows if (written, meaning) not in explained]:
        lines += ["| Takes | For |", "|---|---|", *new, ""]
    explained.update(rows)
    return "\n".join(lines)


def row(parameter):
    value = parameter.metavar or parameter.name.upper().removeprefix("OUTPUT_")
    if parameter.param_type_name == "argument":
        written = value
    else:
        written = parameter.opts[0] if parameter.is_flag else f"{parameter.opts[0]} {value}"
    return f"`{written}`", " ".join((parameter.help or "").split())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
