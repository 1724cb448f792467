"""A command loads only what it needs."""

import subprocess
import sys

from orchestrator.index import Codebase


def test_a_question_about_python_loads_no_other_resolver_or_grammar(tmp_path):
    (tmp_path / "cart.py").write_text("def total():\n    return 1\n")
    program = "import sys, volks.cli\ntry: volks.cli.main()\nfinally: print(*sys.modules, file=sys.stderr)"
    question = ["analyze", "--json", "--repo", tmp_path, "Rename cart.total to amount"]

    done = subprocess.run([sys.executable, "-c", program, *question], capture_output=True, text=True, check=True)

    loaded = done.stderr.split()
    assert [name for name in loaded if name.startswith("orchestrator.languages.") and name.endswith(".names")] == [
        "orchestrator.languages.python.names"
    ]
    assert not [name for name in loaded if name.startswith("tree_sitter")]


def test_looking_for_a_module_among_indexed_scripts_loads_no_grammar(tmp_path):
    (tmp_path / "cart.ts").write_text("export function total() {}\n")
    Codebase.open(tmp_path)
    question = "print(Codebase.open(sys.argv[1]).module_paths('cart'), 'tree_sitter' in sys.modules)"
    program = f"import sys\nfrom orchestrator.index import Codebase\n{question}"

    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True, check=True)

    assert done.stdout == "['cart.ts'] False\n"
