"""Turns rust-analyzer's LSIF output into the records that truth.py describes.

LSIF says what each token resolves to. It does not say what kind of definition that is, nor which code `cfg` leaves out,
so those are read from the syntax tree.
"""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlparse

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

KIND_BY_KEYWORD = {
    "fn": "function",
    **dict.fromkeys(["struct", "enum", "union", "trait", "type"], "type"),
    **dict.fromkeys(["const", "static", "mutable_specifier"], "constant"),
    **dict.fromkeys(["mod", "macro_rules!"], "other"),
}
KIND_BY_PARENT = {"field_declaration": "field", "enum_variant": "variant"}
OWNERS = ("impl_item", "trait_item", "struct_item", "union_item", "enum_item", "enum_variant")
TEST_PATH = re.compile(r"(^|/)(tests?|benches|examples)(/|\.rs$)")


class Place(NamedTuple):
    path: str
    row: int
    column: int
    """In bytes."""


class Target(NamedTuple):
    place: Place
    name: str | None
    """None for a local variable or a type parameter."""


def resolve(root: Path) -> list[dict]:
    options = _cfg_options(root)
    done = subprocess.run(["rust-analyzer", "lsif", "--exclude-vendored-libraries", root], capture_output=True)
    if done.returncode:
        raise SystemExit(f"rust-analyzer failed:\n{done.stderr.decode()[-2000:]}")
    project = Project(root, [json.loads(line) for line in done.stdout.splitlines()])
    code = {path: project.compiled_lines(path, options) for path in project.trees}
    definitions = [record for target in project.targets if (record := project.definition(target))]
    return [
        *({"record": "code", "path": path, "lines": sorted(lines)} for path, lines in code.items()),
        *definitions,
        *(use for use in project.uses() if use["line"] in code[use["path"]]),
    ]


def _cfg_options(root: Path) -> dict[Path, set[str]]:
    """What holds for the package in each folder, spelled as in `rustc --print cfg`."""
    common = {"test", *subprocess.check_output(["rustc", "--print", "cfg"], cwd=root, text=True).split()}
    command = ["cargo", "check", "--quiet", "--workspace", "--tests", "--message-format=json"]
    options, folders = defaultdict(common.copy), {}
    for message in map(json.loads, subprocess.check_output(command, cwd=root).splitlines()):
        if message["reason"] == "compiler-artifact":
            folders[message["package_id"]] = Path(message["manifest_path"]).parent
            options[message["package_id"]].update(f'feature="{name}"' for name in message["features"])
        elif message["reason"] == "build-script-executed":
            options[message["package_id"]].update(message["cfgs"])
    return {folder: options[package] for package, folder in folders.items()}


