"""A pytest plugin that records which test files run each function: the truth that test choice is measured against.

cd PROJECT && PYTHONPATH=src:VOLKS/benchmarks/index TRACE_TO=calls.json python -m pytest -p trace_calls
"""

import json
import os
import sys
import threading
from collections import defaultdict
from pathlib import Path

import pytest

_ran = defaultdict(set)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    seen = _ran[item.nodeid.partition("::")[0]]

    def note(frame, _event, _argument):
        seen.add((frame.f_code.co_filename, frame.f_code.co_qualname))

    threading.settrace(note)
    sys.settrace(note)
    yield
    sys.settrace(None)


def pytest_sessionfinish(session):
    root, tests = session.config.rootpath, defaultdict(list)
    for test, functions in sorted(_ran.items()):
        for file, name in functions:
            if "<" not in name and Path(file).is_relative_to(root):
                tests[f"{Path(file).relative_to(root).as_posix()}::{name}"].append(test)
    Path(os.environ["TRACE_TO"]).write_text(json.dumps(tests, sort_keys=True))
