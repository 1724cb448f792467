"""What type parameters stand for in a call."""

from collections.abc import Mapping

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, function, inferred, outside
from orchestrator.languages.rust.names import library, steps
from orchestrator.languages.rust.names.associated import AssociatedTypes
from orchestrator.languages.rust.names.library import kind_of


class Inference:
    def __init__(self, associated: AssociatedTypes) -> None:
        self.associated, self.evaluator = associated, associated.evaluator

    def signature(self, callee: Meaning, arguments: list[Meaning]) -> Meaning:
        """The types of its result and its parameters in one call."""
        entry = callee.entry
        if entry.kind in ("function", "method") or {steps.VARIANT, steps.CONSTRUCTOR} & {*entry.modifiers}:
            parameters = entry.parameters[1:] if steps.IN_IMPL in entry.modifiers else entry.parameters
            types = [self.evaluator.type_at(callee.location.path, chain) for chain in (entry.gives, *parameters)]
            given, variables = callee.type_arguments, entry.variables
        else:
            value = self.evaluator.type_of(callee)
            if value.state == "definition" and value.entry.kind == "class":
                return function(value)  # A constructor that was passed on as a function.
            if value.identity != callee.identity and value.entry.kind in ("function", "method"):
                return self.signature(value, arguments)
            known = (it for each in self.associated.receivers(value) for it in self.evaluator.lineage(each))
            found = next((each for each in known if kind_of(each) == chains.FUNCTION), None)
            types = [*(found or library.free_function(kind_of(value)) or function()).arguments]
            given, variables = {}, (library.R.name, library.T.name)
        bindings = dict.fromkeys(variables, UNKNOWN)
        # From the end, since a method that is called by its path has its receiver as one more argument.
        for parameter, argument in zip(reversed(types[1:]), reversed(arguments), strict=False):
            bindings |= self.inferred(parameter, argument)
        bindings = {name: bindings[name] for name in variables}
        bindings |= {name: it for name, it in given.items() if it.state != "unknown" or name not in bindings}
        padding = [UNKNOWN] * (len(arguments) - len(types) + 1)
        result = self.substituted(types[0], bindings) if types else UNKNOWN
        expected = [self.substituted(_callable_bound(each), bindings) for each in types[1:]]
        return outside(chains.FUNCTION, self.evaluator.type_of(result), *padding, *expected)

    def inferred(self, declared: Meaning, actual: Meaning) -> dict[str, Meaning]:
        """Also through bounds: from what a closure gives, and what an iterator yields."""
        if actual.state == "unknown":
            return {}
        if kind_of(declared) == chains.FUNCTION:
            return self.inferred(declared.argument(0), self.evaluator.result(actual, []))
        found = inferred(declared, actual)
        for bound in declared.arguments if declared.state == "variable" else ():
            if kind_of(bound) == chains.FUNCTION:
                found = self.inferred(bound, actual) | found
            for each in bound.arguments:
                if each.name == f"{steps.BINDING}Item":
                    found = inferred(each.argument(0), self.associated.element(actual)) | found
        return found

    def substituted(self, meaning: Meaning, bindings: Mapping[str, Meaning]) -> Meaning:
        """It also enters bounds, and follows `T::Item` to the type that `T` stands for."""
        if meaning.state == "variable":
            name, *associated = meaning.name.split(steps.PROJECTION)
            if found := bindings.get(name):
                for each in associated:
                    found = self.associated.type(found, each)
                return found
        if not meaning.arguments or not bindings:
            return meaning
        return meaning._replace(arguments=tuple(self.substituted(each, bindings) for each in meaning.arguments))


def _callable_bound(parameter: Meaning) -> Meaning:
    bounds = parameter.arguments if parameter.state == "variable" else ()
    return next((bound for bound in bounds if kind_of(bound) == chains.FUNCTION), parameter)
