import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.impact.requests import extract_entities, parse_requests


def read(intent):
    parsed = parse_requests(intent)
    said = [
        " ".join(filter(None, (request.action, str(request.subject), request.to, "kept" * request.deprecate)))
        for request in parsed.requests
    ]
    return "; ".join(said + ["more"] * parsed.asks_more)


@pytest.mark.parametrize(
    "intent",
    [
        "Rename total to sum_up",
        "RENAME total TO sum_up",
        "please rename `total()` -> `sum_up()`",
        "Rename “total” to ‘sum_up’ everywhere, thanks!",
        "rename total→sum_up",
        "Could you rename the function total as sum_up and update all callers?",
        "Rename the total function to sum_up across the codebase.",
        "refactor(core): rename total => sum_up (#12)",
        "Change the name of total to sum_up",
        "Change total's name to sum_up",
        "total should be called sum_up",
        "total should be renamed to sum_up",
        "Call total sum_up instead",
        "total is a bad name. Rename it to sum_up.",
        "I'd like to rename total to sum_up because the name misleads",
        "Rename total to\nsum_up\n",
        "Rename **total** to **sum_up**. Update the imports and tests.",
        "total -> sum_up",
        "can we rename total to sum_up? it's a weird name",
        "total is an odd name, let's call it sum_up",
    ],
)
def test_a_rename_is_understood_however_it_is_phrased(intent):
    assert read(intent) == "rename total sum_up"


@pytest.mark.parametrize(
    ("intent", "expected"),
    [
        ("Rename total in shop/cart.py to sum_up", "rename total in shop/cart.py sum_up"),
        ("Rename total to sum_up in shop\\cart.py", "rename total in shop/cart.py sum_up"),
        ("In cart.py, rename total to sum_up", "rename total in cart.py sum_up"),
        ("cart.py: rename total to sum_up", "rename total in cart.py sum_up"),
        ("Rename cart.py::Cart.total to sum_up", "rename cart.py::Cart.total sum_up"),
        ("Rename Cart's total method to sum_up", "rename total in Cart sum_up"),
        ("Rename the rate parameter of add_tax in prices.py to tax", "rename rate in add_tax in prices.py tax"),
        ("Remove the function old", "remove old"),
        ("Rename `to` to `until`", "rename to until"),
        ("Rename the helper function to assist", "rename helper assist"),
        ("Move bill from invoice.py to a new module billing.py", "move bill in invoice.py billing.py"),
        ("move bill out of invoice.py and into a new file billing.py", "move bill in invoice.py billing.py"),
        ("put bill and pay in their own module, billing.py", "move bill billing.py; move pay billing.py"),
        ("exc.py should be errors.py", "rename exc.py errors.py"),
        ("Remove deprecated getUser method from UserService", "remove getUser in UserService"),
        ("Get rid of total, it's unused", "remove total"),
        ("Deprecate total in favour of sum_up", "remove total sum_up kept"),
        ("Rename total to sum_up, keeping the old name as an alias", "rename total sum_up kept"),
        ("Rename total to sum_up without breaking callers", "rename total sum_up kept"),
        ("Add a required currency parameter to total", "add_required currency in total"),
        ("Add a parameter `currency` to total, defaulting to EUR", "add_optional currency in total"),
        ("Make the rate argument of add_tax keyword-only", "make_keyword_only rate in add_tax"),
        ("Remove the default of rate in add_tax", "make_required rate in add_tax"),
        ("Convert total to a coroutine", "make_async total"),
        ("Make total return a Decimal instead of a float", "change_return total"),
        ("Swap the order of the arguments of add_tax", "reorder add_tax"),
    ],
)
def test_a_request_keeps_its_subject_and_place(intent, expected):
    assert read(intent) == expected


@pytest.mark.parametrize(
    ("intent", "expected"),
    [
        ("Don't remove total, deprecate it", "remove total kept"),
        ("Do not delete total; deprecate it instead", "remove total kept"),
        ("Instead of removing total, deprecate it", "remove total kept"),
        ("Deprecate total but don’t remove it", "remove total kept"),
        ("Never rename total to sum_up", ""),
        ("Don't remove total and bill", ""),
        ("Don't rename total to sum_up or remove bill", "more"),
        ("Rename total to sum_up but don't touch the tests", "rename total sum_up; more"),
        ("Rename total to sum_up, except in the tests", "rename total sum_up; more"),
    ],
)
def test_what_is_negated_is_not_requested(intent, expected):
    assert read(intent) == expected


@pytest.mark.parametrize(
    ("intent", "expected"),
    [
        ("Rename a to b and c to d in x.py", "rename a in x.py b; rename c in x.py d"),
        ("Rename total to sum_up, then delete old.py", "rename total sum_up; remove old.py"),
        (
            "Remove get, update and delete from Store",
            "remove get in Store; remove update in Store; remove delete in Store",
        ),
        ("Rename these:\n- a -> b\n- c -> d", "rename a b; rename c d"),
        ("1. Rename a_b to c\r\n2. Delete old.py", "rename a_b c; remove old.py"),
        ("Fix the crash in pay and rename bill to charge", "rename bill charge; more"),
    ],
)
def test_several_requests_in_one_intent_are_all_read(intent, expected):
    assert read(intent) == expected


@pytest.mark.parametrize(
    "intent",
    [
        "Remove the trailing slash in normalize_url",
        "Remove unused imports from cart.py",
        "Remove the call to add_tax",
        "Remove the unused function arguments",
        "Remove the old module file",
        "It crashes if I create a file and remove config.py",
        "Crash on start\nSteps to reproduce:\n1. Delete config.py\n2. Rename a to b",
        "Crash on start. Delete config.py. Traceback follows",
        "Deleting Cart, then saving, loses the owner",
        "Remove total if nothing uses it",
        "Should we remove total?",
        "Rename dialog shows the wrong title",
    ],
)
def test_prose_that_contains_a_refactoring_verb_is_no_request(intent):
    assert read(intent) == "more"


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("Fix `total()` and UserService.get_user in src/a/b.py", ["total", "UserService.get_user", "src/a/b.py"]),
        ("See a.py::Cart.total", ["a.py", "Cart.total"]),
        ("The total function of class Cart is slow", ["total", "Cart"]),
        ("Add a function called shout", ["shout"]),
        ("This function returns read/write errors, e.g. on GitHub in v1.2 (https://x.org/a_b.html)", []),
        ("Rename total to amount", ["total", "amount"]),
    ],
)
def test_entities_are_the_names_of_code_and_no_prose(text, entities):
    assert extract_entities(text) == entities


JUMBLE = [
    *"`'(),.:\n",
    "rename",
    "remove",
    "move",
    "to",
    "in",
    "and",
    "it",
    "->",
    "a",
    "b.py",
    "not",
    "'s",
    "::",
    "the",
]


@given(st.lists(st.sampled_from(JUMBLE)))
def test_no_jumble_of_words_breaks_the_parser(words):
    for text in (" ".join(words), "".join(words)):
        assert all(request.subject.name for request in parse_requests(text).requests)
        assert all(extract_entities(text))