class Project:
    def __init__(self, root: Path, lsif: list[dict]) -> None:
        self.root = root
        self.lines: dict[str, list[bytes]] = {}
        self.trees: dict[str, Node] = {}
        self.resolved: dict[Place, set[Target]] = defaultdict(set)
        """What each token means, if that is in the project."""
        vertices = {entry["id"]: entry for entry in lsif if entry["type"] == "vertex"}
        edges: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for edge in (entry for entry in lsif if entry["type"] == "edge"):
            edges[edge["label"]][edge["outV"]].extend(edge["inVs"] if "inVs" in edge else [edge["inV"]])
        places = {}
        for document, spans in edges["contains"].items():
            if path := self._read(Path(unquote(urlparse(vertices[document]["uri"]).path))):
                places.update({span: self._place(path, vertices[span]["start"]) for span in spans})
        for span, (result,) in edges["next"].items():
            defined = [
                places.get(it) for found in edges["textDocument/definition"][result] for it in edges["item"][found]
            ]
            names = [vertices[it]["identifier"].rpartition("::")[2] for it in edges["moniker"][result]]
            if span in places and defined and defined[0]:
                self.resolved[places[span]].add(Target(defined[0], names[0] if names else None))
        self.targets = {target for targets in self.resolved.values() for target in targets if target.name}

    def _read(self, file: Path) -> str | None:
        if not file.is_relative_to(self.root) or file.is_relative_to(self.root / "target"):
            return None
        path, content = file.relative_to(self.root).as_posix(), file.read_bytes()
        self.lines[path] = content.split(b"\n")
        self.trees[path] = Parser(Language(tree_sitter_rust.language())).parse(content).root_node
        return path

    def _place(self, path: str, position: dict) -> Place:
        units = self.lines[path][position["line"]].decode().encode("utf-16-le")
        return Place(path, position["line"], len(units[: 2 * position["character"]].decode("utf-16-le").encode()))

    def token(self, place: Place) -> Node:
        return self.trees[place.path].descendant_for_point_range(
            (place.row, place.column), (place.row, place.column + 1)
        )

    def compiled_lines(self, path: str, options: dict[Path, set[str]]) -> set[int]:
        package = next((folder for folder in (self.root / path).parents if folder in options), None)
        return set(_compiled_lines(self.trees[path], options[package])) if package else set()

    def definition(self, target: Target) -> dict | None:
        token = self.token(target.place)
        around = list(_ancestors(token))
        kind = _kind_of(token, target.name)
        if not kind:
            return None
        # The nearest of the ancestors is the definition itself.
        owner = next((node for node in around[1:3] if node.type in OWNERS), None)
        owner_name = owner and _name_of(owner.child_by_field_name("name") or owner.child_by_field_name("type"))
        trait = owner and owner.child_by_field_name("trait")
        attributes = [_text(attribute) for node in around for attribute in _attributes(node)]
        return {
            "record": "definition",
            "id": str(target),
            "path": target.place.path,
            "line": target.place.row + 1,
            "name": f"{_text(owner_name)}.{target.name}" if owner_name else target.name,
            "kind": "method" if kind == "function" and owner else kind,
            "local": any(node.type == "block" for node in around),
            "test": bool(TEST_PATH.search(target.place.path)) or any(re.search(r"\btest\b", it) for it in attributes),
            "fixed": not self._meanings(target.place.path, trait) if trait else target.name == "main",
        }

    def uses(self) -> Iterator[dict]:
        for place, targets in self.resolved.items():
            word = _text(self.token(place))
            is_name = word.removeprefix("r#").isidentifier() and word not in ("Self", "self")
            for target in (target for target in targets if target.place != place):
                use = {"record": "use", "path": place.path, "line": place.row + 1}
                yield use | {"id": str(target), "implied": not is_name}
                for other in self._implied(target, word):
                    yield use | {"id": str(other), "implied": True}

    def _implied(self, target: Target, word: str) -> Iterator[Target]:
        """For `Self`, which resolves to an `impl`, its type. For a member of an `impl`, the trait's own."""
        block = next((node for node in _ancestors(self.token(target.place)) if node.type == "impl_item"), None)
        if block and word == "Self":
            yield from self._meanings(target.place.path, block.child_by_field_name("type"))
        elif block and target.name and (trait := block.child_by_field_name("trait")):
            for meaning in self._meanings(target.place.path, trait):
                body = self.token(meaning.place).parent.child_by_field_name("body")
                names = (member.child_by_field_name("name") for member in body.children) if body else ()
                for name in names:
                    if name and _text(name) == target.name:
                        yield Target(Place(meaning.place.path, *name.start_point), target.name)

    def _meanings(self, path: str, written_type: Node) -> set[Target]:
        return self.resolved.get(Place(path, *_name_of(written_type).start_point), set())


def _kind_of(token: Node, name: str) -> str | None:
    """None for what has no name of its own, such as a tuple's field or what a `derive` adds."""
    if _text(token).removeprefix("r#") == name.removeprefix("r#"):
        keyword = token.prev_sibling.type if token.prev_sibling else None
        if kind := KIND_BY_KEYWORD.get(keyword) or KIND_BY_PARENT.get(token.parent.type):
            return kind
    is_generated = any(node.type == "macro_invocation" for node in _ancestors(token))
    return "generated" if is_generated and name.isidentifier() else None


def _name_of(written_type: Node) -> Node:
    """`Map` in `&'a path::Map<K, V>`."""
    inner = written_type.child_by_field_name("name") or written_type.child_by_field_name("type")
    inner = inner or written_type.child_by_field_name("trait")
    return _name_of(inner) if inner else written_type


def _compiled_lines(node: Node, options: set[str]) -> Iterator[int]:
    conditions = (it.child_by_field_name("arguments") for it in _attributes(node) if _text(it.children[0]) == "cfg")
    if node.type.endswith("comment") or not all(all(_verdicts(condition, options)) for condition in conditions):
        return
    if node.type == "macro_definition" or not node.children:
        yield node.start_point.row + 1
        return
    for child in node.children:
        yield from _compiled_lines(child, options)


def _verdicts(conditions: Node, options: set[str]) -> Iterator[bool]:
    """Whether each condition holds, of a list such as `(unix, not(feature = "std"))`."""
    groups: list[list[Node]] = [[]]
    for token in conditions.children[1:-1]:
        if token.type == ",":
            groups.append([])
        elif not token.type.endswith("comment"):
            groups[-1].append(token)
    for group in filter(None, groups):
        if group[-1].type == "token_tree":
            inner = list(_verdicts(group[-1], options))
            yield {"all": all(inner), "any": any(inner), "not": not any(inner)}[_text(group[0])]
        else:
            yield "".join(map(_text, group)) in options


def _attributes(node: Node) -> Iterator[Node]:
    """Those before it, and its inner ones. An arm, and a field of a literal, hold theirs as children."""
    held = ["inner_attribute_item"]
    if node.type == "match_arm" or node.type.endswith("field_initializer"):
        held.append("attribute_item")
    yield from (child.named_children[0] for child in node.children if child.type in held)
    before = node.prev_sibling
    while before and (before.type == "attribute_item" or before.type.endswith("comment")):
        if before.type == "attribute_item":
            yield before.named_children[0]
        before = before.prev_sibling


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def _text(node: Node) -> str:
    return node.text.decode()
