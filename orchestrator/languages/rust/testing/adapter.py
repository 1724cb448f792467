"""`cargo test`. Stable Rust has no report in JSON, so this reads libtest's line for each test."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from orchestrator.execution.commands import Command
from orchestrator.testing.results import Outcome, merged
from orchestrator.testing.runners.base import Adapter, Invocation, SuiteReport

_TARGET = re.compile(r" +(?:Running (?:unittests )?(?P<file>.+) \((?P<program>.*)\)|Doc-tests \S+)")
_TEST = re.compile(
    r"test (.+?)(?: \(line \d+\))?(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b.*"
)
_OUTCOMES: dict[str, Outcome] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_MESSAGE = '{"reason":'


class CargoAdapter(Adapter):
    def command(self, command: Command, invocation: Invocation) -> Command:
        # A quiet run prints a dot for each test, and not its name.
        unwanted = ("-q", "--quiet", "--no-fail-fast")
        words = [word for word in super().command(command, invocation).arguments if word not in unwanted]
        place = words.index("test") + 1
        has_format = any(word.startswith("--message-format") for word in words)
        words[place:place] = ["--no-fail-fast", *([] if has_format else ["--message-format=json-render-diagnostics"])]
        return invocation.logged(Command(tuple(words), command.variables))

    def output(self, invocation: Invocation, output: str) -> str:
        return output + "".join(line for line in invocation.log().splitlines(True) if not line.startswith(_MESSAGE))

    def report(self, invocation: Invocation, output: str) -> SuiteReport:
        return SuiteReport(merged(_outcomes(invocation, output)))

    def failed_to_compile(self, output: str) -> bool:
        return bool(re.search(r"^error: could not compile `", output, re.MULTILINE)) and "test result: " not in output


def _outcomes(invocation: Invocation, output: str) -> Iterator[tuple[str, Outcome]]:
    roots, root = _crate_roots(invocation), None
    has_ended = True
    for line in output.splitlines():
        if target := _TARGET.fullmatch(line):
            root = target["file"] and roots.get(posixpath.basename(target["program"]), target["file"])
            has_ended = False
        elif test := _TEST.fullmatch(line):
            name = _named(test[1], root, invocation.checkout) if root else _named_example(test[1], invocation.folder)
            yield name, _OUTCOMES[test[2]]
        elif line.startswith("test result: "):
            has_ended = True
        elif line.startswith("error: test failed") and root and not has_ended:
            yield root, "failed"  # The program crashed, or has a harness of its own.


def _crate_roots(invocation: Invocation) -> dict[str, str]:
    """By the name of the test program. Cargo's own line does not say which package a file is in."""
    roots = {}
    for line in invocation.log().splitlines():
        if line.startswith(_MESSAGE):
            with suppress(ValueError, KeyError, TypeError):
                message = json.loads(line)
                source = Path(message["target"]["src_path"]).relative_to(invocation.checkout)
                roots[Path(message["executable"]).name] = source.as_posix()
    return roots


def _named(test: str, root: str, checkout: Path) -> str:
    """From `a::tests::adds` to `src/a.rs::tests::adds`."""
    file, folder, names = PurePosixPath(root), PurePosixPath(root).parent, test.split("::")
    while len(names) > 1:
        places = [it for it in (folder / f"{names[0]}.rs", folder / names[0] / "mod.rs") if (checkout / it).is_file()]
        if not places:
            break
        file, folder = places[0], folder / names.pop(0)
    return "::".join([str(file), *names])


def _named_example(test: str, workspace: str) -> str:
    """From `src/a.rs - a::add` to `src/a.rs::a::add (example)`."""
    file, _, item = test.partition(" -")
    return f"{posixpath.normpath(posixpath.join(workspace, file))}::{f'{item} (example)'.strip()}"
