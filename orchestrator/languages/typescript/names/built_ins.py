"""What is known of the language's own types."""

from pathlib import Path

from orchestrator.index.resolution.library import Library
from orchestrator.languages.typescript.names.steps import ARRAY

LIBRARY = Library(Path(__file__).with_name("library.txt"))
SAME_MEMBERS = frozenset({"Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit", "InstanceType"})
"""The members of these are members of their first argument."""
PROMISES = frozenset({"Promise", "PromiseLike"})
ARRAYS = frozenset({ARRAY, "ReadonlyArray"})
OF_FUNCTIONS = frozenset({"apply", "bind", "call", "length", "name", "prototype", "toString"})
ITERABLES = ARRAYS | {"Set", "ReadonlySet", "Iterable", "IterableIterator"}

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
