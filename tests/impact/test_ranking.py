import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from orchestrator.errors import VolksError
from orchestrator.impact.targeting.ranking import locate
from orchestrator.impact.targeting.ranking.intent import Frame, split_intent
from orchestrator.impact.targeting.ranking.model import load_model
from orchestrator.impact.targeting.ranking.scoring import signal_values
from orchestrator.impact.targeting.ranking.shortlist import collect_evidence
from orchestrator.index import Codebase
from tests.support.repos import write_files

FILES = {
    "shop/__init__.py": "from shop.cart import Cart\nfrom shop.money import Amount as Price\n",
    "shop/base.py": "class Record:\n    def persist(self):\n        return True\n",
    "shop/cart.py": '''
        from shop.base import Record
        from shop.money import Amount


        class Cart(Record):
            """The goods that a customer means to buy."""

            def add(self, item):
                self.items.append(item)

            def total(self):
                return Amount(sum(item.price for item in self.items))
    ''',
    "shop/money.py": """
        import decimal


        class Amount:
            def __init__(self, cents):
                self.cents = decimal.Decimal(cents)

            def convert(self, currency):
                raise ValueError(f"No exchange rate is known for {currency!r}")
    """,
    "shop/auth.py": """
        SESSION_TIMEOUT = 600


        def check_password(user, password):
            return user.password == password


        def login(user, password):
            return check_password(user, password)
    """,
    "shop/autoreload.py": "def watch(): ...\n",
    "shop/vat.py": "def rate(region):\n    return 20\n",
    "shop/utils.py": "def chunks(items): ...\n",
    "web/basket.swift": "func renderThumbnail(image Image) {}\n",
    "tests/test_levy.py": "from shop.vat import rate\n\n\ndef test_books_are_exempt():\n    assert rate('x')\n",
    "tests/test_auth.py": "from shop.auth import login\n\n\ndef test_login_with_wrong_password():\n    login(1, 2)\n",
    "README.md": "# Shop\n\nInstall it with pip. Customers login with a password.\n",
    "docs/cart.md": "# Cart\n\nIt holds goods.\n",
    "ruff.toml": "# Keep each item short.\nline-length = 120\n",
    "deploy/nginx.conf": "proxy_buffering off;\ngzip_types text/plain;\n",
}
TRACEBACK = """It crashes
Traceback (most recent call last):
  File "/srv/other/utils.py", line 3, in main
  File "/venv/lib/site-packages/shop/cart.py", line 12, in total
  File "C:\\venv\\Lib\\site-packages\\shop\\money.py", line 900, in __init__
TypeError: oops
"""


@pytest.fixture
def codebase(tmp_path):
    return Codebase.open(write_files(tmp_path / "shop", FILES))


def paths(located):
    return [candidate.path for candidate in located.candidates]


@pytest.mark.parametrize(
    ("intent", "path", "symbol", "reason"),
    [
        ("Fix the total of an empty cart", "shop/cart.py", "Cart.total", "total"),
        ("Passwords should be checked in constant time", "shop/auth.py", "check_password", "assword"),
        ("Make the session timeout configurable", "shop/auth.py", "SESSION_TIMEOUT", "timeout"),
        ("RAISE THE SESSION TIMEOUT", "shop/auth.py", "SESSION_TIMEOUT", "TIMEOUT"),
        ("Auto reload is slow", "shop/autoreload.py", None, "autoreload"),
        ("Tidy up utils.py", "shop/utils.py", None, "names this file"),
        ("Odd\nSee https://example.org/shop/blob/main/shop/vat.py#L2", "shop/vat.py", None, "names this file"),
        ("Odd\nValueError: No exchange rate is known for 'XYZ'", "shop/money.py", "Amount.convert", "line 9 has"),
        ("It says “No exchange rate is known”", "shop/money.py", "Amount.convert", "line 9 has"),
        ("Thumbnails are blurry", "web/basket.swift", None, "Thumbnails"),
        ("Turn on proxy buffering", "deploy/nginx.conf", None, "proxy"),
        ("Raise the line length of an item to 100", "ruff.toml", None, "length"),
        ("Update the docs about the cart", "docs/cart.md", None, "cart"),
        ("Explain login in the README", "README.md", None, "README"),
        ("Add tests for login with a wrong password", "tests/test_auth.py", "test_login_with_wrong_password", "login"),
    ],
)
def test_the_right_place_comes_first_with_its_reason(codebase, intent, path, symbol, reason):
    first = locate(codebase, intent).candidates[0]
    assert (first.path, first.symbol) == (path, symbol)
    assert reason in first.reason


@pytest.mark.parametrize(
    ("intent", "path", "symbol", "reason"),
    [
        (TRACEBACK, "shop/money.py", "Amount.__init__", "innermost frame"),
        ("Odd\n```python\nfrom shop import Price as P\nP(3)\n```", "shop/money.py", "Amount", "defines P"),
        ("`Cart.persist` loses data", "shop/base.py", "Record.persist", "defines Cart.persist"),
        ("Books are exempt", "shop/vat.py", None, "matching test tests/test_levy.py"),
    ],
    ids=["frame", "re-export", "inherited method", "test"],
)
def test_a_place_behind_the_matching_words_is_near_the_top(codebase, intent, path, symbol, reason):
    found = {candidate.path: candidate for candidate in locate(codebase, intent).candidates[:3]}
    assert found[path].symbol == symbol
    assert reason in found[path].reason


