"""What is known of the language's own types."""

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, function, outside
from orchestrator.languages.typescript.names.steps import ARRAY

SAME_MEMBERS = frozenset({"Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit"})
"""The members of these are members of their first argument."""
PROMISES = frozenset({"Promise", "PromiseLike"})
ARRAYS = frozenset({ARRAY, "ReadonlyArray"})
ITERABLES = ARRAYS | {"Set", "ReadonlySet", "Iterable", "IterableIterator"}
MAPS = frozenset({"Map", "ReadonlyMap", "WeakMap"})

_MEMBERS = """
    abort add addEventListener addListener all append appendChild apply assign at bind body call catch charAt charCodeAt
    children clear clearTimeout clone close code concat connect constructor contains create data debug defineProperty
    delete destroy disconnect dispatchEvent done emit end endsWith entries error every exec fill filter finally find
    findIndex findLast flat flatMap focus forEach format from get getAttribute getItem getTime has hasOwnProperty
    headers id includes indexOf info isArray join json key keys lastIndexOf length log map match matchAll max message
    method min name next now observe of off on once open padEnd padStart parse path pipe pop postMessage preventDefault
    prototype push querySelector querySelectorAll race read reduce reject remove removeEventListener removeItem
    removeListener repeat replace replaceAll reset resolve return reverse search send set setAttribute setItem
    setTimeout shift signal size slice some sort source splice split stack start startsWith status stop stringify
    substring target test text then throw toFixed toISOString toJSON toLowerCase toString toUpperCase trim type unshift
    url value valueOf values warn write
"""
MEMBERS = frozenset(_MEMBERS.split())
"""The common names of members in the language, browsers and Node."""

_VISITING = frozenset({"forEach", "map", "flatMap", "filter", "find", "findLast", "findIndex", "some", "every"})
_GIVING_ONE = frozenset({"find", "findLast", "at", "pop", "shift"})
_GIVING_SOME = frozenset({"filter", "slice", "concat", "reverse", "sort", "splice", "values"})
_ADDING = frozenset({"push", "unshift", "add"})


def method_of(holder: Meaning, name: str) -> Meaning:
    """A method of a collection or a promise, with what it takes and gives."""
    first, last = holder.argument(0), holder.argument(-1)
    if holder.name in ITERABLES:
        result = first if name in _GIVING_ONE else outside(ARRAY, first) if name in _GIVING_SOME else UNKNOWN
        return _taking(result, _taking(UNKNOWN, first) if name in _VISITING else first if name in _ADDING else UNKNOWN)
    if holder.name in MAPS:
        methods = {
            "get": function(last),
            "set": _taking(holder, first, last),
            "values": function(outside(ARRAY, last)),
            "forEach": _taking(UNKNOWN, _taking(UNKNOWN, last, first)),
        }
        return methods.get(name, function())
    if holder.name in PROMISES:
        return _taking(UNKNOWN, _taking(UNKNOWN, first)) if name == "then" else function()
    return UNKNOWN


def _taking(result: Meaning, *parameters: Meaning) -> Meaning:
    return outside(chains.FUNCTION, result, *parameters)
