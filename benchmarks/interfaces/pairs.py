"""Scores `check_change`, and griffe if it is installed, on generated pairs. The truth comes from calling the code.

usage: python benchmarks/interfaces/pairs.py [--count 2000] [--seed 1] [--verbose]
"""

import argparse
import importlib
import importlib.util
import inspect
import itertools
import os
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from generator import files, pair

from orchestrator.impact.check import check_change

PACKAGES_PER_CHECK = 50


def load(folder, package):
    sys.path.insert(0, str(folder))
    try:
        return importlib.import_module(package)
    finally:
        sys.path.pop(0)
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]


def ways_in(api):
    if not api.is_member:
        return [lambda module: getattr(module, api.name)]
    on_class = [lambda module: getattr(module.Holder, api.name)] * (api.form != "method")
    return [lambda module: getattr(module.Holder(), api.name), *on_class]


def calls(api):
    """Every count of positional arguments with every set of keywords. Each argument is a different value."""
    names = [parameter.name for parameter in api.parameters] + ["other"]
    for count, size in itertools.product(range(len(names) + 3), range(len(names) + 1)):
        for keywords in itertools.combinations(names, size):
            yield tuple(range(count)), {name: name for name in keywords}


def outcome(function, args, kwargs):
    """Which role each value reached; None if the call fails or gives a coroutine."""
    try:
        result = function(*args, **kwargs)
    except TypeError:
        return None
    if inspect.iscoroutine(result):
        return result.close()
    roles = result if isinstance(result, dict) else result.received
    return {value: role for role, value in roles.items() if value is not None}


def truth(before, after, old_module, new_module):
    """The kinds of break that would be right to report. None of them if every call that worked still does."""
    kinds, roles = set(), {parameter.role for parameter in after.parameters}
    for way_in in ways_in(before):
        try:
            old, new = way_in(old_module), way_in(new_module)
        except AttributeError:
            is_reachable = after.exists and after.exported and (after.inherits or not after.in_base)
            return {"RENAMED" if is_reachable else "REMOVED"}
        for args, kwargs in calls(before):
            if (was := outcome(old, args, kwargs)) is None:
                continue
            # A value whose role is gone may be swallowed, but may not turn up in another role.
            if outcome(new, args, kwargs) != {value: role for value, role in was.items() if role in roles}:
                kinds = {"SIGNATURE_CHANGE"}
    if before.form == "dataclass":
        names = {parameter.role: parameter.name for parameter in after.parameters}
        lost = [parameter for parameter in before.parameters if parameter.name not in names.values()]
        return {"RENAMED" if parameter.role in names else "REMOVED" for parameter in lost} or kinds
    return kinds


def griffe_finds_a_break(root, package):
    import griffe

    old, new = (griffe.load(package, search_paths=[root / side], resolve_aliases=True) for side in ("before", "after"))
    return any(True for _ in griffe.find_breaking_changes(old, new))


def judge(root, pairs):
    for package, apis in pairs.items():
        for side, api in zip(("before", "after"), apis, strict=True):
            (root / side / package).mkdir(parents=True)
            for name, text in files(api).items():
                (root / side / package / name).write_text(text)
    said = defaultdict(set)
    for change in check_change(root / "before", root / "after").breaking_changes:
        said[change.path.partition("/")[0]].add(str(change.type))
    for package, apis in pairs.items():
        right = truth(*apis, load(root / "before", package), load(root / "after", package))
        peer = griffe_finds_a_break(root, package) if importlib.util.find_spec("griffe") else None
        yield apis, right, said[package], peer


def score(name, verdicts):
    right = sum(real == found for real, found in verdicts)
    missed, false = verdicts.count((True, False)), verdicts.count((False, True))
    print(f"{name}: verdict right for {right / len(verdicts):.1%}, {missed} breaks missed, {false} false alarms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print the pairs that Volks gets wrong")
    arguments = parser.parse_args()
    rng, results = random.Random(arguments.seed), []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VOLKS_HOME"] = scratch
        for start in range(0, arguments.count, PACKAGES_PER_CHECK):
            numbers = range(start, min(start + PACKAGES_PER_CHECK, arguments.count))
            results += judge(Path(scratch, str(start)), {f"package{n}": pair(rng, n) for n in numbers})

    # After a rename that also changes parameters, no old call gets far enough to show the second break.
    wrong = [
        (apis, right, said)
        for apis, right, said, _ in results
        if said != right and not (right and said == right | {"SIGNATURE_CHANGE"})
    ]
    for apis, right, said in wrong if arguments.verbose else ():
        print(f"--- truth {right}, Volks {said}", *("".join(files(api).values()) for api in apis), sep="\n")
    print(f"{len(results)} pairs, of which {sum(bool(right) for _, right, _, _ in results)} break")
    score("Volks", [(bool(right), bool(said)) for _, right, said, _ in results])
    print(f"Volks: verdict and kind right for {1 - len(wrong) / len(results):.1%}")
    if results[0][3] is not None:
        score("griffe", [(bool(right), peer) for _, right, _, peer in results])


if __name__ == "__main__":
    main()
