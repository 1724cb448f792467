"""Finds the installed programs and libraries that a command needs, which may lie in folders that are hidden."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import orchestrator
from orchestrator.execution.sandbox.bubblewrap import links_on_the_way
from orchestrator.index.languages import all_toolchains
from orchestrator.text import decode_text

# These add to what the languages' packs name.
_PLACES = ("LD_LIBRARY_PATH", "GEM_PATH", "PLAYWRIGHT_BROWSERS_PATH")
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")
# Where version and package managers install. Their logins lie beside these folders, so the parents stay hidden.
_IN_THE_HOME = (".asdf", ".tool-versions", ".rbenv", ".local/lib", ".local/share/mise/installs", ".cache/ms-playwright")
_ABSOLUTE_PATH = re.compile(r"""(?<![^\s='":])/[^\s'":;]+""")


def toolchain_paths(
    arguments: Sequence[str], environment: Mapping[str, str], environments: Iterable[Path], untrusted: Path
) -> list[Path]:
    """`environments` may be virtual environments. Nothing is followed from `untrusted`, where commands write."""
    folders = _listed(environment, ["PATH"])
    folders += [prefix / "bin" for prefix in [*environments, *_listed(environment, ["VIRTUAL_ENV"])]]
    files = [file for file in _named_files(arguments, environment) if not file.is_relative_to(untrusted)]
    for file in files:
        folders += [each.parent for each in [*links_on_the_way(file), file.resolve()] if each.parent.name == "bin"]
    found = [Path(orchestrator.__file__).parent, Path(sys.base_prefix), *_own_coverage(), *files]
    for folder in dict.fromkeys(folders):
        if not folder.is_relative_to(untrusted):
            found += _installation(folder)
    found += _listed(environment, [*all_toolchains().variables, *_PLACES, *_CERTIFICATES])
    found += [Path.home() / name for name in _IN_THE_HOME + all_toolchains().home_folders]
    return [path for path in dict.fromkeys(found) if not path.is_relative_to(untrusted)]


def _own_coverage() -> list[Path]:
    """Tests whose environment lacks coverage.py borrow Volks's, which uv and pipx install in the hidden home."""
    spec = find_spec("coverage")
    return [Path(spec.origin).parent] if spec and spec.origin else []


def _listed(environment: Mapping[str, str], names: Sequence[str]) -> list[Path]:
    entries = os.pathsep.join(environment.get(name, "") for name in names).split(os.pathsep)
    return [Path(entry) for entry in entries if entry.startswith("/")]


def _named_files(arguments: Sequence[str], environment: Mapping[str, str]) -> list[Path]:
    """The programs and the files that the command line names, also inside sh -c '...'."""
    words = [*arguments, *_ABSOLUTE_PATH.findall(" ".join(arguments))]
    names = {word for word in " ".join(arguments).split() if "/" not in word}
    words += filter(None, (shutil.which(name, path=environment.get("PATH")) for name in names))
    return [Path(word) for word in dict.fromkeys(words) if word.startswith("/") and os.path.isfile(word)]  # noqa: PTH113


def _installation(programs: Path) -> Iterator[Path]:
    """A folder of programs, and the rest of what was installed with them."""
    yield programs
    prefix = programs.parent
    is_shared = prefix in (Path.home(), Path.home() / ".local")
    if programs.name != "bin" or is_shared or not os.path.isdir(prefix / "lib"):  # noqa: PTH112 (never raises)
        return
    yield prefix
    if (prefix / "pyvenv.cfg").is_file():
        for interpreter in [*links_on_the_way(programs / "python"), (programs / "python").resolve()]:
            if interpreter.parent.name == "bin" and interpreter.parent.parent != Path.home() / ".local":
                yield interpreter.parent.parent
            yield interpreter
    for listing in prefix.glob("lib/python*/site-packages/*.pth"):
        with suppress(OSError):
            yield from (Path(line) for line in decode_text(listing.read_bytes()).splitlines() if line.startswith("/"))
