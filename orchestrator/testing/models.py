"""What the gate says about a change's tests. These records travel on the bus and are stored with a run."""

import re
from collections.abc import Collection
from typing import Literal

from orchestrator.impact.models import Record
from orchestrator.text import counted

Level = Literal["proven", "preserved", "unproven"]

_TOKEN = re.compile(r"\w+|\S")


class UnrunCode(Record):
    path: str
    lines: list[int]
    """Changed lines that no test executed, counted from 1 in the branch's file."""

    def __str__(self) -> str:
        """Such as `shop/cart.py: 3, 7-9`."""
        starts = [line for line in self.lines if line - 1 not in self.lines]
        ends = [line for line in self.lines if line + 1 not in self.lines]
        spans = (str(first) if first == last else f"{first}-{last}" for first, last in zip(starts, ends, strict=True))
        return f"{self.path}: {', '.join(spans)}"


class Proof(Record):
    level: Level
    tests: list[str] = []
    """Those that fail at the base, pass on the branch, and exercise something that changed."""
    unrun: list[UnrunCode] = []
    reason: str
    """One sentence for a person."""

    def __str__(self) -> str:
        lines = sum(len(code.lines) for code in self.unrun)
        unrun = f" {counted(lines, 'changed line')} {'was' if lines == 1 else 'were'} never run."
        return self.reason + (unrun if lines else "")

    def withheld(self, why: str) -> "Proof":
        """The same findings, for a change in which something else got worse."""
        return self.model_copy(update={"level": "unproven", "reason": f"Not proven: {why}."})


class ChangedExpectation(Record):
    """An edit without which tests that passed at the base would fail on the branch."""

    tests: list[str]
    path: str
    old: str
    new: str

    def only_renames(self, names: Collection[str]) -> bool:
        """Whether it just puts other names in the place of these, which may be dotted."""
        replaceable = {word for name in names for word in re.findall(r"\w+", name)[-1:]}
        old, new = _TOKEN.findall(self.old), _TOKEN.findall(self.new)
        if old == new or len(old) != len(new):
            return False
        return all(was == now or (was in replaceable and now.isidentifier()) for was, now in zip(old, new, strict=True))
