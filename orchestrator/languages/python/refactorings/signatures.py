"""Adds, removes and reorders parameters, or makes them keyword-only, and updates every call."""

import ast
from itertools import pairwise
from typing import NamedTuple

from orchestrator.errors import ChangeError
from orchestrator.impact.models import ParameterChange
from orchestrator.index import Symbol
from orchestrator.languages.python.conventions import CONVENTIONS
from orchestrator.languages.python.refactorings.callers import CallSite, uses_of
from orchestrator.languages.python.refactorings.definitions import functions_of
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.imports import prune_imports
from orchestrator.languages.python.refactorings.lists import ItemList
from orchestrator.languages.python.refactorings.parameters import is_wrapped, sharing_parameters
from orchestrator.languages.python.refactorings.syntax_tree import Function

_ADDITIONS = ("add_required", "add_optional")
_EFFECTS = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)


class _Slot(NamedTuple):
    """One item between the parentheses of a definition: a parameter, or a bare `*` or `/`."""

    name: str
    """With its stars."""
    text: str
    has_default: bool = False


class _Slots(NamedTuple):
    before: list[_Slot]
    after: list[_Slot]


class SignatureEdit:
    def __init__(self, draft: PythonFileDraft, symbol: Symbol, parameter: str | None, change: ParameterChange) -> None:
        self._draft, self._symbol, self._name, self._change = draft, symbol, parameter or "", change
        self._forwarders: list[Symbol] = []
        """The overrides that get a new parameter through their `*args` and `**kwargs`."""
        self._with_effects: list[tuple[str, int]] = []

    def apply(self) -> None:
        draft, symbol = self._draft, self._symbol
        family = self._family()
        slots = {symbol: self._rewrite_definitions(symbol)}
        for member in family[1:]:
            own = self._rewrite_definitions(member)
            slots[member] = slots[symbol] if self._only_forwards(own.before) else own
        draft.providers.update(member.path for member in family)
        if self._change.kind == "add_optional" and not self._change.value:
            return
        left = [(each.path, each.start_line) for each in family if is_wrapped(each)]
        for use in uses_of(draft, family):
            if not (use.call and self._rewrite_call(use, use.call, [slots[each] for each in use.meant or family])):
                left.append(use.place)
        draft.report_left(f"These may call {symbol.name} in the old way, and were left", left)
        what = (
            "These calls have an argument that may have an effect, and it is now dropped or evaluated in another order"
        )
        draft.report("UNCERTAIN_USE", what, self._with_effects)

    def _family(self) -> list[Symbol]:
        """An override may offer an option that what it overrides does not."""
        symbol = self._symbol
        family = sharing_parameters(self._draft, symbol)
        if self._change.kind != "add_optional" or self._change.value or not symbol.parent:
            return family
        heirs = self._draft.codebase.subclasses(symbol.path, symbol.parent)
        classes = {(symbol.path, symbol.parent), *((each.path, each.name) for each in heirs)}
        return [each for each in family if (each.path.removesuffix("i"), each.parent) in classes or each is symbol]

    def _rewrite_definitions(self, member: Symbol) -> _Slots:
        """Overloads too. Returns the slots of the implementation, before and after."""
        file = self._draft.file(member.path)
        functions = functions_of(file, member)
        if not functions:
            raise ChangeError(f"{member.name} is no plain function, so its parameters cannot be changed")
        receivers = int(CONVENTIONS.has_receiver(member))
        for function in functions:
            items = ItemList(file, function)
            before = [*map(_slot, items.items())]
            if member is not self._symbol and self._takes_it_already(function):
                self._forwarders.append(member)
                after = before
                continue
            after = _without_idle_marks(before[:receivers] + self._changed(file, function, before[receivers:]))
            _require_valid(member, after)
            items.rewrite([slot.text for slot in after])
            self._prune_for_removed(file, function)
        return _Slots(before, after)

    def _changed(self, file: PythonFile, function: Function, slots: list[_Slot]) -> list[_Slot]:
        change, name = self._change, self._name
        if change.kind in _ADDITIONS:
            if any(each.name == name and file.span(function).holds(each.offset) for each in file.variables.all):
                raise ChangeError(f"The name {name} is already in use in {self._symbol.name}")
            return _added(slots, name, change)
        wanted = change.order or ([name] if name else [])
        if missing := [each for each in wanted if each not in (slot.name for slot in slots)]:
            if any(slot.name.startswith("*") and slot.name != "*" for slot in slots):
                return slots  # An override that takes whatever it is given.
            if missing == wanted and len(_by_position(slots)) <= self._first_position(wanted):
                return slots  # Only a subclass has the parameter, so it is not here under another name.
            raise ChangeError(f"{function.name} at {file.path}:{function.lineno} has no parameter {missing[0]}")
        if change.kind == "remove_parameter":
            return [slot for slot in slots if slot.name != name]
        if change.kind == "reorder":
            moved = iter([slot for each in change.order for slot in slots if slot.name == each])
            return [next(moved) if slot.name in change.order else slot for slot in slots]
        return _keyword_only(slots, wanted or _by_position(slots))

    def _takes_it_already(self, override: Function) -> bool:
        """Naming a new parameter beside `*args` and `**kwargs` would keep it from being passed on."""
        return self._change.kind in _ADDITIONS and bool(override.args.vararg and override.args.kwarg)

    def _only_forwards(self, slots: list[_Slot]) -> bool:
        """An override that takes `*args` in place of the parameter is called as the target is."""
        names = self._change.order or [self._name]
        return _takes_any_number(slots) and not set(names) <= {slot.name for slot in slots}

    def _first_position(self, names: list[str]) -> int:
        has_receiver = CONVENTIONS.has_receiver(self._symbol)
        return next((at for at, each in enumerate(self._symbol.parameters[has_receiver:]) if each.name in names), -1)

    def _prune_for_removed(self, file: PythonFile, node: Function | ast.Call) -> None:
        """An annotation, default or argument that is gone may have been the last use of an import."""
        if self._change.kind == "remove_parameter":
            inside = (each for each in file.variables.all if file.span(node).holds(each.offset))
            prune_imports(self._draft, file, [each for each in inside if each.is_global and not each.binds])

    def _rewrite_call(self, use: CallSite, call: ast.Call, callees: list[_Slots]) -> bool:
        """False if it may still be wrong: it unpacks its arguments, or its possible callees need different edits."""
        if any(isinstance(argument, ast.Starred) for argument in call.args) or any(map(use.is_in, self._forwarders)):
            return False
        items = ItemList(use.file, call)
        fitting = [each for each in callees if _has_room(each.before, len(call.args) + use.is_bound)] or callees
        first, *others = (self._arguments(use, call, items.items(), each) for each in fitting)
        if any(other != first for other in others):
            return False
        items.rewrite(first)
        if not self._keeps_effects(use, call, fitting[0]):
            self._with_effects.append(use.place)
        self._prune_for_removed(use.file, call)
        return self._change.kind != "remove_parameter" or all(keyword.arg for keyword in call.keywords)

    def _keeps_effects(self, use: CallSite, call: ast.Call, callee: _Slots) -> bool:
        """Whether the arguments that call something are all still evaluated, and in the same order."""
        arguments = {f"<{number}>": node for number, node in enumerate([*call.args, *call.keywords])}
        before = [mark for mark, node in arguments.items() if any(isinstance(it, _EFFECTS) for it in ast.walk(node))]
        after = (text.rpartition("=")[2] for text in self._arguments(use, call, list(arguments), callee))
        return [mark for mark in after if mark in before] == before

    def _arguments(self, use: CallSite, call: ast.Call, texts: list[str], callee: _Slots) -> list[str]:
        kind, name = self._change.kind, self._name
        old, new = _by_position(callee.before)[use.is_bound :], _by_position(callee.after)[use.is_bound :]
        given = dict(zip(old, texts[: len(call.args)], strict=False))
        extra, keywords = texts[len(given) : len(call.args)], texts[len(call.args) :]
        if kind in _ADDITIONS:
            given[name] = self._value_at(use)
        elif kind == "remove_parameter":
            given.pop(name, None)
            keywords = [text for text, keyword in zip(keywords, call.keywords, strict=True) if keyword.arg != name]
        positional = []
        for each in new:
            if each not in given:
                break
            positional.append(given.pop(each))
        if unnameable := [each for each in _positional_only(callee.after) if each in given]:
            place = use.file.place(use.offset)
            raise ChangeError(f"The call at {place} would have to name {unnameable[0]}, which is positional-only")
        return [*positional, *extra, *(f"{each}={text}" for each, text in given.items()), *keywords]

    def _value_at(self, use: CallSite) -> str:
        """An override that calls what it overrides passes on what it was given."""
        is_inside = any(map(use.is_in, sharing_parameters(self._draft, self._symbol)))
        return self._name if is_inside else self._change.value or ""


