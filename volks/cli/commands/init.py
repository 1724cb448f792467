"""`volks init`."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.errors import InputError
from orchestrator.text import printable
from volks.cli.common import AsJson, Repo, print_json


def init(
    repo: Repo = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace the volks.toml that is there.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a commented volks.toml with what was detected."""
    import shlex
    import shutil

    from orchestrator.execution.commands import bubblewrap_works
    from orchestrator.index.languages import all_conventions
    from orchestrator.testing.command import detect_suites
    from orchestrator.testing.language import all_testing
    from orchestrator.testing.tools import detect_checks, detect_formatter
    from orchestrator.vcs.repository import Repository
    from volks.config.settings import SETTINGS_FILE
    from volks.engines.presets import PRESETS

    root = Repository(repo).root
    path = root / SETTINGS_FILE
    if path.exists() and not force:
        raise InputError(f"{path} exists already; --force replaces it")
    test_command = None
    # One fixed command would leave out the tests of the other languages and packages.
    if len(suites := detect_suites(root)) == 1 and not suites[0].folder:
        # The file is shared with others, so it must not name a folder of this machine.
        program, *arguments = shlex.split(suites[0].command)
        if Path(program).is_relative_to(root):
            program = Path(program).relative_to(root).as_posix()
        elif Path(program).is_absolute() and shutil.which(Path(program).name):
            program = Path(program).name
        test_command = None if Path(program).is_absolute() else shlex.join([program, *arguments])
    agents = [name for name in PRESETS if shutil.which(name)]
    sandbox = "bubblewrap" if bubblewrap_works() else "off"
    formatter, checks = detect_formatter(root), detect_checks(root)
    kind = "library" if any(each.is_library(root) for each in all_conventions()) else "application"
    template = files("volks.cli").joinpath("volks.toml.template").read_text(encoding="utf-8")
    text = template.format(
        test_command=f"test_command = {json.dumps(test_command)}" if test_command else '# test_command = "pytest -q"',
        format_command=f"format_command = {json.dumps(formatter)}" if formatter else '# format_command = "ruff format"',
        check_commands=json.dumps(checks),
        sandbox=sandbox,
        public="public = []" if kind == "application" else '# public = ["src/**"]',
        agent=next(iter(agents), "claude"),
        agents=", ".join(agents) or "none",
        link_paths=json.dumps([name for each in all_testing() for name in each.linkers if (root / name).is_dir()]),
    )
    path.write_text(text, encoding="utf-8")
    if as_json:
        commands = {"test_command": test_command, "format_command": formatter, "check_commands": checks}
        print_json({"path": str(path), **commands, "coding_agents": agents, "sandbox": sandbox, "kind": kind})
    else:
        print(printable(f"Wrote {path}\nTest command: {test_command or 'detected at each run'}\nSandbox: {sandbox}"))
        print(f"Formatter: {formatter or 'none found'}\nChecks: {', '.join(checks) or 'none found'}")
        print(f"Kind of project: {kind}")