def test_code_comes_before_the_tests_and_documents_that_repeat_its_words(codebase):
    found = paths(locate(codebase, "Login accepts a wrong password"))
    assert found[0] == "shop/auth.py"
    assert {"tests/test_auth.py", "README.md"} <= set(found)


def test_what_the_best_match_imports_is_a_candidate(codebase):
    reasons = {candidate.path: candidate.reason for candidate in locate(codebase, "customer goods").candidates}
    assert "imported by shop/cart.py" in reasons["shop/base.py"]


def test_a_frame_of_another_project_does_not_accuse_a_namesake(codebase):
    framed = {
        path for path, found in collect_evidence(codebase, TRACEBACK).items() if any(f.signal == "frame" for f in found)
    }
    assert framed == {"shop/cart.py", "shop/money.py"}


@pytest.mark.parametrize("intent", ["", " \n", "???", "zeppelin", "Add support for quantum teleportation"])
def test_nothing_matching_gives_no_candidates(codebase, intent):
    assert locate(codebase, intent) == ([], [])


def test_an_empty_repository_gives_no_candidates(tmp_path):
    assert locate(Codebase.open(tmp_path), "Fix the cart") == ([], [])


def test_at_most_ten_files_are_listed_and_ties_go_by_name(tmp_path):
    files = {f"m{number:02}.py": "coupon = 1\n" for number in range(60)}
    assert paths(locate(Codebase.open(write_files(tmp_path, files)), "coupon")) == sorted(files)[:10]


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        ("a/b.py:3: in outer\nc/d.py:9: in inner", [("c/d.py", 9, "inner"), ("a/b.py", 3, "outer")]),
        ("/lib/a/b.py in run(self, x)", [("/lib/a/b.py", None, "run")]),
        ("File /lib/a/b.py:12, in Job.run(self)", [("/lib/a/b.py", 12, "run")]),
        ("  at Job.run (/a/b.js:4:2)\n  at /c/d.js:7:1", [("/a/b.js", 4, "run"), ("/c/d.js", 7, None)]),
        ("  at com.shop.Job.run(Job.java:4)", [("Job.java", 4, "run")]),
    ],
    ids=["pytest", "old IPython", "IPython", "Node", "JVM"],
)
def test_frames_are_read_innermost_first(text, frames):
    assert split_intent(f"Crash\r\n{text}").frames == [Frame(*frame) for frame in frames]


@pytest.mark.parametrize("piece", ["a.", "a/", "'", '"a ', "<!--", "(", "from a import b, ", "a.py in ", "\tat a.b(\n"])
def test_a_huge_repetitive_intent_is_answered(codebase, piece):
    assert paths(locate(codebase, "check_password\n" + piece * 200_000))[0] == "shop/auth.py"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from([*TRACEBACK.split(" "), *FILES, "Cart.", "`", "```\n", "\ud800"]) | st.text(max_size=5))
)
def test_any_text_gives_distinct_real_files_with_falling_scores(codebase, pieces):
    located = locate(codebase, " ".join(pieces))
    scores = [candidate.score for candidate in located.candidates]
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) <= 1.001
    assert len(set(paths(located)) & set(FILES)) == len(scores)
    assert all(candidate.reason for candidate in located.candidates)


def test_a_signal_that_is_given_as_a_reason_never_counts_against_a_file(codebase):
    model = load_model()
    evidence = [piece for found in collect_evidence(codebase, f"Cart.total\n{TRACEBACK}").values() for piece in found]
    assert min(weight for piece in evidence if piece.reason for weight in model.weights[piece.signal]) >= 0
    assert min(model.outputs) >= 0


def test_the_slopes_that_order_the_reasons_are_those_of_the_score(codebase):
    model, values = load_model(), signal_values(collect_evidence(codebase, TRACEBACK)["shop/money.py"])
    for signal, slope in model.slopes(values).items():
        rise = model.score({**values, signal: values[signal] + 1e-6}) - model.score(values)
        assert rise / 1e-6 == pytest.approx(slope, abs=1e-3)


class Model:
    def __init__(self, answer):
        self.answer = answer

    def rerank(self, intent, candidates):
        return self.answer(list(candidates))


def test_a_model_reorders_the_candidates_and_can_name_nothing_else(codebase):
    plain = locate(codebase, "cart total")
    model = Model(lambda listed: ["../secret.py", listed[-1], 7, listed[-1], "shop/autoreload.py"])
    reranked = locate(codebase, "cart total", model)
    assert paths(reranked) == [paths(plain)[-1], *paths(plain)[:-1]]
    assert [candidate.score for candidate in reranked.candidates] == [candidate.score for candidate in plain.candidates]
    assert reranked.candidates[0].reason.endswith("moved up by the model")
    assert reranked.warnings == []


def time_out(listed):
    raise VolksError("the model timed out")


@pytest.mark.parametrize(("answer", "why"), [(time_out, "timed out"), (lambda _: ["made/up.py"], "none of them")])
def test_a_failed_reranking_only_warns(codebase, answer, why):
    candidates, (warning,) = locate(codebase, "cart total", Model(answer))
    assert candidates == locate(codebase, "cart total").candidates
    assert (warning.code, why in warning.message) == ("RERANK", True)
