"""A command loads only what it needs."""

import subprocess
import sys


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
