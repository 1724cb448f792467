import pytest

from orchestrator.search import BM25, tokenize


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("parseHeaders", "parse_header"),
        ("MAX_LENGTH", "maxLength"),
        ("Paginator", "pagination"),
        ("café", "cafe"),
        ("cafe\u0301", "CAFÉ"),
        ("ｆｕｌｌ", "full"),
        ("__init__", "init"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert tokenize(one) == tokenize(other) != []


def test_an_identifier_gives_its_parts_and_then_itself():
    assert tokenize("HTTPClient") == ["http", "client", "httpclient"]


def test_stop_words_single_letters_and_endless_words_are_dropped():
    assert tokenize(f"the x of {'z' * 500} a cart") == ["cart"]


def test_text_without_spaces_is_found_by_a_part_of_it():
    assert BM25({"a": "用户登录失败", "b": "订单支付"}).search("登录")[0][0] == "a"


def test_a_rare_word_outweighs_a_common_one():
    found = BM25({"common": "cart cart", "rare": "coupon", "also": "cart", "none": "user"}).search("cart coupon")
    assert [key for key, _ in found] == ["rare", "common", "also"]


@pytest.mark.parametrize("documents", [{}, {"empty": ""}, {"other": "user"}])
def test_nothing_shared_finds_nothing(documents):
    assert BM25(documents).search("cart") == []