def _slot(text: str) -> _Slot:
    if text in ("*", "/"):
        return _Slot(text, text)
    arguments = next(each for each in ast.walk(ast.parse(f"def f({text}\n): ...")) if isinstance(each, ast.arguments))
    stars = "*" if arguments.vararg else "**" if arguments.kwarg else ""
    parameter = arguments.vararg or arguments.kwarg or arguments.args[0]
    return _Slot(stars + parameter.arg, text, bool(arguments.defaults))


def _star_index(slots: list[_Slot]) -> int:
    return next((index for index, slot in enumerate(slots) if slot.name.startswith("*")), len(slots))


def _by_position(slots: list[_Slot]) -> list[str]:
    return [slot.name for slot in slots[: _star_index(slots)] if slot.name != "/"]


def _positional_only(slots: list[_Slot]) -> list[str]:
    names = [slot.name for slot in slots]
    return names[: names.index("/")] if "/" in names else []


def _takes_any_number(slots: list[_Slot]) -> bool:
    return any(slot.name.startswith("*") and slot.name[1:].isidentifier() for slot in slots)


def _has_room(slots: list[_Slot], arguments: int) -> bool:
    return arguments <= len(_by_position(slots)) or _takes_any_number(slots)


def _added(slots: list[_Slot], name: str, change: ParameterChange) -> list[_Slot]:
    text = f"{name}: {change.annotation}" if change.annotation else name
    if change.default:
        text += f" = {change.default}" if change.annotation else f"={change.default}"
    new, star = _Slot(name, text, bool(change.default)), _star_index(slots)
    if change.keyword_only or _takes_any_number(slots):
        return _after_the_star(slots, [new])
    at = star if change.default else next((i for i, slot in enumerate(slots[:star]) if slot.has_default), star)
    return [*slots[:at], new, *slots[at:]]


