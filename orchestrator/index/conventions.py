"""What reports, plans and comparisons need to know of a language, beyond what its files say."""

import posixpath
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from orchestrator.index.records import SourceFile, Symbol
from orchestrator.text import Decoded, decode, decode_text


class Repository(Protocol):
    @property
    def files(self) -> Mapping[str, SourceFile]: ...

    def read(self, path: str) -> bytes: ...


class Suite(NamedTuple):
    """Tests that one command runs."""

    command: str
    folder: str = ""
    """Where the command starts."""
    files: Sequence[str] = ()
    """The chosen ones among its files, from the repository's root."""

    def __str__(self) -> str:
        return f"(cd {shlex.quote(self.folder)} && {self.command})" if self.folder else self.command


class Layout(NamedTuple):
    """Patterns for the paths of a new project. `{package}`, `{name}` and `{Name}` are filled in."""

    skeleton: tuple[str, ...]
    module: str
    test: str
    entry_point: str


class Manifest(NamedTuple):
    """What the files at the top of a repository say of its project. None is "not known"."""

    language: str
    project_type: str | None
    packaging: str | None
    dependencies: Collection[str]
    tools: Collection[str]
    """The names of what it is developed with."""
    may_be_tooling: bool = False
    """Projects in other languages often have such a manifest as well."""


class Toolchain(NamedTuple):
    """Where a language's tools keep things."""

    project_files: tuple[str, ...] = ()
    """The manifests and lock files, in lower case."""
    package_folders: tuple[str, ...] = ()
    """The names of those that hold installed packages."""
    other_folders: tuple[str, ...] = ()
    """The names of those that hold copies, test data or what was built, and so no project of the repository."""
    litter: tuple[str, ...] = ()
    """Patterns, as git's, for what the tools leave behind in a checkout."""
    variables: tuple[str, ...] = ()
    """Those that name where tools or libraries are installed."""
    home_folders: tuple[str, ...] = ()
    """Where they are installed in the user's home. Logins lie beside these, so a sandbox hides their parents."""


class Packaging(NamedTuple):
    """What a manifest's name alone says of a project. None is "not known"."""

    language: str | None
    tool: str
    test_tool: str | None = None


