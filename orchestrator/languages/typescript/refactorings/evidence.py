"""Whether a use of a member's name, on a value of unknown type, can be anything but that member."""

from orchestrator.changes.refactorings.renaming import Occurrence, Rename
from orchestrator.index.languages import part_of
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.languages.typescript.names import built_ins


def has_namesakes(evaluator: Evaluator, rename: Rename, found: list[Occurrence]) -> bool:
    old = rename.old
    # Data from outside the repository has such keys as `total`, and no type that says so.
    is_plain_word = old.isalpha() and old.islower() and rename.family[0].kind != "method"
    if is_plain_word or old in built_ins.MEMBERS or part_of("typescript", "language").is_duck_typed(old):
        return True
    others = [each for each in found if not rename.covers(each.meaning) and not chains.is_bare(each.token.chain)]
    return any(each.meaning.state != "unknown" or _comes_from_library(evaluator, each) for each in others)


def _comes_from_library(evaluator: Evaluator, occurrence: Occurrence) -> bool:
    """Whether a value on the way to the name is a package's or a global's, or extends one."""
    path, chain = occurrence.path, occurrence.token.chain
    types = (each for end in range(1, len(chain)) for each in evaluator.lineage(evaluator.type_at(path, chain[:end])))
    return any(each.state == "outside" and not each.arguments for each in types)
