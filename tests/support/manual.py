"""The examples of the manual's page on the Python API."""

import re
from pathlib import Path

PYTHON_PAGE = Path(__file__).parents[2] / "docs/reference/python.md"


def python_examples():
    """The code of each example, by the heading above it."""
    page = PYTHON_PAGE.read_text("utf-8")
    return dict(re.findall(r"^## ([^\n]+)\n(?:(?!^## ).)*?^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