class Conventions(ABC):
    """The defaults suit a compiled language."""

    suffix: str
    """That of a new source file."""
    other_suffixes: tuple[str, ...] = ()
    keywords: Collection[str] = ()
    constructors: tuple[str, ...] = ("new",)
    """The names of the methods that make an object, the usual one first."""
    static_decorator = "static"
    """Marks the methods that have no receiver among their parameters."""
    package_file = ""
    """The name of the file that runs whenever a module of its folder is imported, if the language has one."""
    entry_stems: tuple[str, ...] = ()
    """The names, without a suffix, of the files that people call by their folder's name."""
    private_by_underscore = False
    export_list = ""
    """The variable that lists a module's exports."""
    declares_exports = False
    """Other files can import only what a file says that it exports."""
    embedded_in: tuple[str, ...] = ()
    """The suffixes of files that the index does not read, and that can import its modules all the same."""
    runners: tuple[str, ...] = ()
    """The programs that take its test files as arguments."""
    interpreter = ""
    """What the first line of a script without a suffix names."""
    layouts: Mapping[str, Layout] = {}
    """By each word for the language, in lower case."""
    toolchain = Toolchain()
    packagings: Mapping[str, Packaging] = {}
    """By the name, in lower case, of each manifest that the method `manifest` does not read."""
    test_prefix = ""
    """Starts the name of a test file, before that of the module that it tests."""
    test_function_prefix = ""
    """Starts the name of every function that a runner collects."""
    test_affix = r"[_.](?:tests?|spec)$"
    """What the stem of a test file has, and that of its module lacks."""
    test_folders: tuple[str, ...] = ()
    """Everything in them belongs to the tests."""
    chooses_single_tests = False
    """The graph is exact enough to say which tests of a file matter."""
    names_files_after_types = False
    """So a file and the type in it are renamed together."""
    declares_interfaces = False
    """A library can call a member only if its class names one of the library's types as a base."""
    marker_interfaces: tuple[str, ...] = ()
    """The standard ones that have no members."""
    has_inline_tests = False
    """Any source file may hold tests."""
    is_traced = False
    """Volks can record what each test runs."""
    spellings: Mapping[str, str] = {}
    """Patterns for the language's own ways to write a qualified name, each with a replacement that is plain."""
    stack_frames: tuple[str, ...] = (r"\s*at (?:(?P<name>[\w.$<>]+) ?\()?(?:file://|\w:)?{file}:(?P<line>\d+)",)
    """Patterns for a line of a stack trace, from its start or from that of its `{file}`."""
    innermost_frame_first = True

    def decode(self, data: bytes) -> Decoded:
        """A source file, as the language reads it."""
        return decode(data)

    def check_syntax(self, text: str) -> None:
        """Raises `SyntaxError`, unless that is left to the compiler."""
        return

    def is_name(self, name: str) -> bool:
        """Whether a definition may be called that."""
        return name.isidentifier() and name not in self.keywords

    def is_private_name(self, name: str) -> bool:
        """Whether its spelling alone tells others to leave a member alone."""
        is_special = name.startswith("__") and name.endswith("__")
        return self.private_by_underscore and name.startswith("_") and not is_special

    def with_visibility(self, name: str, is_private: bool) -> str | None:
        """The other spelling of a name. None if it has that visibility, or if a new name is not all that it takes."""
        return None

    def free_module_name(self, name: str) -> str:
        """The name itself, unless the language has taken it."""
        return f"{name}_app" if name in self.keywords else name

    def can_import(self, path: str, former: str) -> bool:
        """Whether what the file `former` holds can be imported from a file of that path."""
        return True

    def is_tool_file(self, name: str) -> bool:
        """Whether a tool looks for a source file of that name at the top of the project."""
        return False

    def imported_names(self, text: str) -> dict[str, str]:
        """The dotted name behind each name that an example in an intent imports."""
        return {}

    def has_receiver(self, symbol: Symbol) -> bool:
        """Whether its first parameter is the object, or the class, that it is called on."""
        is_named = bool(symbol.parameters) and symbol.parameters[0].kind in ("positional", "positional_only")
        return symbol.kind == "method" and is_named and self.static_decorator not in symbol.decorators

    def is_mechanical(self, kind: str, symbol: str | None, parameter: str | None) -> bool:
        """Whether Volks can make that kind of refactoring of such a target by itself, without a model."""
        return kind == "rename" and symbol is not None and not parameter

    def keeps_old_name(self, symbol: Symbol | None) -> bool:
        """Whether a refactoring can leave an alias of this definition behind, or with None, of a file."""
        return False

    def reads_parameter(self, source: bytes, function: Symbol, parameter: str) -> bool:
        """Whether the function's body uses it, other than to pass it on to what it overrides."""
        return True

    def module_files(self, name: str) -> Sequence[str]:
        """The paths that a module may have, given its path without a suffix."""
        return (name + self.suffix,)

    def package_folder(self, path: str) -> str | None:
        """The folder, with its closing slash, whose modules cannot be imported without running the file `path`.

        The repository's own folder is the empty string.
        """
        return path.removesuffix(self.package_file) if path.rpartition("/")[2] == self.package_file else None

    def package_of(self, path: str, module: str) -> str:
        """What reports call the group that a module belongs to."""
        return posixpath.dirname(path)

    def plain_name(self, path: str) -> str:
        """The last part of the name that others import the file by."""
        file = PurePosixPath(path)
        return file.parent.name if file.stem in self.entry_stems else file.stem

    def new_file(self, name: str, neighbour: str) -> str:
        """The file name for a new module, such as `order_history`, that goes beside the file `neighbour`."""
        return name + self.suffix

    def is_test(self, symbol: Symbol) -> bool:
        """Whether a runner would run the function, or what the group holds."""
        return False

    def is_test_helper(self, path: str) -> bool:
        return any(f"/{folder}/" in f"/{path}" for folder in self.test_folders)

    @abstractmethod
    def test_path(self, source: str, nearest: str | None) -> str:
        """Where the tests of `source` go, given an existing test that is near it."""

    @abstractmethod
    def test_commands(self, repository: Repository, paths: Sequence[str]) -> list[list[str]]:
        """For people to run in the repository's root. A path may name one test, as in `path::Class::method`."""

    @abstractmethod
    def suites(self, root: Path, test_files: Sequence[str]) -> list[Suite]:
        """For Volks to run, with what is installed under `root`. Those that have none of the files come last."""

    def lines_using(self, path: str, data: bytes, name: str) -> list[int]:
        """Where a file uses a dotted name that the repository does not define, such as a library's function."""
        spelling = re.compile(r"(?<![\w.])" + r"(?:\.|::)".join(map(re.escape, name.split(".")[-2:])) + r"\b")
        lines = enumerate(decode_text(data).split("\n"), 1)
        return [number for number, line in lines if spelling.search(line.partition("//")[0])]

    def manifest(self, names: Collection[str], text: Callable[[str], str]) -> Manifest | None:
        """`names` are the top folder's files, in lower case. `text` gives one, or nothing if it is missing."""
        return None

    @abstractmethod
    def is_library(self, root: Path) -> bool:
        """Whether the project's manifest makes it something that others install and import."""


def names_by_file(paths: Iterable[str]) -> dict[str, list[str]]:
    """Groups the likes of `path::name`. A file that is wanted whole has no names."""
    names: dict[str, list[str]] = {}
    for path in paths:
        file, _, name = path.partition("::")
        names.setdefault(file, []).append(name)
    return {file: wanted if all(wanted) else [] for file, wanted in names.items()}
