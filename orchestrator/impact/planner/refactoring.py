"""The steps of a refactoring, in an order that keeps callers working: add, migrate, remove."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from orchestrator.impact.cycles import import_cycles
from orchestrator.impact.models import AgentType, Refactoring, Step
from orchestrator.impact.planner.layout import belongs_to_tests
from orchestrator.impact.planner.schedule import Job, Stages, group_by_cycle, named, share_out
from orchestrator.impact.targeting.lookup import is_written_in, last_part
from orchestrator.index import Codebase, Mention


@dataclass
class Edits:
    providers: list[str] = field(default_factory=list)
    """Files that define, override or re-export a name, or are created for it."""
    users: list[str] = field(default_factory=list)


def refactoring_stages(codebase: Codebase, refactorings: Sequence[Refactoring], max_tasks: int) -> Stages:
    edits = files_to_edit(codebase, refactorings)
    paths = [*edits.providers, *edits.users]
    groups = group_by_cycle(paths, import_cycles(codebase, [path for path in paths if path in codebase.files]))
    core = [path for group in groups if set(group) & set(edits.providers) for path in group]
    others = [group for group in groups if group[0] not in core]
    keeps_old = all(refactoring.deprecate for refactoring in refactorings)
    only_removes = all(refactoring.kind == "remove" for refactoring in refactorings)
    summary = summarise(refactorings)
    if not others or max_tasks < 3 - keeps_old:
        step: Step = "add" if keeps_old and not others else "remove" if only_removes else "migrate"
        return [[Job(summary, paths, "U:Cd", step)]]

    old, new = _names(refactorings)
    tests = {path for path in edits.users if belongs_to_tests(codebase, path)}
    shares = share_out(others, tests, max_tasks - (not only_removes) - (not keeps_old))
    verb = f"Stop using {old}" if only_removes else f"Use {new}"
    migrate = [Job(f"{verb} in {named(files)}", files, agent, "migrate") for files, agent in shares]
    is_interface = any(_is_public(codebase, each) for each in refactorings)
    owner: AgentType = "U:Ar" if is_interface and any(job.agent == "U:Cd" for job in migrate) else "U:Cd"
    add = [] if only_removes else [Job(f"Add {new} beside {old}", core, owner, "add")]
    remove = [] if keeps_old else [Job(f"Remove {old}", core, owner, "remove")]
    return [add, migrate, remove]


def files_to_edit(codebase: Codebase, refactorings: Sequence[Refactoring]) -> Edits:
    """Uncertain uses are never edited, nor is a file that knows the name only by an alias."""
    edits = Edits()
    for refactoring in refactorings:
        target = refactoring.target
        edits.providers.append(target.path)
        if refactoring.to and (refactoring.kind == "move" or (refactoring.kind == "rename" and not target.symbol)):
            edits.providers.append(refactoring.to)
        if refactoring.kind == "remove" and refactoring.deprecate:
            continue
        for mention in _mentions(codebase, refactoring):
            if mention.kind in ("definition", "override", "export") or (_is_package(mention) and not target.parameter):
                edits.providers.append(mention.path)
            else:
                edits.users.append(mention.path)
            passed = [place.path for place in mention.through if place.path != mention.path]
            edits.providers += [] if target.parameter or refactoring.kind == "remove" else passed
    edits.providers = list(dict.fromkeys(edits.providers))
    edits.users = sorted(set(edits.users) - set(edits.providers))
    return edits


def summarise(refactorings: Sequence[Refactoring]) -> str:
    first, *rest = refactorings
    old, new = _names([first])
    verb = "Deprecate" if first.kind == "remove" and first.deprecate else first.kind.title()
    summary = (
        f"{verb} {old}" if first.kind == "remove" else f"{verb} {old} to {first.to if first.kind == 'move' else new}"
    )
    return summary + (f", and {len(rest)} more" if rest else "")


def _mentions(codebase: Codebase, refactoring: Refactoring) -> list[Mention]:
    target = refactoring.target
    family = codebase.overrides(target.path, target.symbol) if target.symbol and refactoring.kind == "rename" else []
    places = [(target.path, target.symbol), *((symbol.path, symbol.name) for symbol in family)]
    certain = [mention for place in places for mention in codebase.mentions(*place) if mention.certainty == "certain"]
    if target.parameter:
        return [mention for mention in certain if mention.kind == "definition" or _passes(mention, target.parameter)]
    if target.symbol is None:
        return certain
    name = last_part(target.symbol)
    spelling = {path for path in {mention.path for mention in certain} if is_written_in(codebase, name, [path])}
    return [mention for mention in certain if mention.path in spelling]


def _passes(mention: Mention, parameter: str) -> bool:
    return mention.call is not None and any(keyword.name == parameter for keyword in mention.call.keywords)


def _is_package(mention: Mention) -> bool:
    return mention.kind == "import" and mention.path.endswith("__init__.py")


def _is_public(codebase: Codebase, refactoring: Refactoring) -> bool:
    target = refactoring.target
    symbol = codebase.definition(target.path, target.symbol) if target.symbol else None
    return symbol.public if symbol else not PurePosixPath(target.path).name.startswith("_")


def _names(refactorings: Sequence[Refactoring]) -> tuple[str, str]:
    """How descriptions speak of what goes and of what comes."""
    if len(refactorings) > 1:
        return "the old names", "the new names"
    (refactoring,) = refactorings
    target, to = refactoring.target, refactoring.to or ""
    if target.parameter:
        return f"{target.symbol}({target.parameter})", f"{target.symbol}({to})"
    if refactoring.kind == "move":
        return f"{PurePosixPath(target.path).stem}.{target.symbol}", f"{PurePosixPath(to).stem}.{target.symbol}"
    return target.symbol or target.path, to