def _keyword_only(slots: list[_Slot], names: list[str]) -> list[_Slot]:
    moved = [slot for slot in slots[: _star_index(slots)] if slot.name in names]
    return _after_the_star([slot for slot in slots if slot not in moved], moved)


def _after_the_star(slots: list[_Slot], new: list[_Slot]) -> list[_Slot]:
    star = _star_index(slots)
    if star == len(slots) or slots[star].name.startswith("**"):
        return [*slots[:star], _Slot("*", "*"), *new, *slots[star:]]
    return [*slots[: star + 1], *new, *slots[star + 1 :]]


def _without_idle_marks(slots: list[_Slot]) -> list[_Slot]:
    """A `/` needs a parameter before it, and a `*` one after it."""
    following = [*(slot.name for slot in slots[1:]), "**"]
    kept = [
        slot for slot, later in zip(slots, following, strict=False) if slot.name != "*" or not later.startswith("**")
    ]
    return kept[1:] if kept and kept[0].name == "/" else kept


def _require_valid(member: Symbol, slots: list[_Slot]) -> None:
    positional = [slot for slot in slots[: _star_index(slots)] if slot.name != "/"]
    for earlier, later in pairwise(positional):
        if earlier.has_default and not later.has_default:
            raise ChangeError(f"In {member.name}, {later.name} has no default, so it cannot follow {earlier.name}")
