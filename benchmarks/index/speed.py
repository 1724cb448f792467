"""CPU time and memory of indexing Django, beside a bare parse, grimp and ruff. Unix only.

    python benchmarks/index/speed.py PATH/TO/django-5.2.7 [--tenfold]

Times are of the whole process with its children. Memory is the peak of the largest process.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PARSE = """
import ast, contextlib, gc, pathlib
gc.disable()
for path in pathlib.Path().rglob("*.py"):
    with contextlib.suppress(SyntaxError):
        ast.parse(path.read_bytes())
"""
INDEX = "from orchestrator.index import Codebase; Codebase.open('.')"
GRIMP = "import grimp; grimp.build_graph('django', cache_dir=None)"
PROGRAMS = Path(sys.executable).parent


def measure(folder, home, *command):
    """CPU seconds and megabytes."""
    environment = {**os.environ, "VOLKS_HOME": str(home)}
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def multiply(source, folder, copies):
    """Each copy gets a package name of its own and every file a new content, so that no work is shared."""
    for copy in range(copies):
        for file in source.rglob("*"):
            if file.is_file():
                data, name = file.read_bytes(), re.sub("^django/", f"django{copy}/", str(file.relative_to(source)))
                if file.suffix == ".py":
                    data = re.sub(rb"\bdjango\b", b"django%d" % copy, data) + (b"\n# %d\n" % copy if data else b"")
                (target := folder / f"copy{copy}" / name).parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)


def main():
    parser = argparse.ArgumentParser(description="Times the index on Django.")
    parser.add_argument("django", type=Path)
    parser.add_argument("--tenfold", action="store_true", help="also index ten copies at once")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        root = shutil.copytree(options.django, scratch / "repo")
        for command in (["init", "-q"], ["add", "-A"]):
            subprocess.run(["git", *command], cwd=root, check=True)
        floor, _ = measure(root, scratch, sys.executable, "-c", PARSE)
        print(f"one pass of ast.parse: {floor:.2f} CPU s")

        def row(label, home, *command, folder=root):
            seconds, megabytes = measure(folder, scratch / home, *command)
            print(f"{label:42} {seconds:7.2f} CPU s {seconds / floor:6.2f}x {megabytes:5.0f} MB", flush=True)
            return seconds

        row("grimp (imports of django/ only)", "", sys.executable, "-c", GRIMP)
        row("ruff analyze graph (imports only)", "", PROGRAMS / "ruff", "analyze", "graph", "-q", "--isolated")
        once = row("index, cold", "index", sys.executable, "-c", INDEX)
        row("index, warm", "index", sys.executable, "-c", INDEX)
        analyze = ("whole", PROGRAMS / "volks", "analyze", "--json")
        row("volks analyze, cold", *analyze, "Fix timesince for dates in the future")
        row("volks analyze, warm", *analyze, "Remove Truncator.chars")
        with (root / "django/utils/text.py").open("a") as source:
            source.write("\n\ndef shout(text):\n    return text.upper()\n")
        row("volks analyze, after an edit", *analyze, "Rename shout to yell")
        if options.tenfold:
            multiply(options.django, scratch / "large", 10)
            tenfold = row("index, cold, ten copies", "ten", sys.executable, "-c", INDEX, folder=scratch / "large")
            print(f"ten times the size takes {tenfold / once:.1f} times as long")


if __name__ == "__main__":
    main()
