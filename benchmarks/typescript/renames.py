"""Renames a seeded sample of a package's exports, members or files, and asks the compiler whether it has new errors.

usage: eval "$(.ci/node-tools)"
       python benchmarks/typescript/renames.py rxjs@7.8.2 40 [exports|methods|properties|files]

The renames that leave no use behind are made one on top of the other, and must compile. Each of the others is
compiled alone, and then undone.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from imports import unpacked

from orchestrator.changes.actions import folder_reader, outcome
from orchestrator.changes.refactorings.sequence import carry_out
from orchestrator.errors import ChangeError
from orchestrator.graph import open_graph
from orchestrator.impact.models import Refactoring, Target
from orchestrator.index import Codebase
from orchestrator.vcs.tree import File

KINDS = {"methods": ("method",), "properties": ("attribute", "property")}


def compiler_errors(root: Path, origins: dict[str, str]) -> Counter[str]:
    """Those of a moved file are counted under its first path."""
    script = Path(__file__).with_name("compiler_errors.cjs")
    counts = json.loads(subprocess.check_output(["node", script, os.environ["TEST_NODE_MODULES"], root]))
    keys = {key: key.rpartition(" ") for key in counts}
    return Counter({f"{origins.get(path, path)} {code}": counts[key] for key, (path, _, code) in keys.items()})


def sample(codebase: Codebase, count: int, what: str) -> list[Target]:
    """Of those that another file uses."""
    sources = [path for path, file in codebase.files.items() if file.language and path.startswith("src/")]
    if what == "files":
        used = [Target(path=path) for path in sources if codebase.importers(path)]
    else:
        symbols = [symbol for path in sources for symbol in codebase.definitions(path) if symbol.public]
        wanted = [it for it in symbols if (it.kind in KINDS[what] if what in KINDS else not it.parent)]
        names = sorted({(it.path, it.name) for it in wanted if it.short_name not in ("default", "constructor")})
        used = [
            Target(path=path, symbol=name)
            for path, name in names
            if any(use.path != path for use in codebase.uses(path, name))
        ]
    return random.Random(0).sample(used, min(count, len(used)))


def refactoring(target: Target, number: int) -> Refactoring:
    """Every third export keeps the old name, so that those aliases are compiled too. Most files change folder."""
    if target.symbol:
        keeps = number % 3 == 0 and "." not in target.symbol
        return Refactoring(
            kind="rename", target=target, to=f"{target.symbol.rpartition('.')[2]}X{number}", deprecate=keeps
        )
    path = PurePosixPath(target.path)
    places = (
        path.with_name(f"x{number}"),
        path.parent / f"x{number}/index",
        PurePosixPath(f"src/x{number}/{path.stem}"),
    )
    return Refactoring(kind="rename", target=target, to=f"{places[number % 3]}{path.suffix}")


def write(root: Path, files: Mapping[str, File | None]) -> None:
    for path, file in files.items():
        if file:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(file.content)
        else:
            (root / path).unlink()


def main(package: str, count: int, what: str = "exports") -> int:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        root, graph = unpacked(package, scratch), open_graph(scratch / "graph.sqlite")
        origins: dict[str, str] = {}
        before, results, read = compiler_errors(root, origins), Counter[str](), folder_reader(root)
        for number, target in enumerate(sample(Codebase.open(root, graph), count, what)):
            asked, codebase = refactoring(target, number), Codebase.open(root, graph)
            try:
                if target.symbol and not codebase.definition(target.path, target.symbol):
                    results["renamed with an earlier one"] += 1
                    continue
                plan, _, left = carry_out(codebase, [asked])
            except ChangeError as error:
                print(f"  refused: {error}")
                results["refused"] += 1
                continue
            files = outcome(plan, read)
            originals = {path: read(path) for path in files}
            write(root, files)
            origins[asked.to or ""] = target.path
            if left:
                new = compiler_errors(root, origins) - before
                print(f"  {target}: uses listed in {len(left)} files, new errors {[*new][:3]}")
                results["listed uses and did not compile" if new else "listed uses and compiled"] += 1
                write(root, originals)
            else:
                results["listed no use"] += 1
        new = compiler_errors(root, origins) - before
    print(f"{package}, {what}: {dict(results)}; {new.total()} new errors from those that listed none {[*new][:10]}")
    return int(bool(new))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], int(sys.argv[2]), *sys.argv[3:]))
