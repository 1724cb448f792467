"""Merges source code by definition: what each side added is kept, and a name has one definition."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from orchestrator.changes.merging.grammar import Grammar, Members
from orchestrator.changes.merging.lines import merge_lines
from orchestrator.changes.merging.order import Key, merge_order
from orchestrator.changes.merging.outline import Group, Member, Outline
from orchestrator.changes.merging.sides import ConflictError, changed_side, one_changed


class Part(NamedTuple):
    """One version of a member."""

    outline: Outline
    member: Member

    @property
    def text(self) -> bytes:
        return self.outline.text(self.member)

    @property
    def imported_from(self) -> str | None:
        return self.outline.grammar.imported_from(self.member.node)

    def groups(self) -> list[Group]:
        return self.outline.groups(self.member.node)

    def text_around(self, groups: list[Group]) -> list[bytes]:
        edges = [self.member.start, *(edge for group in groups for edge in (group.start, group.end)), self.member.end]
        return [self.outline.source[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    def key(self) -> Key:
        names = self.outline.grammar.names(self.member.node)
        if name := self.imported_from or ", ".join(names):
            return Key(name, is_named=True)
        node = self.member.node
        if node.type == "expression_statement" and node.children[0].type == "string" and self.member.gap is None:
            return Key("the docstring", is_named=True)
        code = self.outline.source[node.start_byte : node.end_byte]
        # A statement is known by its first line, so that both sides may edit its body.
        is_statement = node.type.endswith("statement")
        return Key((code.partition(b"\n")[0] if is_statement else code).decode("latin-1"), is_named=False)


@dataclass
class GroupVersion:
    outline: Outline
    group: Group

    def parts(self) -> list[Part]:
        return [Part(self.outline, member) for member in self.group.members]

    def line_break(self) -> bytes | None:
        """What starts a new line at the members' indentation, if they stand on lines of their own."""
        before = self.outline.source[: self.group.start].rpartition(b"\n")[2]
        return None if before.strip() else b"\n" + before


def merge_definitions(base: bytes, ours: bytes, theirs: bytes, grammar: Grammar) -> bytes:
    """Raises `ConflictError`. A version that does not parse is merged by lines alone."""
    old, mine, other = (_whole_file(source, grammar) for source in (base, ours, theirs))
    if not (old and mine and other):
        return merge_lines(base, ours, theirs)
    try:
        return _checked(merge_lines(base, ours, theirs), old, mine, other)
    except ConflictError:
        return _checked(_merge_inside(old if old.groups() else None, mine, other), old, mine, other)


def defined_twice(source: bytes, grammar: Grammar) -> set[str]:
    file = _whole_file(source, grammar)
    return {name for name, count in _definitions(file).items() if count > 1} if file else set()


def _whole_file(source: bytes, grammar: Grammar) -> Part | None:
    root = grammar.parse(source)
    return Part(Outline(source, root, grammar), Member(root, 0, len(source), None)) if root else None


def _definitions(file: Part) -> Counter[str]:
    return file.outline.definitions(file.member.node)


def _checked(source: bytes, base: Part, ours: Part, theirs: Part) -> bytes:
    """Git lets two definitions of a name pass if they are far apart, and the second then hides the first."""
    merged = _whole_file(source, base.outline.grammar)
    if not merged:
        raise ConflictError("the two changes together do not parse")
    old, allowed = _definitions(base), _definitions(ours) | _definitions(theirs)
    if doubled := [name for name in _definitions(merged) - allowed if name not in old]:
        raise ConflictError(f"both defined {doubled[0]}, in different ways")
    return source


def _merge_inside(base: Part | None, ours: Part, theirs: Part) -> bytes:
    """Merges the groups of a member one by one, and the text around them by lines."""
    our_groups, their_groups = ours.groups(), theirs.groups()
    old_groups = base.groups() if base else our_groups
    shapes = {tuple(group.kind for group in groups) for groups in (old_groups, our_groups, their_groups)}
    if len(shapes) > 1 or not our_groups:
        return merge_lines(base.text if base else b"", ours.text, theirs.text)
    our_text, their_text = ours.text_around(our_groups), theirs.text_around(their_groups)
    old_text = base.text_around(old_groups) if base else [b""] * len(our_text)
    merged = merge_lines(old_text[0], our_text[0], their_text[0])
    for place, (old, mine, other) in enumerate(zip(old_groups, our_groups, their_groups, strict=True), start=1):
        old_version = GroupVersion(base.outline, old) if base else None
        merged += _merge_group(old_version, GroupVersion(ours.outline, mine), GroupVersion(theirs.outline, other))
        merged += merge_lines(old_text[place], our_text[place], their_text[place])
    return merged


