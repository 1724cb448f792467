"""CPU time and memory of questions, checks and runs on Django, beside a bare parse and codegraph. Unix only.

    python benchmarks/index/speed.py PATH/TO/django-5.2.7 [--codegraph PROGRAM] [--tenfold]

Times are of the whole process with its children. Memory is the peak of the largest process. codegraph is
`npm install @colbymchenry/codegraph@1.6.1`. Its telemetry is switched off here; to be sure of that, start the benchmark
with `bwrap --dev-bind / / --unshare-net`, which leaves it no network but loopback.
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
VOLKS = Path(sys.executable).with_name("volks")
ANALYZE = (VOLKS, "analyze")
RUN = (VOLKS, "run", "--in-process", "--allow-breaking", "--test-command", "true")
FIX = "Fix timesince for dates in the future"
WIDELY_USED = "Rename get_user in django/contrib/auth/__init__.py to load_user"
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0"}


class Table:
    def __init__(self, scratch, django):
        self.environment = {**os.environ, **NO_TELEMETRY, "VOLKS_HOME": str(scratch / "home"), "HOME": str(scratch)}
        self.parse, _ = self.measure(django, sys.executable, "-c", PARSE)
        print(f"one pass of ast.parse: {self.parse:.2f} CPU s", flush=True)

    def measure(self, folder, *command):
        """CPU seconds and megabytes."""
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                command, cwd=folder, env=self.environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                output.seek(0)
                raise SystemExit(f"failed: {command}\n{output.read().decode(errors='replace')[-2000:]}")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    def row(self, label, folder, *command):
        seconds, megabytes = self.measure(folder, *command)
        print(f"{label:50} {seconds:7.2f} CPU s {seconds / self.parse:6.2f}x {megabytes:5.0f} MB", flush=True)
        return seconds


def committed(folder):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-q", "--no-gpg-sign", "-m", "Start"]):
        subprocess.run(["git", *identity, *command], cwd=folder, check=True)
    return folder


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return committed(folder)


def add_function(file, name):
    with file.open("a") as source:
        source.write(f"\n\ndef {name}(text):\n    return text.upper()\n")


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
    return committed(folder)


def time_volks(table, django, package="django", prefix=""):
    """The seconds of each step. `package` is where Django's own code is, and `prefix` the folder around it."""
    widely_used = WIDELY_USED.replace("django/", f"{prefix}{package}/")
    text = django / prefix / package / "utils/text.py"
    steps = {
        "the first question, which builds the index": (*ANALYZE, "--json", FIX),
        "an ordinary question": (*ANALYZE, "--json", f"Remove {package}.utils.text.Truncator.chars"),
        "a question about widely used code": (*ANALYZE, widely_used),
        "a five-file rename, as a whole run": (*RUN, widely_used),
    }
    seconds = {label: table.row(f"volks: {label}", django, *command) for label, command in steps.items()}
    edits = {
        "a question after an edit": (*ANALYZE, "--json", "Rename shout0 to yell"),
        "check after an edit": (VOLKS, "check"),
    }
    for number, (label, command) in enumerate(edits.items()):
        add_function(text, f"shout{number}")
        seconds[label] = table.row(f"volks: {label}", django, *command)
    return seconds


def time_extremes(table, scratch):
    callers = {f"app/user{n}.py": f"from app.core import total\n\nVALUE = total({n})\n" for n in range(2000)}
    core = {"app/__init__.py": "", "app/core.py": "def total(n):\n    return n\n"}
    wide = written(scratch / "wide", core | callers)
    table.row("volks: a rename with 2,000 callers, as a whole run", wide, *RUN, "Rename total to amount")
    chain = {f"m{n:04}.py": f"from m{n - 1:04} import total\n" for n in range(1, 5001)}
    deep = written(scratch / "deep", {"m0000.py": "def total(): ...\n", **chain})
    table.row("volks: a question about a chain of 5,000 re-exports", deep, *ANALYZE, "--json", "Rename total to amount")


def time_codegraph(table, django, program):
    table.row("codegraph: init", django, program, "init", "-y")
    table.row("codegraph: query Truncator", django, program, "query", "Truncator")
    table.row("codegraph: impact get_user", django, program, "impact", "get_user")
    add_function(django / "django/utils/text.py", "whisper")
    table.row("codegraph: sync after an edit", django, program, "sync")


def main():
    parser = argparse.ArgumentParser(description="Times Volks on Django.")
    parser.add_argument("django", type=Path)
    parser.add_argument("--codegraph", type=os.path.abspath, metavar="PROGRAM", help="also time this peer")
    parser.add_argument("--tenfold", action="store_true", help="also time each step on ten copies at once")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        django = committed(shutil.copytree(options.django, scratch / "django"))
        table = Table(scratch, django)
        once = time_volks(table, django)
        time_extremes(table, scratch)
        if options.codegraph:
            time_codegraph(table, django, options.codegraph)
        if options.tenfold:
            print("on ten copies:")
            tenfold = time_volks(table, multiply(options.django, scratch / "large", 10), "django0", "copy0/")
            for label, seconds in tenfold.items():
                print(f"{label:50} takes {seconds / once[label]:.1f} times as long")


if __name__ == "__main__":
    main()
