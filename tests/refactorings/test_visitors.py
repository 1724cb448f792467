"""Methods that are found by the name of a class."""

import pytest

from tests.support.refactorings import change

RENAME = change("rename", "nodes.py:Leaf", "Tip")


def files(computed, method="visit_Leaf"):
    return {
        "nodes.py": "class Leaf: pass\n",
        "visitors.py": f"""
            class Visitor:
                def visit(self, node): return getattr(self, {computed}, lambda: "unknown")()
            class Printer(Visitor):
                def {method}(self): return "leaf"
                def count_Leaf(self): return 1
            """,
        "main.py": f"""
            from nodes import Leaf
            from visitors import Printer
            class Loud(Printer):
                def {method}(self): return super().{method}().upper()
            print(Printer().visit(Leaf()), Loud().visit(Leaf()))
            """,
    }


@pytest.mark.parametrize(
    ("computed", "old", "new"),
    [
        ('f"visit_{type(node).__name__}"', "visit_Leaf", "visit_Tip"),
        ('"visit" + node.__class__.__name__', "visitLeaf", "visitTip"),
        ("'on_%s' % type(node).__name__.lower()", "on_leaf", "on_tip"),
        ('"visit_{}".format(type(node).__name__)', "visit_Leaf", "visit_Tip"),
    ],
)
def test_a_visitors_methods_follow_the_class_that_they_are_named_after(project, computed, old, new):
    done = project(files(computed, old)).refactor(RENAME)
    assert done.text("main.py").count(new) == 2
    assert f"def {new}(" in done.text("visitors.py")
    assert "def count_Leaf(" in done.text("visitors.py")
    assert "visitors.py:2 finds it by the class's name" in done.notice("RENAMED_TOO")


@pytest.mark.parametrize(
    ("case", "old", "new"), [("", "visit_Leaf", "visit_Tip"), (".lower()", "visit_leaf", "visit_tip")]
)
def test_the_name_of_the_class_may_pass_through_a_variable(project, case, old, new):
    helper = f"def method_of(node):\n    kind = type(node).__name__{case}\n    return f'visit_{{kind}}'\n"
    given = files("__import__('names').method_of(node)", old) | {"names.py": helper}
    assert f"def {new}(" in project(given).refactor(RENAME).text("visitors.py")


@pytest.mark.parametrize(
    "other",
    [
        "class Leaf: pass\nclass Other:\n    def visit_Leaf(self): pass\n",
        "import ast\n\nclass Other(ast.NodeVisitor):\n    def visit_Leaf(self): pass\n",
    ],
    ids=["a namesake", "a library's visitor"],
)
def test_a_method_that_may_be_for_another_class_is_listed_and_left(project, other):
    given = files('f"visit_{type(node).__name__}"') | {"main.py": "", "other.py": other}
    done = project(given).refactor(RENAME)
    assert "other.py" not in done.changed
    assert "since it may be for another class: other.py:" in done.notice("UNCERTAIN_USE")
