"""The signatures of those functions of the standard library that hand the repository's own types on.

`A` and `B` are the type arguments of the receiver. `R` is inferred from the call, and `T` is given after `::`.
"""

from functools import partial

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, outside
from orchestrator.languages.rust.names import steps

SELF, A, B, R, T = (Meaning("variable", name=f"${name}") for name in ("Self", "A", "B", "R", "T"))
ITEMS = Meaning("variable", name="$I", arguments=(outside("IntoIterator", outside(f"{steps.BINDING}Item", R)),))
"""Anything over which one can iterate, to get `R`."""
PLAIN, TEXT = outside("usize"), outside("str")

_fn = partial(outside, chains.FUNCTION)
_option, _result, _iterator = (partial(outside, name) for name in ("Option", "Result", "Iterator"))
_vec, _tuple, _pointer = (partial(outside, name) for name in ("Vec", steps.TUPLE, "Box"))
_PAIR, _TEST = _tuple(A, B), _fn(PLAIN, A)

_KINDS = {
    "Vec": f"{steps.SLICE} VecDeque LinkedList BinaryHeap HashSet BTreeSet IndexSet SmallVec",
    "HashMap": "BTreeMap IndexMap",
    "Entry": "OccupiedEntry VacantEntry",
    "Iterator": """IntoIterator DoubleEndedIterator ExactSizeIterator Iter IterMut IntoIter Drain Range RangeInclusive
        Receiver""",
    "Peekable": "Rev Fuse Skip Take Cloned Copied Chain",
    "Box": "Rc Arc Cow Pin Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard ManuallyDrop Lazy LazyLock",
    "Cell": "RefCell Mutex RwLock OnceCell OnceLock",
    "str": "String",
}
_SIGNATURES = {
    "": {
        "clone to_owned by_ref": _fn(SELF),
        "to_string": _fn(TEXT),
        "into try_into": _fn(UNKNOWN),
        "parse": _fn(_result(T)),
        "downcast_ref downcast_mut": _fn(_option(T)),
    },
    "Option": {
        "unwrap expect unwrap_or unwrap_or_else unwrap_or_default insert get_or_insert get_or_insert_with": _fn(A),
        "as_ref as_mut as_deref as_deref_mut take replace or or_else cloned copied": _fn(SELF),
        "filter inspect": _fn(SELF, _TEST),
        "is_some_and is_none_or": _fn(PLAIN, _TEST),
        "map": _fn(_option(R), _fn(R, A)),
        "and_then": _fn(R, _fn(R, A)),
        "map_or map_or_else": _fn(R, UNKNOWN, _fn(R, A)),
        "ok_or ok_or_else context with_context": _fn(_result(A)),
        "iter iter_mut into_iter": _fn(_iterator(A)),
        "flatten": _fn(A),
    },
    "Result": {
        "unwrap expect unwrap_or unwrap_or_default": _fn(A),
        "unwrap_or_else": _fn(A, _fn(A, B)),
        "unwrap_err expect_err": _fn(B),
        "as_ref as_mut": _fn(SELF),
        "ok": _fn(_option(A)),
        "err": _fn(_option(B)),
        "is_ok_and": _fn(PLAIN, _TEST),
        "map": _fn(_result(R, B), _fn(R, A)),
        "map_err": _fn(_result(A, R), _fn(R, B)),
        "and_then": _fn(R, _fn(R, A)),
        "map_or map_or_else": _fn(R, UNKNOWN, _fn(R, A)),
        "or_else": _fn(_result(A), _fn(UNKNOWN, B)),
        "context with_context": _fn(_result(A)),
    },
    "Vec": {
        "iter iter_mut into_iter drain": _fn(_iterator(A)),
        "get get_mut first first_mut last last_mut pop pop_front pop_back front back peek": _fn(_option(A)),
        "remove swap_remove": _fn(A),
        "to_vec as_slice as_mut_slice as_ref split_off into_boxed_slice into_vec": _fn(SELF),
        "windows chunks chunks_exact": _fn(_iterator(SELF)),
        "split_first split_last": _fn(_option(_tuple(A, SELF))),
        "split_at split_at_mut": _fn(_tuple(SELF, SELF)),
        "retain retain_mut sort_by_key sort_unstable_by_key binary_search_by partition_point": _fn(PLAIN, _TEST),
        "sort_by sort_unstable_by dedup_by": _fn(PLAIN, _fn(PLAIN, A, A)),
    },
    "HashMap": {
        "get get_mut remove insert": _fn(_option(B)),
        "iter iter_mut into_iter drain range": _fn(_iterator(_PAIR)),
        "keys into_keys": _fn(_iterator(A)),
        "values values_mut into_values": _fn(_iterator(B)),
        "entry": _fn(outside("Entry", A, B)),
        "retain": _fn(PLAIN, _fn(PLAIN, A, B)),
    },
    "Entry": {"or_insert or_insert_with or_default into_mut": _fn(B), "and_modify": _fn(SELF, _fn(PLAIN, B))},
    "Iterator": {
        "next next_back last nth peek min max": _fn(_option(A)),
        "into_iter rev skip take step_by chain cloned copied peekable fuse cycle": _fn(_iterator(A)),
        "filter skip_while take_while inspect": _fn(_iterator(A), _TEST),
        "find rfind min_by_key max_by_key next_if": _fn(_option(A), _TEST),
        "min_by max_by reduce": _fn(_option(A), _fn(PLAIN, A, A)),
        "any all position rposition for_each try_for_each": _fn(PLAIN, _TEST),
        "map": _fn(_iterator(R), _fn(R, A)),
        "filter_map flat_map map_while": _fn(_iterator(R), _fn(ITEMS, A)),
        "find_map": _fn(R, _fn(R, A)),
        "fold": _fn(R, R, _fn(R, R, A)),
        "enumerate": _fn(_iterator(_tuple(PLAIN, A))),
        "zip": _fn(_iterator(_tuple(A, R)), ITEMS),
        "collect": _fn(T),
    },
    "pointer": {"cast": _fn(outside("pointer", T)), "add offset as_ptr cast_mut cast_const": _fn(SELF)},
    "Box": {"as_ref as_mut into_owned to_mut": _fn(A)},
    "Cell": {
        "borrow borrow_mut": _fn(_pointer(A)),
        "lock read write": _fn(_result(_pointer(A))),
        "get_or_init take replace": _fn(A),
    },
    "str": {
        "as_str trim trim_start trim_end to_lowercase to_uppercase replace": _fn(TEXT),
        "as_bytes into_bytes": _fn(_vec(PLAIN)),
        "chars bytes lines split split_whitespace": _fn(_iterator(PLAIN)),
    },
}
_FUNCTIONS = {
    "Some": _fn(_option(R), R),
    "Ok": _fn(_result(R), R),
    "Err": _fn(_result(UNKNOWN, R), R),
    "take": _fn(R, R),
    "replace": _fn(R, R, R),
    "once": _fn(_iterator(R), R),
}

