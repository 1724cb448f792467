"""The plan for a new project: a skeleton, a module and its tests for each story, then the entry point."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from orchestrator.impact.context import Context, Item
from orchestrator.impact.file_kinds import is_unread_code
from orchestrator.impact.planner.layout import slug
from orchestrator.impact.planner.schedule import Job, Stages, file_summary
from orchestrator.impact.wording import headline
from orchestrator.index import Codebase
from orchestrator.index.conventions import Conventions, Layout
from orchestrator.index.languages import all_conventions


def is_empty(codebase: Codebase) -> bool:
    """Has nothing but what a hosting site puts in a new repository."""
    return all(
        not file.language
        and not is_unread_code(file)
        and PurePosixPath(file.path).name.lower().startswith((".", "readme", "license", "licence", "volks.toml"))
        for file in codebase.files.values()
    )


def project_stages(intent: str, context: Context) -> Stages:
    conventions, layout = _layout(context.technology.get("language") or intent)
    called = re.search(r"(?i)\b(?:called|named) [`'\"“]?([a-z][\w-]*)", intent, re.ASCII)
    package = called[1].lower().replace("-", "_") if called else slug(headline(intent), "_", 2, "app")
    package = conventions.free_module_name(package)
    stories = context.user_stories or [Item(id="US-001", description=headline(intent))]
    runs = not re.search(r"(?i)librar|package|sdk", context.project_type or headline(intent))
    modules = _modules(conventions, stories, limit=max(1, (context.max_tasks - 1 - runs) // 2))

    def path(pattern: str, name: str = "") -> str:
        return pattern.format(package=package, name=name, Name=name.title().replace("_", ""))

    skeleton = [*map(path, layout.skeleton), "README.md"]
    coding, testing = [], []
    for name, own in modules.items():
        served = [item.id for item in context.requirements if _story_number(item) in map(_story_number, own)]
        module, words = path(layout.module, name), name.replace("_", " ")
        coding.append(Job(f"Implement {words} in {file_summary([module])}", [module], "U:Cd", requirements=served))
        testing.append(Job(f"Test {words}", [path(layout.test, name)], "U:Qa", requirements=served, needs=[module]))
    entry = [Job(f"Add the entry point of {package}", [path(layout.entry_point)], "U:Cd")] if runs else []
    return [[Job(f"Lay out the {package} project", skeleton, "U:Ar")], coding, entry + testing]


def _layout(language: str) -> tuple[Conventions, Layout]:
    """The first language's, unless another is named. "go" as a verb is not one."""
    layouts = {word: (each, layout) for each in all_conventions() for word, layout in each.layouts.items()}
    words = re.findall(r"\w+", re.sub(r"(?<!\bin )(?<!^)\bgo\b", "", language.lower()))
    return next((layouts[word] for word in words if word in layouts), next(iter(layouts.values())))


def _modules(conventions: Conventions, stories: Sequence[Item], limit: int) -> dict[str, list[Item]]:
    modules: dict[str, list[Item]] = {}
    for story in stories:
        name = conventions.free_module_name(slug(story.description, "_", 2, "core")) if len(stories) > 1 else "core"
        if name in ("main", "index", "lib"):
            name = "core"
        if name not in modules and len(modules) == limit:
            name = min(modules, key=lambda other: len(modules[other]))
        modules.setdefault(name, []).append(story)
    return modules


def _story_number(item: Item) -> int | None:
    """1 for both `US-001` and `REQ-019-US1-004`."""
    found = re.search(r"US-?(\d{1,6})", item.id)
    return int(found[1]) if found else None
