"""The types of calls, and of the parameters of lambdas."""

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.library import VARIADIC
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, outside, substituted
from orchestrator.languages.java.names import steps
from orchestrator.languages.java.names.jdk import BOXES
from orchestrator.languages.java.names.overloads import Overloads, spread


class Inference:
    """`path` is the file of the call, and `arguments` are chains in it."""

    def __init__(self, overloads: Overloads) -> None:
        self.overloads, self.evaluator = overloads, overloads.evaluator

    def result(self, path: str, method: Meaning, arguments: tuple[Chain, ...]) -> Meaning:
        if method.entry.kind == "method":
            return self._with_arguments(path, method, method.entry.gives, arguments)
        # A library's method can give one of the repository's types only if it was told of one.
        given = (self.evaluator.type_at(path, each) for each in arguments)
        return outside() if _is_foreign(method) and all(map(_is_foreign, given)) else UNKNOWN

    def parameter(self, path: str, method: Meaning, position: int, expected: Chain, *arguments: Chain) -> Meaning:
        written = method.entry.parameters
        if VARIADIC in method.entry.modifiers and written and position >= len(written) - 1:
            return self._with_arguments(path, method, written[-1], arguments, expected).argument(0)
        if position >= len(written):
            return UNKNOWN
        return self._with_arguments(path, method, written[position], arguments, expected)

    def as_ancestor(self, heir: Meaning, ancestor: Meaning) -> Meaning:
        """With the type arguments that the heir gives it."""
        return next((it for it in self.evaluator.lineage(heir) if it.identity == ancestor.identity), UNKNOWN)

    def _with_arguments(
        self, path: str, method: Meaning, written: Chain, arguments: tuple[Chain, ...], expected: Chain = chains.UNKNOWN
    ) -> Meaning:
        """A type in the method's signature, with what its type parameters stand for in this call."""
        home, known = method.location.path, method.type_arguments
        declared = self.evaluator.type_at(home, written)
        if not method.entry.variables:
            return substituted(declared, known)
        found: dict[str, list[Meaning]] = {name: [] for name in method.entry.variables}
        parameters = [self.evaluator.type_at(home, each) for each in method.entry.parameters]
        types = [self.evaluator.type_at(path, each) for each in arguments]
        if VARIADIC in method.entry.modifiers and parameters and types and types[-1].name != steps.ARRAY:
            parameters = spread(parameters, len(types))

        def bindings() -> dict[str, Meaning]:
            return {name: common(candidates) for name, candidates in found.items()} | known

        for parameter, chain, actual in zip(parameters, arguments, types, strict=False):
            if chain[0][0] == steps.LAMBDA or actual.name == steps.METHOD_REFERENCE:
                function = self.overloads.functional_method(parameter)
                inputs = [substituted(each, bindings()) for each in self.overloads.parameters(function)]
                gives = self._lambda_result(path, chain, inputs) if actual == UNKNOWN else actual.argument(0)
                self._infer(self.evaluator.written_in(function, function.entry.gives), gives, found)
            elif actual.name != steps.LAMBDA:
                self._infer(parameter, actual, found)
        if expected != chains.UNKNOWN:
            open_ones = {name: candidates for name, candidates in found.items() if not candidates}
            gives = self.evaluator.type_at(home, method.entry.gives)
            self._infer(gives, self.evaluator.type_at(path, expected), open_ones)
        return substituted(declared, bindings())

    def _lambda_result(self, path: str, chain: Chain, inputs: list[Meaning]) -> Meaning:
        _, position, (body,) = chain[0]
        if not position:
            return self.evaluator.type_at(path, body)
        meaning = inputs[int(position)] if int(position) < len(inputs) else UNKNOWN
        for step in body:
            meaning = self.evaluator.step(path, meaning, step)
        return self.evaluator.type_of(meaning)

    def _infer(self, declared: Meaning, actual: Meaning, found: dict[str, list[Meaning]]) -> None:
        if declared.state == "variable":
            found.get(declared.name, []).append(outside(BOXES[actual.name]) if actual.name in BOXES else actual)
        elif declared.arguments:
            for one, other in zip(declared.arguments, self.as_ancestor(actual, declared).arguments, strict=False):
                self._infer(one, other, found)


def common(types: list[Meaning]) -> Meaning:
    """Known only if all that are not null are the same."""
    distinct = {each for each in types if each.name != steps.NULL}
    return distinct.pop() if len(distinct) == 1 else UNKNOWN


def _is_foreign(meaning: Meaning) -> bool:
    return meaning.state == "outside" and all(map(_is_foreign, meaning.arguments))