_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_METHODS = {
    (kind, name): it for kind, rows in _SIGNATURES.items() for names, it in rows.items() for name in names.split()
}


def kind_of(meaning: Meaning) -> str:
    """The name of the type that stands for all of its sort here. Empty for one that is not a library's."""
    return _KIND_OF.get(meaning.name, meaning.name) if meaning.state == "outside" else ""


def is_listed(kind: str) -> bool:
    return kind in _SIGNATURES or kind in _KINDS or kind == steps.TUPLE


def is_generic(kind: str) -> bool:
    return is_listed(kind) and kind != "str"


def method(kind: str, name: str) -> Meaning | None:
    """With no kind, one that nearly every type has."""
    return _METHODS.get((kind, name))


def free_function(name: str) -> Meaning | None:
    return _FUNCTIONS.get(name)


def fields_of(variant: str, value: Meaning) -> Meaning:
    """The holder of the fields that a pattern takes from a library's value."""
    if variant in ("Some", "Ok", "Err", "Ready", "Owned", "Borrowed") and value.name != steps.FOREIGN:
        return _tuple(value.argument(int(variant == "Err")))
    return _tuple(value if kind_of(value) in ("Entry", steps.FOREIGN) else UNKNOWN)


def constructor(owner: Meaning, name: str) -> Meaning | None:
    """Of a library's type; or, from a standard trait, of any type."""
    kind = kind_of(owner)
    if name in ("from_str", "try_from", "deserialize"):
        return _fn(_result(owner))
    if not kind:
        return _fn(owner) if name in ("default", "from", "from_iter") else None
    if kind in ("Box", "Cell") and name in ("new", "clone"):
        return _fn(outside(owner.name, R) if name == "new" else R, R)
    if kind == "Box" and name == "from_raw":
        return _fn(outside(owner.name, R), outside("pointer", R))
    if name in ("new", "default", "from", "with_capacity"):
        # An unlisted type may wrap its argument, and then offer its members.
        return _fn(owner) if is_listed(kind) or owner.arguments else _fn(outside(owner.name, R), R)
    return None
