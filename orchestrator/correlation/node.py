"""A place in a document that is being checked.

Each check records its fault and returns what it could read, so that one pass finds every fault, and a broken field
does not hide the others.
"""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from orchestrator.correlation.digest import canonical, utf16_length
from orchestrator.correlation.faults import DocumentName, Fault, quoted
from orchestrator.correlation.paths import holds_absolute_path
from orchestrator.correlation.reading import MAX_DEPTH, is_too_deep

MAX_FAULTS = 1_000
REF_LENGTH = 240
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")

_MISSING = object()
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w{0,80}", re.ASCII)


@dataclass(slots=True)
class Node:
    value: Any
    document: DocumentName
    faults: list[Fault]
    path: str = "$"

    def __getitem__(self, key: str) -> "Node":
        step = f".{key}" if _PLAIN_KEY.fullmatch(key) else f"[{quoted(key)}]"
        return Node(self.value.get(key, _MISSING), self.document, self.faults, self.path + step)

    def fail(self, message: str) -> None:
        if len(self.faults) < MAX_FAULTS:
            message = "is missing" if self.value is _MISSING else message
            self.faults.append(Fault(document=self.document, path=self.path, message=message))
        elif len(self.faults) == MAX_FAULTS:
            self.faults.append(Fault(document=self.document, path="$", message="has more faults than are listed"))

    def is_document(self, max_bytes: int) -> bool:
        """Whether it is an object that is safe to walk."""
        if is_too_deep(self.value):
            self.fail(f"is nested more than {MAX_DEPTH} deep")
        elif _is_larger(self.value, max_bytes):
            self.fail(f"is larger than {max_bytes:,} bytes as compact JSON")
        else:
            return self.is_object()
        return False

    def is_object(self, only: Collection[str] | None = None) -> bool:
        if not isinstance(self.value, dict):
            self.fail("must be an object")
            return False
        for key in self.value:
            if only is not None and key not in only:
                self[key].fail("is not a key of the format")
        return True

    def items(self, most: int, least: int = 0) -> list["Node"]:
        if not isinstance(self.value, list):
            self.fail("must be an array")
            return []
        if len(self.value) < least:
            self.fail("must not be empty")
        if len(self.value) > most:
            self.fail(f"has {len(self.value):,} entries, and may have {most:,}")
        return list(self._children())

    def objects(self, most: int, only: Collection[str] | None = None) -> list["Node"]:
        return [item for item in self.items(most) if item.is_object(only)]

    def text(self, limit: int = REF_LENGTH) -> str | None:
        """`limit` counts UTF-16 code units."""
        if not isinstance(self.value, str) or not self.value:
            self.fail("must be a string that is not empty")
        elif (length := utf16_length(self.value)) > limit:
            self.fail(f"is {length:,} UTF-16 code units long, and may be {limit:,}")
        elif control := CONTROL_CHARACTER.search(self.value):
            self.fail(f"holds the control character U+{ord(control[0]):04X}")
        else:
            return self.value
        return None

    def limitations(self, most: int, least: int = 0) -> None:
        for item in self.items(most, least):
            item.text(500)

    def one_of(self, *choices: str) -> str | None:
        if self.value in choices:
            return str(self.value)
        self.fail(f"must be {'one of ' * (len(choices) > 1)}{', '.join(choices)}")
        return None

    def ref(self, known: Collection[str], prefix: str = "") -> str | None:
        if (ref := self.text()) is None:
            return None
        if ref not in known:
            self.fail(f"{quoted(ref)} is not a ref of the packet")
        elif not ref.startswith(prefix):
            self.fail(f"must begin with {prefix}")
        else:
            return ref
        return None

    def refs(self, known: Collection[str], least: int = 0) -> list[str]:
        return [ref for item in self.items(64, least) if (ref := item.ref(known))]

    def check_kind(self, kind: str) -> None:
        self["kind"].one_of(kind)
        if self["schemaVersion"].value != 1 or self["schemaVersion"].value is True:
            self["schemaVersion"].fail("must be the number 1, the only version that this Volks reads")

    def check_for_absolute_paths(self, besides: Collection[str] = ()) -> None:
        """`besides` are the JSON paths of fields that have a rule of their own."""
        for node in self.walk():
            if isinstance(node.value, str) and node.path not in besides and holds_absolute_path(node.value):
                node.fail("holds an absolute path")

    def walk(self) -> Iterator["Node"]:
        """Itself, and everything in it."""
        yield self
        for child in self._children():
            yield from child.walk()

    def _children(self) -> Iterator["Node"]:
        if isinstance(self.value, dict):
            yield from (self[key] for key in self.value)
        elif isinstance(self.value, list):
            for index, item in enumerate(self.value):
                yield Node(item, self.document, self.faults, f"{self.path}[{index}]")


def _is_larger(value: object, max_bytes: int) -> bool:
    # The first test is rough, and spares a huge document the slow second one.
    roughly = len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
    return roughly > 2 * max_bytes or len(canonical(value).encode()) > max_bytes
