import codecs

import pytest

from orchestrator.errors import ChangeError
from orchestrator.languages.python.syntax import decode_source
from orchestrator.text import decode

TEXT = "price = '5 €'\r\n"
SAVED = {
    "utf-8": TEXT.encode(),
    "windows-1252": TEXT.encode("cp1252"),
    **{
        f"marked {name}": ("\ufeff" + TEXT).encode(name)
        for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
    },
}


@pytest.mark.parametrize("reader", [decode, decode_source])
@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_every_reader_sees_the_same_text_and_gives_the_same_bytes_back(reader, data):
    saved = reader(data)
    assert saved.text == TEXT
    assert saved.encode(saved.text, "a.py") == data


@pytest.mark.parametrize("text", ["", "\x1b[0mé", "\0é", "Ã©€€€€", "+/v8 é", "# coding: cp1251\né", "─" * 999])
def test_valid_utf_8_is_never_taken_for_something_else(text):
    assert decode(text.encode()).text == text


@pytest.mark.parametrize("data", [bytes(range(256)), codecs.BOM_UTF8 + b"\xe9", codecs.BOM_UTF16_LE + b"a", b"\x81"])
def test_any_bytes_can_be_read_and_written_back(data):
    saved = decode(data)
    assert saved.encode(saved.text, "a.txt") == data


def test_python_source_is_read_in_the_encoding_that_it_declares():
    source = "# coding: cp1251\nцена = 1\n"
    assert decode_source(source.encode("cp1251")).text == source


def test_a_character_that_the_file_cannot_hold_is_named():
    with pytest.raises(ChangeError, match=r"a\.txt is saved as cp1252, which has no 'ж'"):
        decode(SAVED["windows-1252"]).encode("ж", "a.txt")


@pytest.mark.parametrize("text", ["", "a", "é\r\n", "\0", "+/v8", "\x1b$B", "ソ" * 3000])
def test_plain_utf_8_is_read_as_it_is(text):
    assert decode(text.encode()) == (text, "utf-8", b"")
