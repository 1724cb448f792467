"""Which lines use a definition. In each source, `# !` marks a certain use and `# ?` a possible one."""

import textwrap

import pytest

from tests.support.codebases import indexed

LIBRARY = {
    "barn/__init__.py": "from barn.tools import dig\nfrom barn.tools import dig as delve\nfrom .silo import *",
    "barn/tools.py": "def dig(depth=1): ...",
    "barn/listed.py": "from barn.tools import dig\n__all__ = ['other']\nother = 1",
    "barn/silo.py": """
        import contextlib
        class Silo:
            def put(self, item): ...
            def __enter__(self): return self
            @classmethod
            def empty(cls): return cls()
            @property
            def twin(self) -> "Silo": ...
        class Bin:
            def put(self, item): ...
        shared = Silo()
        def make(): return Silo()
        @contextlib.contextmanager
        def borrowed():
            yield Silo()
    """,
}

FUNCTION = {
    "alias": "from barn.tools import dig as d  # !\nd()  # !",
    "module alias": "import barn.tools as t\nt.dig()  # !",
    "whole path": "import barn.tools\nbarn.tools.dig()  # !",
    "module in a variable": "from barn import tools\nt = tools\nt.dig()  # !",
    "re-export": "import barn\nbarn.dig()  # !",
    "re-export under another name": "from barn import delve  # !\ndelve()  # !",
    "star": "from barn.tools import *\ndig()  # !",
    "star that __all__ limits": "from barn.listed import *\ndig()",
    "local import": "def f():\n    from barn.tools import dig  # !\n    dig()  # !\ndef g():\n    dig()",
    "fallback": "try:\n    from barn import dig  # !\nexcept ImportError:\n    dig = None  # !\ndig()  # !",
    "value": "from barn import tools\nTABLE = {'d': tools.dig}  # !\nmap(tools.dig, [])  # !",
    "decorator": "from barn import tools\n@tools.dig  # !\ndef f(): ...",
    "default": "from barn import tools\ndef f(tools=tools.dig):  # !\n    tools.other()",
    "f-string": "from barn import tools\nx = f'{tools.dig()!r:>{1}}'  # !",
    "__all__": "from barn.tools import *\n__all__ = ['dig']  # !",
    "patch": "mock.patch('barn.tools.dig')  # !\nmock.patch('barn.dig')  # !\nmock.patch('other.dig')",
    "patch.object": "from barn import tools\npatch.object(tools, 'dig')  # !\npatcher.setattr(tools, 'dig', 1)  # !",
    "patch.multiple": "from barn import tools\npatch.multiple(tools, dig=1)  # !\nother.multiple(tools, dig=1)",
    "patch of a computed name": "patch(f'{TOOLS}.dig')  # ?\npatch(TOOLS + '.dig')  # ?\npatch(f'{TOOLS}.other')",
    "sys.modules": "import sys\nsys.modules['barn.tools'].dig()  # !",
    "getattr": "from barn import tools\ngetattr(tools, 'dig')()  # !",
    "entry point": "setup(entry_points={'console_scripts': ['dig = barn.tools:dig']})  # !",
    "module imported by name": "m = import_module('barn.tools')\nm.dig()  # !",
    "module chosen at run time": "def f(name):\n    import_module(name).dig()  # ?",
    "method of the same name": "def f(backend):\n    backend.dig()",
    "parameter": "from barn.tools import *\ndef f(dig):\n    dig()",
    "local": "from barn.tools import *\ndef f():\n    dig()\n    dig = 1",
    "enclosing local": "from barn.tools import *\ndef f(dig):\n    return lambda: dig()",
    "comprehension": "from barn.tools import *\n[dig for dig in range(3)]\ndig()  # !",
    "nonlocal that is bound further down": """
        def f():
            def g():
                nonlocal dig  # !
                dig()  # !
            from barn.tools import dig  # !
    """,
    "class body, before it binds the name": "from barn.tools import *\nclass A: x = dig(); dig = 1  # !",
    "class body, after it binds the name": "from barn.tools import *\nclass A: dig = print; x = dig()",
    "walrus in a lambda": "from barn.tools import *\ndef f():\n    lambda: (dig := 1)\n    dig()  # !",
    "value of a Literal": "from barn import tools\nx: Literal['tools', tools.dig]  # !",
    "with, except, match": """
        from barn.tools import *
        def f(x):
            with x as dig: dig()
        def g(x):
            try: ...
            except OSError as dig: dig()
        def h(x):
            match x:
                case [dig]: dig()
    """,
    "global": "from barn.tools import *\ndef f(dig):\n    def g():\n        global dig  # !\n        dig()  # !",
    "class body": """
        from barn.tools import *
        class C:
            dig = staticmethod(dig)  # !
            again = dig
            def f(self): dig()  # !
    """,
    "own definition after the import": "from barn import dig  # !\nold = dig  # !\ndef dig(): ...\ndig()",
}

