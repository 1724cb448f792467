"""Types the tutorial's commands into a shell, and expects the output that it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
RUN_ID = re.compile(r"(?<=^Run )[a-z0-9]{10}\b", re.MULTILINE)


def steps(page):
    """Each command of the page's terminal blocks, with the output shown below it."""
    for block in re.findall(r"^```console\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            yield command, shown


def shows(printed, shown):
    parts = [re.escape(part.strip()) for part in shown.split("...")]
    return re.fullmatch(".*".join(parts), printed.strip(), re.DOTALL) is not None


def test_only_what_the_dots_stand_for_may_differ():
    assert shows("one\ntwo\nthree\n", "one\n...\nthree\n")
    assert not shows("one\ntwo\nthree\n", "one\nthree\n")
    assert not shows("one\ntwo\n", "...\nthree\n...\n")


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_tutorial_does_what_it_shows(tmp_path):
    variables = os.environ | {"HOME": str(tmp_path), "COLUMNS": "120"}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"
    for role in ("AUTHOR", "COMMITTER"):
        variables |= {f"GIT_{role}_NAME": "Reader", f"GIT_{role}_EMAIL": "reader@example.com"}
    folder, run_ids = ROOT, {}

    for command, shown in steps((ROOT / "docs/tutorial.md").read_text("utf-8")):
        if command.startswith("cd ~/"):
            folder = tmp_path / command.removeprefix("cd ~/")
            continue
        typed = with_real_ids(command, run_ids)
        done = subprocess.run(
            ["bash", "-c", f"{typed} 2>&1"], cwd=folder, env=variables, stdin=subprocess.DEVNULL, capture_output=True
        )
        printed = done.stdout.decode()
        assert done.returncode == 0, f"$ {typed}\n{printed}"
        run_ids |= zip(RUN_ID.findall(shown), RUN_ID.findall(printed), strict=False)
        assert shows(printed, with_real_ids(shown, run_ids)), f"$ {typed}\n{printed}"

    assert len(run_ids) == 3


def with_real_ids(text, run_ids):
    for shown, real in run_ids.items():
        text = text.replace(shown, real)
    return text
