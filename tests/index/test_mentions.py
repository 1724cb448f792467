"""The exact tokens that name a definition or a module."""

import textwrap

import pytest

from orchestrator.index import Call, Keyword, Location
from tests.support.codebases import indexed

LIBRARY = {"kiln/__init__.py": "from .heat import fire", "kiln/heat.py": "class fire:\n    def __init__(self, a): ..."}


def bracketed(codebase, mentions):
    """The user's file, with each certain mention in «»."""
    lines = codebase.read_text("user.py").split("\n")
    for mention in reversed(mentions):
        if mention.path == "user.py" and mention.certainty == "certain":
            line, end = lines[mention.line - 1], mention.column + len(mention.text)
            lines[mention.line - 1] = f"{line[: mention.column]}«{line[mention.column : end]}»{line[end:]}"
    return "\n".join(lines)


def check(tmp_path, expected, *target, line_end="\n", encoding="utf-8"):
    expected = textwrap.dedent(expected).lstrip()
    source = expected.replace("«", "").replace("»", "").replace("\n", line_end).encode(encoding)
    codebase = indexed(tmp_path, {**LIBRARY, "user.py": source})
    assert bracketed(codebase, codebase.mentions(*target)) == expected


@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-8")])
def test_every_token_of_a_definition_is_found_and_no_other(tmp_path, line_end, encoding):
    expected = '''
        import kiln; from kiln import («fire» as «fire»,
            «fire» as blaze)  # fire
        __all__ = ["«fire»"]
        é = "é fire", «fire», kiln.heat.«fire», (kiln
            .«fire»), «blaze»
        def f(a: "list[«fire»] | «fire»", fire=«fire»): return fire, a.fire
        x = f"fire {«fire»(fire=1)} {«fire»!r:>{kiln.«fire»}}" f"""
            fire {«fire»} {«fire»}"""
        patch("kiln.heat.«fire».fire"), getattr(kiln, '«fire»'), "fire"
    '''
    check(tmp_path, expected, "kiln/heat.py", "fire", line_end=line_end, encoding=encoding)


def test_tokens_are_found_in_syntax_that_is_newer_than_this_python(tmp_path):
    expected = """
        lazy from kiln import «fire»
        type Hot[T] = list[«fire»]
        def f[T: int = str](é: «fire») -> T:
            try: return t"é {«fire»} {f"{«fire»("x")}"}"
            except «fire», OSError: ...
    """
    check(tmp_path, expected, "kiln/heat.py", "fire")


def test_every_token_of_a_module_is_found(tmp_path):
    expected = """
        import kiln.«heat», kiln.«heat» as h
        from kiln.«heat» import fire as heat2
        from kiln import «heat»
        «heat».fire, kiln.«heat».fire, "kiln.«heat».fire", import_module("kiln.«heat»"), "heat"
        x = "heat = kiln.«heat»:fire"
    """
    check(tmp_path, expected, "kiln/heat.py")


def test_a_reexport_has_only_the_mentions_that_pass_through_it(tmp_path):
    check(tmp_path, "import kiln.heat\nkiln.«fire», kiln.heat.fire", "kiln/__init__.py", "fire")


def test_a_mention_lists_the_imports_on_its_way(tmp_path):
    codebase = indexed(tmp_path, {**LIBRARY, "user.py": "from kiln import fire\nfire"})
    assert codebase.mentions("kiln/heat.py", "fire")[-1].through == (
        Location("user.py", "fire"),
        Location("kiln/__init__.py", "fire"),
    )


def test_a_call_has_the_shape_of_its_arguments(tmp_path):
    source = "from kiln import fire\nasync def f(x):\n    await fire(1, *x, a=2)\n    fire.__init__(x, **x)"
    mentions = indexed(tmp_path, {**LIBRARY, "user.py": source}).mentions("kiln/heat.py", "fire.__init__")
    assert [(mention.text, mention.call) for mention in mentions] == [
        ("__init__", None),
        ("fire", Call(1, (Keyword("a", 3, 22),), True, False, bound=True, awaited=True)),
        ("__init__", Call(1, (), False, True, bound=False, awaited=False)),
    ]