def _merge_group(base: GroupVersion | None, ours: GroupVersion, theirs: GroupVersion) -> bytes:
    texts = [version.outline.text(version.group) if version else b"" for version in (base, ours, theirs)]
    if one_changed(*texts):
        return changed_side(*texts)
    old, mine, other = _by_key(base.parts() if base else [], ours.parts(), theirs.parts())
    for key, part in old.items():
        left = [side[key] for side in (mine, other) if key in side]
        if len(left) == 1 and left[0].text != part.text:
            raise ConflictError(f"one removed {_described(key)}, and the other changed it")
    parts = other | mine

    def goes_before(new: Key, added: Key) -> bool:
        first, second = parts[new].imported_from, parts[added].imported_from
        return first is not None and (second is None or first < second)

    keys = merge_order(list(old), list(mine), list(other), goes_before)
    members = [_merge_member(key, old.get(key), mine.get(key), other.get(key)) for key in keys]
    if ours.group.kind is Members.LINES:
        return _as_lines(members, ours.line_break() or theirs.line_break())
    ends_in_comma = changed_side(
        base and base.group.ends_in_comma, ours.group.ends_in_comma, theirs.group.ends_in_comma
    )
    return _as_list(members, ours.line_break() or theirs.line_break(), bool(ends_in_comma))


def _by_key(*versions: list[Part]) -> list[dict[Key, Part]]:
    """Members that share a name, such as overloads, are matched by position, unless their number has changed."""
    counts = [Counter(part.key() for part in parts) for parts in versions]
    keyed = []
    for parts in versions:
        by_key: dict[Key, Part] = {}
        for part in parts:
            key = part.key()
            if len({count[key] for count in counts} - {0}) > 1:
                key = Key(part.text.decode("latin-1"), is_named=False)
            while key in by_key:
                key = key._replace(occurrence=key.occurrence + 1)
            by_key[key] = part
        keyed.append(by_key)
    return keyed


class MergedMember(NamedTuple):
    text: bytes
    gap: bytes | None
    remark: bytes
    is_import: bool


def _merge_member(key: Key, base: Part | None, ours: Part | None, theirs: Part | None) -> MergedMember:
    mine, other = ours or theirs, theirs or ours
    assert mine
    assert other
    old_gap, old_remark = (base.member.gap, base.member.remark) if base else (None, b"")
    gap = changed_side(old_gap, mine.member.gap, other.member.gap) or mine.member.gap or other.member.gap
    remark = merge_lines(old_remark, mine.member.remark, other.member.remark)
    texts = base.text if base else b"", mine.text, other.text
    is_import = mine.imported_from is not None
    if one_changed(*texts):
        return MergedMember(changed_side(*texts), gap, remark, is_import)
    if not base and not is_import and key.is_named:
        raise ConflictError(f"both defined {key.name}, in different ways")
    try:
        return MergedMember(_merge_inside(base, mine, other), gap, remark, is_import)
    except ConflictError as error:
        raise ConflictError(f"{error}, in {key.name}" if key.is_named else str(error)) from None


def _as_lines(members: list[MergedMember], line_break: bytes | None) -> bytes:
    if not line_break:
        raise ConflictError("both changed the same lines")
    text = members[0].text if members else b""
    for previous, member in pairwise(members):
        # A member that came first has no gap of its own.
        usual = line_break if member.is_import and previous.is_import else members[-1].gap or line_break
        text += (member.gap or usual) + member.text
    return text


def _as_list(members: list[MergedMember], line_break: bytes | None, ends_in_comma: bool) -> bytes:
    text = b""
    for place, member in enumerate(members):
        gap = member.gap if member.gap and b"\n" in member.gap else line_break or b" "
        if place and members[place - 1].remark and b"\n" not in gap:
            raise ConflictError("both changed the same lines")
        comma = b"," if ends_in_comma or place < len(members) - 1 else b""
        text += (gap if place else b"") + member.text + comma + member.remark
    return text


def _described(key: Key) -> str:
    return key.name.strip() if key.is_named else "some code"
