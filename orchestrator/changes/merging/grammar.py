"""What merging by definition needs to know about a language: the part `merging` of a pack."""

from abc import ABC, abstractmethod
from enum import Enum, auto

from tree_sitter import Language, Node, Parser


class Members(Enum):
    """How the members of a node are set apart."""

    LINES = auto()
    COMMAS = auto()


class Grammar(ABC):
    suffixes: tuple[str, ...]
    decorators: tuple[str, ...] = ("decorator",)
    """The types of the nodes that belong to the member after them."""

    @abstractmethod
    def parse(self, source: bytes) -> Node | None:
        """None if the source has a syntax error."""

    @abstractmethod
    def members(self, node: Node) -> tuple[Members, list[Node]] | None:
        """The children of a node to which both sides may add, such as a module, a class body or a list."""

    @abstractmethod
    def is_function_body(self, node: Node) -> bool:
        """The order of what is inside matters, so it is merged by lines alone."""

    @abstractmethod
    def names(self, node: Node) -> list[str]:
        """What a member defines."""

    @abstractmethod
    def imported_from(self, node: Node) -> str | None:
        """For an import, its module. For one of an import's names, that name."""


class TabledGrammar(Grammar):
    """For a language in which the type of a node mostly says how it merges."""

    language: object
    """What the function `language` of its tree-sitter package gives."""
    line_lists: tuple[str, ...]
    """Their members stand between brackets. The root of a file need not be named."""
    comma_lists: tuple[str, ...]
    function_bodies: tuple[str, ...]

    def parse(self, source: bytes) -> Node | None:
        return parse_with(self.language, source)

    def members(self, node: Node) -> tuple[Members, list[Node]] | None:
        if not node.parent:
            return Members.LINES, node.children
        if node.type in self.line_lists:
            return Members.LINES, node.children[1:-1]
        return (Members.COMMAS, node.children[1:-1]) if node.type in self.comma_lists else None

    def is_function_body(self, node: Node) -> bool:
        return node.type in self.function_bodies


def parse_with(grammar: object, source: bytes) -> Node | None:
    """`grammar` is what the function `language` of a tree-sitter package gives."""
    root = Parser(Language(grammar)).parse(source).root_node
    return None if root.has_error else root


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def is_multiline(node: Node) -> bool:
    return node.start_point.row != node.end_point.row
