"""Shares the places that need one edit among the workers."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil

from orchestrator.impact.models import FanOut, Place
from orchestrator.impact.planner.schedule import Job, Stages
from orchestrator.impact.wording import listed

# An agent that is given more files than this tends to miss some.
_FILES_PER_TASK = 12
_LINES_SHOWN = 20


def in_batches(paths: Iterable[str], workers: int, max_tasks: int) -> list[list[str]]:
    """One for each worker, or more if they would be large. Neighbours stay together."""
    files = sorted(set(paths))
    count = min(len(files), max_tasks, max(workers, ceil(len(files) / _FILES_PER_TASK)))
    return [files[len(files) * n // count : len(files) * (n + 1) // count] for n in range(count)]


def lines_by_file(places: Iterable[Place]) -> dict[str, str]:
    """In words: `line 4`, or `lines 4, 9`."""
    lines: dict[str, list[int]] = {}
    for place in places:
        lines.setdefault(place.path, []).append(place.line)
    return {
        path: f"line{'s' * (len(set(numbers)) > 1)} {listed(sorted(set(numbers)), _LINES_SHOWN)}"
        for path, numbers in lines.items()
    }


def fan_out_stages(fan_out: FanOut, description: str, tests: Sequence[str], workers: int, max_tasks: int) -> Stages:
    lines = lines_by_file(fan_out.places)
    jobs = [
        Job(description, files, "U:Qa" if set(files) <= set(tests) else "U:Cd", hints=_hints(fan_out, files, lines))
        for files in in_batches(lines, workers, max_tasks)
    ]
    return [jobs]


def _hints(fan_out: FanOut, files: Sequence[str], lines: Mapping[str, str]) -> list[str]:
    return [f"{path}, {lines[path]}: uses `{fan_out.name}`" for path in files] if fan_out.name else []
