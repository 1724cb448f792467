"""Records each test's outcome, and the lines that it ran, from inside the user's interpreter: keep this plain.

Volks leaves `request.json` in the folder `VOLKS_REPORTS`, and reads what every process wrote there.
"""

import atexit
import json
import os
import sys
import warnings
from importlib.util import find_spec, module_from_spec, spec_from_file_location

CHECKOUT = os.environ.get("VOLKS_CHECKOUT", "")
REPORTS = os.environ.get("VOLKS_REPORTS", "")
# A process that a test starts inherits it, so that its lines count for that test.
CURRENT_TEST = "VOLKS_CURRENT_TEST"
QUIET = ["no-data-collected", "no-ctracer", "trace-changed", "already-imported", "dynamic-conflict"]

with open(os.path.join(REPORTS, "request.json"), encoding="utf-8") as request:
    REQUEST = json.load(request)

# Tests replace all sorts of things, and some do not put them back.
_open, _write, _dumps, _getpid, _environ = os.open, os.write, json.dumps, os.getpid, os.environ
_coverage = None
calls = __import__("volks_calls") if REQUEST.get("observe") else None


def is_inside_a_test():
    """A runner that a test starts is part of that test, and its results are not the project's."""
    return CURRENT_TEST in _environ


def name_of(path, *parts):
    return "::".join((os.path.relpath(os.path.realpath(str(path)), CHECKOUT), *parts))


def is_left_out(path):
    """Whether a file or folder has none of the chosen test files."""
    inside = str(path) + os.sep
    return bool(REQUEST["files"]) and not any((file + os.sep).startswith(inside) for file in REQUEST["files"])


def record(test, event):
    file = _open(REPORTS + os.sep + str(_getpid()) + ".events", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    _write(file, _dumps([test, event]).encode() + b"\n")
    os.close(file)


def enter(test):
    record(test, "started")
    _environ[CURRENT_TEST] = ascii(test)
    _switch_to(test)
    if calls:
        calls.switch_to(test)


def leave():
    if calls:
        calls.switch_to("")
    _environ.pop(CURRENT_TEST, None)
    _switch_to("")


def _switch_to(test):
    if not _coverage:
        return
    try:
        if _coverage.current() is not _coverage:
            raise RuntimeError("the test command runs coverage.py itself")
        _coverage.switch_context(test)
    except Exception as error:
        _give_up(error)


def _start_coverage():
    global _coverage
    # The project's own coverage settings and data files are neither read nor written.
    coverage = _coverage_module().Coverage(
        data_file=os.path.join(REPORTS, "lines"), data_suffix=True, config_file=False, include=REQUEST["measure"]
    )
    coverage.set_option("run:disable_warnings", QUIET)
    if sys.version_info >= (3, 14):
        coverage.set_option("run:core", "ctrace")
    coverage.start()
    _coverage = coverage
    atexit.register(_save_coverage, coverage)
    if is_inside_a_test():
        _switch_to(_starting_test())


def _starting_test():
    from ast import literal_eval

    return literal_eval(_environ[CURRENT_TEST])


def _coverage_module():
    """The environment's own, or else Volks's, which is imported from where it is."""
    if not find_spec("coverage"):
        spec = spec_from_file_location("coverage", REQUEST["coverage"])
        sys.modules["coverage"] = module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules["coverage"])
        except Exception:
            del sys.modules["coverage"]
            raise RuntimeError("install coverage in the environment of the tests") from None
    return __import__("coverage")


def _save_coverage(coverage):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            coverage.stop()
            coverage.save()
    except Exception as error:
        _give_up(error)


def _give_up(error):
    global _coverage
    _coverage = None
    # A child of a test costs only its own lines.
    if not STARTED_BY_A_TEST:
        with open(os.path.join(REPORTS, "unmeasured"), "w", encoding="utf-8") as file:
            file.write(str(error))


STARTED_BY_A_TEST = is_inside_a_test()
if REQUEST["measure"]:
    try:
        _start_coverage()
    except Exception as error:
        _give_up(error)
if calls:
    calls.start(_starting_test() if STARTED_BY_A_TEST else "")
