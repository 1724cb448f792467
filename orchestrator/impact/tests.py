"""The tests that a change may affect."""

import os
from collections.abc import Sequence

from orchestrator.impact.models import ChosenTest, Target
from orchestrator.index import Codebase
from orchestrator.index.language import *
from orchestrator.index.records import *


def closure(codebase, seeds, mode):
    dist = dict.fromkeys(seeds, 0)
    latest = set(seeds)
    d = 0
    seenloose = set()
    tests = {}
    while latest:
        d += 1
        members = {n for n in latest if "." in (location(n).symbol or "")}
        q = set(latest)
        new = set()
        if mode == "name":
            for n in latest:
                s = location(n).symbol
                if s:
                    short = s.rpartition(".")[2]
                    if short.startswith("__"):
                        continue
                    q |= {any_member(short), own_member(short)} if n in members else {any_global(short)}
            q -= seenloose
            seenloose |= q
        edges = codebase.edges_to(q)
        if mode != "strong":
            edges += [
                e for es in codebase.dispatch_edges(latest if mode == "name" else latest - members).values() for e in es
            ]
        for n in members:
            p, s = location(n)
            if "<" in s:
                new.add(node(p, visible_owner(s)))
            if mode == "class":
                new.add(node(p, s.rpartition(".")[0]))
        for e in edges:
            if e.kind in ("override", "export"):
                continue
            if mode == "strong" and (not e.certain or (e.kind in IMPORT_KINDS)):
                continue
            if e.kind == "annotation":
                continue
            if codebase.files[e.path].is_test and (e.kind != "import" or d == 1):
                tests.setdefault(e.path, d)
            if e.kind == "import":
                continue
            new.add(node(e.path, e.owner))
        latest = new - dist.keys()
        dist |= dict.fromkeys(latest, d)
    return tests


def choose_tests(codebase: Codebase, targets: Sequence[Target], *, vanish: bool = False) -> list[ChosenTest]:
    """Most relevant first."""
    seeds = [
        node(t.path, s.name)
        for t in targets
        for s in codebase.definitions(t.path)
        if not t.symbol or f"{s.name}.".startswith(f"{t.symbol}.")
    ]
    strong = closure(codebase, seeds, "strong")
    weak = closure(codebase, seeds, "name")
    return [
        ChosenTest(path=p, certainty="certain" if p in strong else "possible", reason="uses it")
        for p in sorted(weak, key=lambda p: (strong.get(p, 99), weak[p], p))
    ]
