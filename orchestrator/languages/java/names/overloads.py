"""Which of the methods of one name a call can mean."""

from collections.abc import Sequence
from typing import NamedTuple

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.library import VARIADIC
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, one_of, outside
from orchestrator.languages.java.names import steps
from orchestrator.languages.java.names.jdk import BOXES, NUMBERS, UNBOXED

_FINAL = frozenset({*BOXES, *UNBOXED, "String", "Class", steps.ARRAY})
_PLAIN, _BOXING, _VARIADIC = range(3)
"""The compiler tries these ways of passing arguments in turn."""


class Match(NamedTuple):
    method: Meaning
    parameters: list[Meaning]
    """One for each argument."""
    phase: int = _PLAIN
    is_sure: bool = False


class Overloads:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def parameters(self, method: Meaning) -> list[Meaning]:
        return [self.evaluator.written_in(method, each) for each in method.entry.parameters]

    def matches(self, methods: Sequence[Meaning], arguments: list[Meaning] | None) -> list[Match]:
        """Those that the compiler may choose. Overriding methods must come first. None stands for any arguments."""
        if arguments is None:
            found = [Match(method, self.parameters(method)) for method in methods]
        else:
            found = [match for method in methods if (match := self._match(method, arguments))]
        exact = [it for it in found if it.is_sure and it.phase == _PLAIN and _are_same(it.parameters, arguments or [])]
        if exact:
            return exact[:1]
        kept: list[Match] = []
        for match in found:
            if not any(self.is_same_signature(other.method, match.method) for other in kept):
                kept.append(match)
        return [it for it in kept if not any(self._beats(other, it) for other in kept)] or kept

    def is_same_signature(self, method: Meaning, other: Meaning) -> bool:
        if len(method.entry.parameters) != len(other.entry.parameters) or method.location == other.location:
            return False
        return all(map(_is_same_erasure, self.parameters(method), self.parameters(other)))

    def functional_method(self, interface: Meaning) -> Meaning:
        abstract = [
            method
            for ancestor in self.evaluator.lineage(interface)
            for method in self.evaluator.members(ancestor, chains.METHOD)
            if "abstract" in method.entry.modifiers and method.short_name not in ("equals", "hashCode", "toString")
        ]
        is_single = len({each.short_name for each in abstract}) == 1 or interface.state == "outside"
        return abstract[0] if abstract and is_single else UNKNOWN

    def fits(self, argument: Meaning, parameter: Meaning) -> bool | None:
        """None where that is not known."""
        parameter = _erasure(parameter)
        if parameter.state != "definition" and not (parameter.state == "outside" and parameter.name):
            return None
        if argument.name in (steps.LAMBDA, steps.METHOD_REFERENCE):
            return self._implements(argument, parameter)
        if parameter.name == "Object" or argument.name == steps.NULL:
            return parameter.name not in BOXES
        if argument.state not in ("definition", "outside", "variable") or argument == outside():
            return None
        if parameter.name in BOXES:
            return _widens(UNBOXED.get(argument.name, argument.name), parameter.name)
        if argument.name == parameter.name == steps.ARRAY:
            one, other = argument.argument(0), parameter.argument(0)
            return one.name == other.name if one.name in BOXES or other.name in BOXES else self.fits(one, other)
        lineage = self.evaluator.lineage(outside(BOXES[argument.name]) if argument.name in BOXES else argument)
        if any(ancestor.identity == parameter.identity for ancestor in lineage):
            return True
        if any(ancestor.state not in ("definition", "outside") for ancestor in lineage):
            return None
        libraries = [it for it in lineage if it.state == "outside" and it.name not in ("Object", "String", steps.ARRAY)]
        return None if libraries and parameter.state == "outside" and parameter.name not in _FINAL else False

    def _implements(self, function: Meaning, parameter: Meaning) -> bool | None:
        is_class = parameter.state == "definition" and "interface" not in parameter.entry.modifiers
        if is_class or parameter.name in _FINAL or parameter.name == "Object":
            return False
        method = self.functional_method(parameter)
        if function.name == steps.LAMBDA and method != UNKNOWN:
            return None if len(method.entry.parameters) == len(function.arguments) else False
        return None

    def _match(self, method: Meaning, arguments: list[Meaning]) -> Match | None:
        count, is_variadic = len(method.entry.parameters), VARIADIC in method.entry.modifiers
        if len(arguments) != count and not (is_variadic and len(arguments) >= count - 1):
            return None
        parameters = self.parameters(method)
        ways = [(parameters, _PLAIN)] if len(arguments) == count else []
        if is_variadic:
            ways.append((spread(parameters, len(arguments)), _VARIADIC))
        for types, phase in ways:
            fits = [*map(self.fits, arguments, types)]
            if False not in fits:
                pairs = zip(arguments, types, strict=True)
                boxes = any((one.name in BOXES) != (other.name in BOXES) for one, other in pairs if _is_known(one))
                return Match(method, types, max(phase, _BOXING if boxes else _PLAIN), None not in fits)
        return None

    def _beats(self, match: Match, other: Match) -> bool:
        if not match.is_sure or match is other or match.phase > other.phase:
            return False
        return match.phase < other.phase or all(map(self.fits, map(_erasure, match.parameters), other.parameters))


def spread(parameters: list[Meaning], count: int) -> list[Meaning]:
    """The type for each of so many arguments, where the last parameter takes any number."""
    return parameters[:-1] + [parameters[-1].argument(0)] * (count - len(parameters) + 1)


def merged(methods: Sequence[Meaning]) -> Meaning:
    """Of overloads that cannot be told apart, only the parameters that they agree on are known."""
    alike = {each.identity: [it.entry.parameters for it in methods if it.identity == each.identity] for each in methods}
    return one_of(
        each._replace(entry=each.entry._replace(parameters=_agreed(alike[each.identity]))) for each in methods
    )


def _agreed(lists: list[tuple[chains.Chain, ...]]) -> tuple[chains.Chain, ...]:
    return tuple(types[0] if len(set(types)) == 1 else chains.UNKNOWN for types in zip(*lists, strict=False))


def _are_same(parameters: list[Meaning], arguments: list[Meaning]) -> bool:
    return [each.identity for each in parameters] == [each.identity for each in arguments]


def _is_known(argument: Meaning) -> bool:
    return argument.state != "unknown" and argument != outside()


def _widens(one: str, other: str) -> bool:
    is_wider = one in NUMBERS and other in NUMBERS and other != "char" and NUMBERS.index(one) < NUMBERS.index(other)
    return one == other or is_wider


def _erasure(written: Meaning) -> Meaning:
    if written.state != "variable":
        return written
    return _erasure(written.arguments[0]) if written.arguments else outside("Object")


def _is_same_erasure(one: Meaning, other: Meaning) -> bool:
    """What is not known may be the same."""
    one, other = _erasure(one), _erasure(other)
    if one.name == other.name == steps.ARRAY:
        return _is_same_erasure(one.argument(0), other.argument(0))
    return one.short_name == other.short_name or not one.short_name or not other.short_name
