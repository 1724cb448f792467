"""Compares the uses that Volks finds in a Go, Java or Rust project with what the compiler resolves.

usage: python -m benchmarks.languages.uses PROJECT [--truth FILE] [--wrong N] [--missed N]

It fails unless 98% of the certain uses are right, and certain and possible together find 95% of the compiler's.

- A use is a file, a line and a definition of the project. Tests count. The line is that of the name.
- Definitions are functions, types, methods, constructors, named fields, variants, constants and global variables.
  Local variables, type parameters, packages, modules and macros are not measured.
- The two sides' definitions are matched by file, name, and the line of the name. Overloads share one name in Volks,
  so a use of any of them is a use of that name.
- If Volks lacks a definition, its uses are missed, unless it is local to a function. If the compiler lacks one,
  its uses are wrong.
- What Volks calls an `override` or a `definition` counts neither way. Nor does a use in, or of, code that the compiler
  left out: by build tags or `cfg`, comments, doc tests, and the bodies of macro definitions.
- Nor does a name in a string, such as JUnit's `@MethodSource("cases")`, which no compiler can judge.
- `new Foo()` uses both the class and its constructor, if one is written. `this()`, `super()` and `Foo::new` use a
  constructor. A record's implicit accessor is its component.
- A use that is only implied counts neither way: of a Go type by the field that embeds it, of a Java class by the name
  of its constructor, of a constructor by an enum constant, of a Rust type by `Self`, of a trait's member by the member
  that implements it, and of a method by an operator.
- What a Rust macro call defines is a definition; what a `derive` adds is not.

It needs `go`; or a JDK (17 or later) and Maven; or cargo, and `rust-analyzer` with the standard library's sources.
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.languages.truth import Truth, load
from orchestrator.graph import open_graph
from orchestrator.index import Codebase
from orchestrator.index.records import Location, Symbol

PRECISION = 0.98
RECALL = 0.95


class Link(NamedTuple):
    path: str
    line: int
    target: Location


class Comparison(NamedTuple):
    expected: set[Link]
    certain: set[Link]
    possible: set[Link]
    lacking: set[Location]
    """The compiler's definitions that Volks does not have."""
    uncounted: int
    """How many of Volks's certain uses count neither way."""


def compare(codebase: Codebase, truth: Truth) -> Comparison:
    symbols = [symbol for path in truth.code if path in codebase.files for symbol in codebase.definitions(path)]
    targets, lacking = _targets(symbols, truth)
    links = [(Link(use.path, use.line, targets[use.id]), use.implied) for use in truth.uses if use.id in targets]
    expected = {link for link, is_implied in links if not is_implied}
    implied = {link for link, _ in links} - expected
    others = {(it.path, it.line, it.short_name) for it in truth.definitions.values() if it.kind == "other"}
    measured = {
        Location(symbol.path, symbol.name)
        for symbol in symbols
        if truth.compiles(symbol.path, symbol.line) and (symbol.path, symbol.line, symbol.short_name) not in others
    }
    found: dict[str, set[Link]] = {"certain": set(), "possible": set()}
    uncounted = set()
    for target in measured:
        for use in codebase.uses(*target):
            link = Link(use.path, use.line, target)
            if use.kind in ("override", "definition"):
                continue
            if truth.compiles(use.path, use.line) and link not in implied and use.kind != "string":
                found[use.certainty].add(link)
            elif use.certainty == "certain":
                uncounted.add(link)
    return Comparison(expected, found["certain"], found["possible"] - found["certain"], lacking, len(uncounted))


def _targets(symbols: list[Symbol], truth: Truth) -> tuple[dict[str, Location], set[Location]]:
    """The name of each measured definition by its id, and those of the names that Volks lacks."""
    names = {(symbol.path, symbol.line, symbol.short_name): symbol.name for symbol in symbols}
    targets, lacking = {}, set()
    for definition in truth.definitions.values():
        name = names.get((definition.path, definition.line, definition.short_name))
        if definition.kind == "other" or (definition.local and not name):
            continue
        targets[definition.id] = Location(definition.path, name or f"{definition.name} (line {definition.line})")
        if not name:
            lacking.add(targets[definition.id])
    return targets, lacking


def print_share(label: str, part: set[Link], whole: set[Link]) -> float:
    """Of nothing the share is 0, so that an index which finds nothing fails."""
    count = len(part & whole)
    share = count / max(1, len(whole))
    print(f"  {label}: {share:.2%} ({count} of {len(whole)})")
    return share


def print_sample(label: str, links: set[Link], count: int, project: Path, lacking: set[Location]) -> None:
    for link in sorted(random.Random(0).sample(sorted(links), min(count, len(links)))):
        source = (project / link.path).read_bytes().split(b"\n")[link.line - 1].decode(errors="replace")
        remark = ", which Volks lacks" if link.target in lacking else ""
        print(f"{label}: {link.path}:{link.line} -> {link.target.path}::{link.target.symbol}{remark}")
        print(f"    {source.strip()[:160]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--truth", type=Path, metavar="FILE", help="where the compiler's answer is kept")
    parser.add_argument("--wrong", type=int, default=0, metavar="N", help="show N certain uses that are wrong")
    parser.add_argument("--missed", type=int, default=0, metavar="N", help="show N uses that Volks misses")
    options = parser.parse_args()
    project = options.project.resolve()
    truth = load(project, options.truth)
    with tempfile.TemporaryDirectory() as scratch:
        codebase = Codebase.open(project, open_graph(Path(scratch, "graph.sqlite")))
        expected, certain, possible, lacking, uncounted = compare(codebase, truth)
    print_sample("wrong", certain - expected, options.wrong, project, lacking)
    print_sample("missed", expected - certain - possible, options.missed, project, lacking)
    print(f"{project.name}: {len(truth.code)} files, {len(lacking)} definitions that Volks lacks")
    precision = print_share("certain uses that are right", expected, certain)
    recall = print_share("the compiler's uses found as certain or possible", certain | possible, expected)
    print_share("the compiler's uses found as certain", certain, expected)
    print_share("possible uses that are right", expected, possible)
    print(f"  certain uses that count neither way, being implied, in a string or left out: {uncounted}")
    return 0 if precision >= PRECISION and recall >= RECALL else 1


if __name__ == "__main__":
    sys.exit(main())
