"""What the index says about source code, in any language.

Paths are relative to the repository, with forward slashes, and lines count from 1. These are named tuples
because a large repository has hundreds of thousands of them.
"""

from typing import Literal, NamedTuple, get_args

Certainty = Literal["certain", "possible"]
SymbolKind = Literal["class", "function", "method", "property", "variable", "attribute"]
ParameterKind = Literal["positional_only", "positional", "var_positional", "keyword_only", "var_keyword"]
ImportKind = Literal["eager", "deferred", "typing", "dynamic"]
"""Runs on import; runs later, in a function; is for type checkers only; names the module in a string."""
UseKind = Literal[
    "definition", "import", "export", "call", "inherit", "override", "annotation", "string", "fixture", "reference"
]
LinkKind = ImportKind | UseKind | Literal["implicit"]
"""An implicit link leads to what a framework or a test runner calls, although no token names it."""
IMPORT_KINDS = frozenset(get_args(ImportKind))
USE_KINDS = frozenset(get_args(UseKind))


class SourceFile(NamedTuple):
    path: str
    digest: str
    """A hash of the content. It is empty for a file that could not be read."""
    size: int
    language: str | None
    """None when no extractor reads this kind of file, so that its dependents are unknown."""
    is_test: bool
    """A test runner would collect it. Fixtures and helpers beside the tests are not tests."""


class Parameter(NamedTuple):
    name: str
    kind: ParameterKind
    default: str | None = None
    annotation: str | None = None


class Symbol(NamedTuple):
    """A definition. Annotations, defaults, decorators and bases are source text."""

    path: str
    name: str
    """Qualified within its file, such as `UserService.get_user`."""
    kind: SymbolKind
    line: int
    """The line of its name."""
    start_line: int
    """Its first line, decorators included."""
    end_line: int
    public: bool = True
    """Judged by its own and its classes' names, and by the file's list of exports; not by the file's name."""
    parameters: tuple[Parameter, ...] = ()
    """As written, so with `self`."""
    returns: str | None = None
    """The return type; for a variable or attribute, its annotation."""
    is_async: bool = False
    decorators: tuple[str, ...] = ()
    """With the keywords that matter to its users, in a language that has them: `private`, `optional`, `static`."""
    bases: tuple[str, ...] = ()
    summary: str = ""
    """The first line of its documentation."""
    value: str | None = None
    """The start of what is first assigned to a variable or attribute; None for a bare `size: int`."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def parent(self) -> str | None:
        """The qualified name of the class that holds it."""
        return self.name.rpartition(".")[0] or None


class Location(NamedTuple):
    """A definition, or with no `symbol` a whole file."""

    path: str
    symbol: str | None = None


class Import(NamedTuple):
    """The file `path` imports the file `target`."""

    path: str
    target: str
    line: int
    kind: ImportKind
    certainty: Certainty


class Use(NamedTuple):
    """A line that refers to a definition."""

    path: str
    line: int
    kind: UseKind
    certainty: Certainty
    owner: str | None
    """The definition that the line belongs to; None at the top level of the file."""


class Edge(NamedTuple):
    """One place of a link, for those who walk the graph."""

    path: str
    owner: str
    line: int
    kind: str
    certain: bool
    target: str


class Keyword(NamedTuple):
    name: str
    line: int
    column: int


class Call(NamedTuple):
    """The shape of a call's arguments."""

    positional: int
    """How many are given by position, leaving out `*args` and the receiver."""
    keywords: tuple[Keyword, ...]
    unpacks_positional: bool
    unpacks_keywords: bool
    bound: bool
    """The language supplies the first parameter (`self`, `cls`)."""
    awaited: bool


class Mention(NamedTuple):
    """One token that refers to a definition or a module."""

    path: str
    line: int
    column: int
    """Characters from the start of the line, from 0, in the decoded text without its byte-order mark."""
    text: str
    """The token as spelled. It differs from the definition's name for an alias, or a class that is called."""
    kind: UseKind
    certainty: Certainty
    owner: str | None
    through: tuple[Location, ...] = ()
    """The imports and re-exports that the name passes on its way to the definition, nearest first."""
    call: Call | None = None


class Demand(NamedTuple):
    """A line that fails unless another part of the repository offers a name, and takes the call's arguments."""

    line: int
    owner: str | None
    target: Location
    is_missing: bool = False
    call: Call | None = None


def visible_owner(owner: str) -> str | None:
    """An edge's owner as users know it. A part in angle brackets marks what has no name outside a function."""
    return owner.partition("<")[0].rstrip(".") or None


def certainty_of(certain: bool) -> Certainty:
    return "certain" if certain else "possible"
