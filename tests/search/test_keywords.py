import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from orchestrator.errors import InputError
from orchestrator.index import Codebase
from orchestrator.search import indexing, store, tokenize
from orchestrator.search.keywords import open_keywords
from orchestrator.search.symbols import search_symbols
from tests.support.repos import write_files

FILES = {
    "shop/cart.py": '''
        import math

        # Shipping is free above this.
        THRESHOLD = 50


        class Cart:
            """Goods that a customer means to buy."""

            def total(self):
                return math.fsum(self.prices)

            def apply_coupon(self, coupon):
                self.discount = coupon.percent
    ''',
    "shop/mail.py": "def send_receipt(cart):\n    print(cart.total(), 'total of the receipt, total')\n",
    "web/basket.swift": "func emptyBasket() {}\n",
    "docs/refunds.md": "# Refunds\n\nA refund takes five days.\n",
    "config.yaml": "smtp_timeout: 30\n",
    "tests/test_cart.py": "def test_coupon(coupon):\n    assert coupon\n",
}
SEARCH = """
import sys
from orchestrator.index import Codebase
from orchestrator.search.symbols import search_symbols
print(search_symbols(Codebase.open(sys.argv[1]), "coupon")[0].symbol)
"""
DIE_WHILE_WRITING = """
import os
from orchestrator.search import store
dumps = store.json.dumps
store.json.dumps = lambda x, **k: os._exit(9) if "apply_coupon" in str(x) and "Passage" in str(x) else dumps(x, **k)
"""


@pytest.fixture
def root(tmp_path):
    return write_files(tmp_path / "shop", FILES)


def scores(root, query="cart total coupon refund"):
    with open_keywords(Codebase.open(root)) as index:
        return index.score_files(dict.fromkeys(tokenize(query), 1.0))


def sql(home, statement):
    with closing(sqlite3.connect(home / "keywords.sqlite")) as db, db:
        return db.execute(statement).fetchall()


def segment_sizes(home):
    return [size for (size,) in sql(home, "SELECT length(keys) / 8 FROM segments ORDER BY id")]


@pytest.mark.parametrize(
    ("query", "path", "symbol", "line"),
    [
        ("applying coupons", "shop/cart.py", "Cart.apply_coupon", 13),
        ("free shipping", "shop/cart.py", "THRESHOLD", 3),
        ("total", "shop/cart.py", "Cart.total", 10),
        ("`Cart.total()`", "shop/cart.py", "Cart.total", 10),
        ("customer goods", "shop/cart.py", "Cart", 7),
        ("refund", "docs/refunds.md", None, 1),
        ("SMTP timeout", "config.yaml", None, 1),
    ],
)
def test_search_finds_the_definition_or_passage(root, query, path, symbol, line):
    assert search_symbols(Codebase.open(root), query)[0][:3] == (path, symbol, line)


def test_a_file_in_another_language_is_searchable(root):
    assert set(scores(root, "empty basket")) == {"web/basket.swift"}


@pytest.mark.parametrize("query", ["", "zeppelin", "' OR 1=1 --", "\ud800\0"])
def test_search_finds_nothing_for_unknown_words(root, query):
    assert search_symbols(Codebase.open(root), query) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_found_however_it_was_saved(root, encoding):
    write_files(root, {"notes.txt": "Prix\r\nréduit\r\n".encode(encoding)})
    assert set(scores(root, "reduit")) == {"notes.txt"}


