"""The steps of a refactoring, in an order that keeps callers working: add, migrate, remove."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from orchestrator.impact.cycles import strongly_connected
from orchestrator.impact.file_kinds import belongs_to_tests
from orchestrator.impact.models import AgentType, Refactoring, Step
from orchestrator.impact.planner.schedule import Job, Stages, distribute, file_summary, group_by_cycle
from orchestrator.impact.targeting.lookup import is_written_in, last_part
from orchestrator.index import Codebase, Mention, Use
from orchestrator.index.languages import conventions_of, package_folder


@dataclass
class Edits:
    providers: list[str] = field(default_factory=list)
    """Files that define, override or re-export a name, or are created for it."""
    users: list[str] = field(default_factory=list)


def refactoring_stages(codebase: Codebase, refactorings: Sequence[Refactoring], max_tasks: int) -> Stages:
    edits = files_to_edit(codebase, refactorings)
    paths = [*edits.providers, *edits.users]
    groups = group_by_cycle(paths, strongly_connected(codebase, paths))
    core = [path for group in groups if set(group) & set(edits.providers) for path in group]
    others = [group for group in groups if group[0] not in core]
    keeps_old = all(refactoring.deprecate for refactoring in refactorings)
    only_removes = all(refactoring.kind == "remove" for refactoring in refactorings)
    summary = summarise(refactorings)
    # A function cannot have two signatures at once, so its callers change with it.
    is_one_step = any(refactoring.kind in ("signature", "replace") for refactoring in refactorings)
    is_one_step |= not only_removes and not can_keep_old_names(codebase, refactorings)
    if not others or is_one_step or max_tasks < (2 if keeps_old else 3):
        step: Step = "add" if keeps_old and not others else "remove" if only_removes else "migrate"
        return [[Job(summary, paths, "U:Cd", step)]]

    old, new = _names(refactorings)
    tests = {path for path in edits.users if belongs_to_tests(codebase, path)}
    other_steps = 1 if only_removes or keeps_old else 2
    shares = distribute(others, tests, max_tasks - other_steps)
    verb = f"Stop using {old}" if only_removes else f"Use {new}"
    migrate = [Job(f"{verb} in {file_summary(files)}", files, agent, "migrate") for files, agent in shares]
    is_interface = any(_is_public(codebase, each) for each in refactorings)
    owner: AgentType = "U:Ar" if is_interface and any(job.agent == "U:Cd" for job in migrate) else "U:Cd"
    add = [] if only_removes else [Job(f"Add {new} beside {old}", core, owner, "add")]
    remove = [] if keeps_old else [Job(f"Remove {old}", core, owner, "remove")]
    return [add, migrate, remove]


def can_keep_old_names(codebase: Codebase, refactorings: Sequence[Refactoring]) -> bool:
    return all(
        conventions_of(target.path).keeps_old_name(codebase.definition(target.path, target.symbol or ""))
        for target in (each.target for each in refactorings)
    )


def files_to_edit(codebase: Codebase, refactorings: Sequence[Refactoring]) -> Edits:
    """Uncertain uses are never edited, nor is a file that knows the name only by an alias."""
    providers: list[str] = []
    users: set[str] = set()
    for refactoring in refactorings:
        target = refactoring.target
        if refactoring.kind == "remove" and refactoring.deprecate:
            edits = Edits([target.path])
        elif target.symbol is None:
            edits = _module_edits(codebase, refactoring)
        else:
            edits = _definition_edits(codebase, refactoring, target.symbol)
        providers += edits.providers
        users.update(edits.users)
    return Edits(list(dict.fromkeys(providers)), sorted(users - set(providers)))


def summarise(refactorings: Sequence[Refactoring]) -> str:
    first, *rest = refactorings
    old, new = _names([first])
    verb = "Deprecate" if first.kind == "remove" and first.deprecate else first.kind.title()
    summary = {
        "remove": f"{verb} {old}",
        "move": f"Move {old} to {first.to}",
        "rename": f"Rename {old} to {new}",
        "replace": f"Use {last_part(new)} instead of {old}",
        "signature": f"Change the parameters of {first.target.symbol}",
    }[first.kind]
    return summary + (f", and {len(rest)} more" if rest else "")


def _module_edits(codebase: Codebase, refactoring: Refactoring) -> Edits:
    path, to = refactoring.target.path, refactoring.to
    providers = [path]
    if refactoring.kind == "rename" and to:
        old, new = package_folder(path) or path, package_folder(to) or to
        providers = [other for other in codebase.files if other.startswith(old)]
        providers += [new + other.removeprefix(old) for other in providers]
    return Edits(providers, [mention.path for mention in codebase.mentions(path) if mention.certainty == "certain"])


def _definition_edits(codebase: Codebase, refactoring: Refactoring, name: str) -> Edits:
    target = refactoring.target
    relatives = codebase.overrides(target.path, name) if refactoring.kind in ("rename", "signature") else []
    family = [(target.path, name), *((symbol.path, symbol.name) for symbol in relatives)]
    providers = [path for path, _ in family]
    if refactoring.kind == "move" and refactoring.to:
        providers.append(refactoring.to)
    if target.parameter and refactoring.kind == "rename":
        calls = (mention for member in family for mention in codebase.mentions(*member))
        return Edits(providers, [call.path for call in calls if _passes(call, target.parameter)])
    uses = [use for member in family for use in codebase.uses(*member) if use.certainty == "certain"]
    users = sorted(path for path in {use.path for use in uses} if is_written_in(codebase, last_part(name), [path]))
    if refactoring.kind != "remove" and "." not in name:
        providers += sorted(_reexporters(codebase, uses).intersection(users))
    return Edits(providers, users)


def _reexporters(codebase: Codebase, uses: Sequence[Use]) -> set[str]:
    """Files that offer the name to others: by listing it, by being a package, or because it is imported from them."""
    imported_at = {(use.path, use.line) for use in uses if use.kind == "import"}
    importers = {path for path, _ in imported_at}
    found = {edge.target for edge in codebase.imports(*importers) if (edge.path, edge.line) in imported_at}
    found.update(path for path in importers if package_folder(path) is not None)
    return found | {use.path for use in uses if use.kind == "export"}


def _passes(mention: Mention, parameter: str) -> bool:
    keywords = mention.call.keywords if mention.call and mention.certainty == "certain" else ()
    return any(keyword.name == parameter for keyword in keywords)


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
    return target.symbol or package_folder(target.path) or target.path, package_folder(to) or to
