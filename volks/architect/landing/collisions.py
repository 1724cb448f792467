"""Which of a batch's intents the graph expects to collide, and so should be made one on top of the other."""

import re
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise

from orchestrator.errors import InputError
from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.models import Target
from orchestrator.vcs.workspace import Workspace
from volks.agent.graph import graph_for
from volks.config.settings import Settings
from volks.protocol.batch import CollisionsFound, FindCollisions
from volks.protocol.lineage import BatchItem


@dataclass
class Footprint:
    words: set[str]
    targets: list[Target] = field(default_factory=list)
    """Empty for a refactoring, which a landing fits to any other change."""
    new_names: set[str] = field(default_factory=set)

    def depends_on(self, earlier: "Footprint") -> bool:
        overlaps = any(_overlap(one, other) for one in self.targets for other in earlier.targets)
        return overlaps or not earlier.new_names.isdisjoint(self.words)


def find_collisions(request: FindCollisions, workspace: Workspace, settings: Settings) -> CollisionsFound:
    files = workspace.files(workspace.base_tree, request.source.repository)
    with closing(graph_for(settings)) as graph:
        analyzer = ImpactAnalyzer(files, graph=graph)
        footprints = {item.run_id: _footprint(analyzer, item, request.options.folder) for item in request.items}
    stacks: list[list[str]] = []
    for run_id, footprint in footprints.items():
        # One that collides with two stacks can stand on only one. The landing merges it with the other.
        stack = next((each for each in stacks if any(footprint.depends_on(footprints[other]) for other in each)), None)
        if stack:
            stack.append(run_id)
        else:
            stacks.append([run_id])
    return CollisionsFound(after={upper: lower for stack in stacks for lower, upper in pairwise(stack)})


def _footprint(analyzer: ImpactAnalyzer, item: BatchItem, folder: str) -> Footprint:
    words = set(re.findall(r"\w+", item.intent))
    try:
        report = analyzer.analyze_intent(item.intent, {"target": item.target, "folder": folder})
    except InputError:
        return Footprint(words)
    if report.refactorings:
        return Footprint(
            words, new_names={each.to for each in report.refactorings if each.kind == "rename" and each.to}
        )
    known = {name for target in report.targets for name in (target.symbol or "").split(".")}
    new_names = {name for name in report.classification.entities if name.isidentifier()} - known
    return Footprint(words, report.targets, new_names)


def _overlap(one: Target, other: Target) -> bool:
    """A landing merges two definitions of one file. A target without a definition may be any of them."""
    first, second = (f"{target.symbol}." if target.symbol else "" for target in (one, other))
    return one.path == other.path and (first.startswith(second) or second.startswith(first))