def test_binary_generated_and_huge_files_are_not_read(root):
    huge = "zeppelin " * (indexing.MAX_FILE_BYTES // 8)
    write_files(root, {"a.bin": b"zeppelin\0", "app.min.js": "zeppelin", "huge.txt": huge, "small.txt": "zeppelin"})
    assert set(scores(root, "zeppelin")) == {"small.txt"}


def test_another_checkout_of_the_same_content_indexes_nothing(root, tmp_path, volks_home):
    assert scores(root) == scores(shutil.copytree(root, tmp_path / "copy"))
    assert segment_sizes(volks_home) == [len(FILES)]


def test_an_edit_indexes_that_file_alone(root, volks_home):
    scores(root)
    write_files(root, {"shop/mail.py": "def zeppelin(): ...\n"})
    assert set(scores(root, "zeppelin")) == {"shop/mail.py"}
    assert scores(root, "receipt") == {}
    assert segment_sizes(volks_home) == [len(FILES), 1]


def test_scores_do_not_depend_on_what_was_indexed_before(root, tmp_path, monkeypatch):
    scores(root)
    (root / "shop/mail.py").unlink()
    write_files(root, {"docs/refunds.md": "A refund of the total for a cart\n"})
    after_edits = scores(root)
    monkeypatch.setenv("VOLKS_HOME", str(tmp_path / "fresh"))
    assert scores(root) == after_edits


def test_many_edits_are_merged_into_few_segments(root, volks_home):
    for number in range(25):
        write_files(root, {f"note{number}.txt": "zeppelin"})
        assert len(scores(root, "zeppelin")) == number + 1
    with closing(store.SegmentStore(volks_home / "keywords.sqlite")) as segments:
        assert len(indexing.segments_for(Codebase.open(root), segments)) <= 9


def test_a_repository_larger_than_a_segment_scores_the_same(root, tmp_path, monkeypatch):
    whole = scores(root)
    monkeypatch.setenv("VOLKS_HOME", str(tmp_path / "split"))
    monkeypatch.setattr(indexing, "_SEGMENT_WORDS", 10)
    assert scores(root) == whole
    assert len(segment_sizes(tmp_path / "split")) > 1


def test_a_file_edited_after_the_snapshot_does_not_poison_the_index(root):
    codebase = Codebase.open(root)
    write_files(root, {"config.yaml": "zeppelin: 1\n"})
    search_symbols(codebase, "anything")
    write_files(root, FILES)
    assert set(scores(root, "smtp zeppelin")) == {"config.yaml"}
    assert scores(root, "zeppelin") == {}


@pytest.mark.parametrize(
    ("idle_seconds", "max_bytes", "kept"),
    [(store.MAX_IDLE_SECONDS + 1, store.MAX_BYTES, 1), (7200, store.MAX_BYTES, 2), (7200, 1, 1), (0, 1, 2)],
    ids=["long idle", "idle", "idle and over the limit", "in use and over the limit"],
)
def test_only_segments_that_nobody_uses_are_evicted(root, volks_home, monkeypatch, idle_seconds, max_bytes, kept):
    scores(root)
    sql(volks_home, f"UPDATE segments SET used_at = used_at - {idle_seconds}")
    monkeypatch.setattr(store, "MAX_BYTES", max_bytes)
    scores(write_files(root.with_name("other"), {"a.txt": "refund"}))
    assert len(segment_sizes(volks_home)) == len(sql(volks_home, "SELECT DISTINCT segment FROM buckets")) == kept
    assert "shop/cart.py" in scores(root)


def test_a_search_renews_the_segments_that_it_reads(root, volks_home):
    scores(root)
    sql(volks_home, "UPDATE segments SET used_at = 0")
    scores(root)
    scores(write_files(root.with_name("other"), {"a.txt": "refund"}))
    assert segment_sizes(volks_home) == [len(FILES), 1]


def test_a_newer_format_is_refused_and_left_untouched(root, volks_home):
    scores(root)
    sql(volks_home, f"PRAGMA user_version = {store.FORMAT_VERSION + 1}")
    before = (volks_home / "keywords.sqlite").read_bytes()
    with pytest.raises(InputError, match="newer Volks"):
        scores(root)
    assert (volks_home / "keywords.sqlite").read_bytes() == before


def test_a_damaged_index_says_how_to_recover(root, volks_home):
    (volks_home / "keywords.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=r"keywords\.sqlite.*delete"):
        scores(root)


def test_two_processes_can_build_the_index_at_once(root):
    Codebase.open(root)
    both = [subprocess.Popen([sys.executable, "-c", SEARCH, root], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [process.communicate()[0] for process in both] == ["Cart.apply_coupon\n"] * 2


def test_a_kill_while_writing_leaves_no_half_segment(root, volks_home):
    assert subprocess.run([sys.executable, "-c", DIE_WHILE_WRITING + SEARCH, root]).returncode == 9
    assert segment_sizes(volks_home) == []
    assert "shop/cart.py" in scores(root)