METHOD = {
    "unpacked": "def f():\n    a, b = Silo(), Bin()\n    a.put(1)  # !\n    b.put(1)",
    "class pattern": "match thing:\n    case Silo(put=p): ...  # !\n    case Bin(put=p): ...",
    "parsed JSON": "import json, pickle\njson.loads(text).put(1)\npickle.loads(data).put(1)  # ?",
    "methodcaller": "operator.methodcaller('put', 1)  # ?\noperator.methodcaller('get', 'put')",
    "just constructed": "Silo().put(1)  # !\nBin().put(1)",
    "local": "def f():\n    s = Silo()\n    s.put(1)  # !",
    "unbound": "Silo.put(None, 1)  # !",
    "bound method as a value": "def f():\n    return Silo().put  # !",
    "annotated": "def f(s: Silo, b: Bin):\n    s.put(1)  # !\n    b.put(1)",
    "quoted and optional": "def f(a: 'Silo | None', b: Optional[Silo]):\n    a.put(1)  # !\n    b.put(1)  # !",
    "elements": "def f(all: list[Silo]):\n    for s in all:\n        s.put(1)  # !\n    all[0].put(1)  # !",
    "mapping": """
        def f(by: dict[Bin, Silo]):
            by[1].put(1)  # !
            by.get(1).put(1)  # !
            [s.put(1) for s in by.values()]  # !
    """,
    "returned": "make().put(1)  # !\nSilo.empty().put(1)  # !\nshared.twin.put(1)  # !",
    "module's instance": "shared.put(1)  # !",
    "with": "with Silo() as a, borrowed() as b:\n    a.put(1)  # !\n    b.put(1)  # !",
    "self and super": """
        class Tall(Silo):
            def fill(self):
                self.put(1)  # !
                super().put(1)  # !
        Tall().put(1)  # !
    """,
    "override": "class Tall(Silo):\n    def put(self, item): ...  # !\nTall().put(1)",
    "order of bases": "class A(Bin, Silo): ...  # !\nA().put(1)\nclass B(Silo, Bin): ...  # !\nB().put(1)  # !",
    "base of the same name": "from barn.silo import Silo\nclass Silo(Silo): ...\nSilo().put(1)  # !",
    "attribute": """
        class Farm:
            def __init__(self, given: Silo):
                self.own, self.kept = 1, None
                self.made = Silo()
                self.given = given
            def f(self):
                self.made.put(1)  # !
                self.given.put(1)  # !
    """,
    "dataclass field": "class Farm:\n    s: Silo\n    def f(self):\n        self.s.put(1)  # !",
    "unknown receiver": "def f(s):\n    s.put(1)  # ?",
    "either of two": "def f(x):\n    s = Silo() if x else Bin()\n    s.put(1)  # ?",
    "protocol": "class P(Protocol):\n    def put(self, item): ...\ndef f(s: P):\n    s.put(1)  # ?",
    "mixin": "class M:\n    def f(self):\n        self.put(1)  # ?\nclass Both(M, Silo): ...",
    "unrelated mixin": "class M:\n    def f(self):\n        self.put(1)",
    "outside objects": """
        import queue, requests, multiprocessing
        from redis import Redis
        class Jobs(queue.Queue):
            def f(self): self.put(1)
        def f(q: queue.Queue):
            q.put(1)
            Jobs().put(1)
            requests.put("x")
            Redis().put(1)
            multiprocessing.get_context().Queue().put(1)
    """,
    "taken from an outside container": "import queue\nqueue.Queue().get().put(1)  # ?",
}


