"""Writes surface.json. Run it with the Python of a checkout of the release, in which that checkout is installed:

RELEASE/.venv/bin/python tests/release/record_surface.py
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import volks

RELEASE = "e07eeb1"
HERE = Path(__file__).resolve().parent


def use_the_release():
    """Refuses any other Volks. Then `tests.release` is this folder, and `tests.support` the release's own."""
    checkout = Path(volks.__file__).parents[1]
    described = subprocess.check_output(["git", "describe", "--always", "--dirty", "--exclude=*"], cwd=checkout)
    if not described.decode().startswith(RELEASE) or b"dirty" in described:
        sys.exit(f"{checkout} is not a clean checkout of {RELEASE}")
    sys.path[:1] = [str(checkout), str(HERE.parents[1])]
    for name in list(os.environ):
        if name.startswith(("VOLKS_", "OPENAI_", "ANTHROPIC_", "OTEL_")):
            del os.environ[name]
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull


def main():
    use_the_release()
    from tests.release import python_names, surface

    modules = sorted((python_names.exported_names() | python_names.TAUGHT).items())
    recorded = {"python": {module: python_names.of_module(module, names) for module, names in modules}}
    for section in surface.SECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["VOLKS_HOME"] = f"{folder}/home"
            recorded[section.__name__] = section(Path(folder))
    (HERE / "surface.json").write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main()
