import pytest

from orchestrator.errors import InputError
from orchestrator.graph.neo4j.address import Address


def test_a_url_gives_everything_and_wins_over_the_settings():
    address = Address.parse(" NEO4J+S://ann:p%40ss%2F@[::1]:1/code?timeout=2.5&ca_file=/ca.pem\r\n", "bob", "other")
    assert address == Address("neo4j+s", "[::1]:1", "code", ("ann", "p@ss/"), 2.5, "/ca.pem")
    assert "p@ss" not in repr(address)


def test_what_the_url_leaves_out_has_a_default():
    assert Address.parse("bolt://db", "bob", "word") == Address("bolt", "db:7687", None, ("bob", "word"), 30, None)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("db:7687", "SCHEME://HOST"),
        ("http://ann:secret@db:7474", "SCHEME://HOST"),
        ("bolt://", "SCHEME://HOST"),
        ("bolt://ann:secret@a..b", "host or port"),
        ("bolt://ann:secret/x@db", "percent-encode"),
        ("bolt://ann:12#secret@db", "percent-encode"),
        ("bolt://db?password=secret", "only options"),
        ("bolt://db?ca_file=ca.pem", r"bolt\+s"),
        ("bolt://db?timeout=secret", "seconds"),
        ("bolt://db?timeout=nan", "seconds"),
        ("bolt://db?timeout=0", "seconds"),
    ],
)
def test_a_bad_url_is_explained_and_not_repeated(url, cause):
    with pytest.raises(InputError, match=cause) as caught:
        Address.parse(url, "neo4j", None)
    assert "secret" not in str(caught.value)