def marked(source):
    marks = {"# !": "certain", "# ?": "possible"}
    return {number: marks[line[-3:]] for number, line in enumerate(source.split("\n"), 1) if line[-3:] in marks}


def found(tmp_path, source, path, name):
    uses = indexed(tmp_path, {**LIBRARY, "user.py": source}).uses(path, name)
    return {use.line: use.certainty for use in uses if use.path == "user.py"}


@pytest.mark.parametrize("source", FUNCTION.values(), ids=FUNCTION)
def test_a_function_is_used_where_python_would_reach_it(tmp_path, source):
    source = textwrap.dedent(source).lstrip()
    assert found(tmp_path, source, "barn/tools.py", "dig") == marked(source)


@pytest.mark.parametrize("source", METHOD.values(), ids=METHOD)
def test_a_method_is_used_through_what_is_known_of_its_receiver(tmp_path, source):
    source = "from barn import *\nfrom typing import Optional, Protocol\n" + textwrap.dedent(source)
    assert found(tmp_path, source, "barn/silo.py", "Silo.put") == marked(source)


def test_a_use_has_its_kind_and_the_definition_around_it(tmp_path):
    source = """
        from a import A
        class B(A):
            def f(self, x: "list[A]"):
                def inner():
                    return A()
        KINDS = [A]
    """
    uses = indexed(tmp_path, {"a.py": "class A: ...", "b.py": source}).uses("a.py", "A")
    assert [(use.kind, use.owner) for use in uses] == [
        ("import", None),
        ("inherit", "B"),
        ("annotation", "B.f"),
        ("call", "B.f"),
        ("reference", "KINDS"),
    ]


@pytest.mark.parametrize(
    ("path", "text", "certainty"),
    [
        ("pyproject.toml", '[project.scripts]\ndig = "barn.tools:dig"', "certain"),
        ("setup.cfg", "[options.entry_points]\nconsole_scripts =\n    dig = barn.tools:dig", "certain"),
        ("setup.cfg", "[options.entry_points]\nconsole_scripts =\n    dig=barn.tools:dig [extra]", "certain"),
        ("Dockerfile", 'CMD ["gunicorn", "barn.tools:dig"]', "certain"),
        ("deploy/log.yaml", "# barn.tools.dig\nfactory: barn.tools.dig", "possible"),
    ],
)
def test_a_configuration_file_may_name_a_function(tmp_path, path, text, certainty):
    uses = indexed(tmp_path, {**LIBRARY, path: text}).uses("barn/tools.py", "dig")
    assert [(use.line, use.certainty) for use in uses if use.path == path] == [(text.count("\n") + 1, certainty)]


def test_a_name_that_is_gone_still_has_its_users(tmp_path):
    codebase = indexed(tmp_path, {"a.py": "", "b.py": "from a import gone\ngone()"})
    assert [use.line for use in codebase.uses("a.py", "gone")] == [1, 2]


def test_circular_definitions_end(tmp_path):
    files = {
        "a.py": "from b import *\nfrom b import x, B\nclass A(B): ...\ndef f(): return g()\nA().m(f().y, x.z)",
        "b.py": "from a import *\nfrom a import x, A\nclass B(A):\n    def m(self): ...\ndef g(): return f()",
        "c.py": "def f(v):\n" + "".join(f"    v{i} = v{j}\n" for i in range(9) for j in range(9)) + "    v0.m()",
    }
    assert ("a.py", 5) in {use[:2] for use in indexed(tmp_path, files).uses("b.py", "B.m")}


def test_a_chain_of_any_length_is_followed(tmp_path):
    links = ".next" * 200
    steps = "".join(f"    v{i + 1} = v{i}{links}\n" for i in range(6))
    node = "class Node:\n    next: 'Node'\n    def m(self): ...\n"
    codebase = indexed(tmp_path, {"a.py": f"{node}def f(v0: Node):\n{steps}    v6.m()"})
    assert [(use.line, use.certainty) for use in codebase.uses("a.py", "Node.m")] == [(11, "certain")]
