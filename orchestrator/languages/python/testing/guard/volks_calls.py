"""Records which functions each test runs, from where, and which files it reads. It runs in the user's interpreter.

Each process appends JSON lines to its own `.calls` file: `["begin", test]`, and `["end", test, seen]` once all that the
test did there was seen. `["import", path, seen]` is what ran while a module was imported; with no path, it is what ran
outside any test.
"""

import atexit
import json
import os
import sys
import threading
from contextlib import contextmanager

CHECKOUT = os.environ.get("VOLKS_CHECKOUT", "") + os.sep
REPORTS = os.environ.get("VOLKS_REPORTS", "")
GUARD = os.path.dirname(__file__)
MAIN_THREAD = threading.get_ident()
READ = -1
"""In place of a function's first line: the file was read as data. Line 0 stands for a module's own code."""
# A library's decorator may stand between a call and the function that it means.
OUTSIDE_FRAMES = 2
WITHOUT_SITE_CUSTOMIZATION = {"-I", "-E", "-S"}

# Tests replace all sorts of things, and some do not put them back.
_open, _write, _close, _getpid, _getcwd = os.open, os.write, os.close, os.getpid, os.getcwd
_dumps, _normpath, _environ, _get_ident = json.dumps, os.path.normpath, os.environ, threading.get_ident


def inside(name):
    """The path from the checkout's root, or None. It does not touch the disk, which a test may have replaced."""
    try:
        whole = _normpath(name if name.startswith(os.sep) else _getcwd() + os.sep + name)
    except OSError:
        return None
    is_ours = whole.startswith(CHECKOUT) and "site-packages" not in whole and not name.startswith("<")
    return whole[len(CHECKOUT) :] if is_ours else None


class Paths(dict):
    def __missing__(self, name):
        self[name] = inside(name) if isinstance(name, str) else None
        return self[name]


_paths = Paths()
_test = ""
_seen = [set()]
"""Of (path, line, caller's path, caller's line): the test's, then those of the imports and fixtures under way."""
_imports = []
_fixtures = {}
_written_calls = set()
_installed = None


def on_event(frame, event, argument):
    """Serves as a trace function, which then sees only calls, and as a profile function."""
    if event == "call":
        # Reading `f_code` wakes the audit hook, so most frames are told by their globals.
        file = frame.f_globals.get("__file__")
        if file.__class__ is not str or _paths[file]:
            return on_call(frame)
    elif event == "return" and _imports and frame is _imports[-1]:
        _imports.pop()
        seen = end_nested()
        write("import", _paths[frame.f_code.co_filename], summary(seen))
    return None


def on_call(frame):
    code = frame.f_code
    path = _paths[code.co_filename]
    if not path:
        return None
    if code.co_name != "<module>":
        _seen[-1].add((path, code.co_firstlineno, *site_of(frame.f_back)))
        return None
    is_import = frame.f_globals.get("__spec__") and frame.f_globals.get("__name__") != "__main__"
    if is_import:
        _imports.append(frame)
        _seen.append(set())
    _seen[-1].add((path, 0, None, 0))
    return on_event if is_import else None


def site_of(frame):
    for _ in range(OUTSIDE_FRAMES + 1):
        if frame is None:
            break
        path = _paths[frame.f_code.co_filename]
        if path:
            return path, frame.f_lineno
        frame = frame.f_back
    return None, 0


def on_audit(event, arguments):
    if event == "open":
        on_open(arguments[0], arguments[2])
    elif event == "subprocess.Popen" and _test and not reports_back(arguments[1], arguments[3]):
        write("begin", _test)
    elif event == "sys.settrace" and _installed is sys.gettrace and _get_ident() == MAIN_THREAD:
        install_as_profile()


def on_open(file, flags):
    if not isinstance(file, (str, bytes, os.PathLike)) or flags & os.O_WRONLY:
        return
    path = inside(os.fsdecode(file))
    # Imports and tracebacks read source files too, far from any line of the project.
    if path and not path.endswith(".pyc") and (not path.endswith(".py") or site_of(sys._getframe(2))[0]):
        _seen[-1].add((path, READ, None, 0))


def reports_back(words, environment):
    """Whether a Python that this child is, or starts, will load this module."""
    variables = _environ if environment is None else environment
    is_loaded = GUARD in variables.get("PYTHONPATH", "") and "VOLKS_CURRENT_TEST" in variables
    return is_loaded and WITHOUT_SITE_CUSTOMIZATION.isdisjoint(map(str, words[1:2]))


@contextmanager
def shared_fixture(name):
    """It is set up once, and what it runs counts for every test that requests it."""
    _seen.append(set())
    try:
        yield
    finally:
        _fixtures.setdefault(name, set()).update(end_nested())


def request_fixtures(names):
    _seen[0].update(*(_fixtures.get(name, ()) for name in names))


def end_nested():
    seen = _seen.pop() if len(_seen) > 1 else set()
    if _test:
        _seen[0].update(seen)
    return seen


def switch_to(test):
    """The empty name stands for no test."""
    global _test
    seen, _seen[0] = _seen[0], set()
    if _test:
        write("end", _test, summary(seen))
    elif seen:
        write("import", "", summary(seen))
    if _installed() is not on_event:
        # A profiler took over, or an error such as too deep a recursion switched this one off.
        if _test:
            write("begin", _test)
        del _imports[:], _seen[1:]
        install()
    _test = test
    begin()


def begin():
    if _test:
        write("begin", _test)


def summary(seen):
    ran, calls = {}, []
    for call in list(seen):
        ran.setdefault(call[0], set()).add(call[1])
        if call[2] and call not in _written_calls:
            _written_calls.add(call)
            calls.append(call)
    return {"ran": {path: list(lines) for path, lines in ran.items()}, "calls": calls}


def write(*row):
    file = _open(REPORTS + os.sep + str(_getpid()) + ".calls", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    _write(file, _dumps(row).encode() + b"\n")
    _close(file)


def install():
    """A trace function is quicker. There can be only one, so this makes way for coverage.py or a debugger."""
    global _installed
    _installed = None
    if sys.gettrace():
        install_as_profile()
    else:
        threading.settrace(on_event)
        sys.settrace(on_event)
        _installed = sys.gettrace


def install_as_profile():
    global _installed
    threading.setprofile(on_event)
    sys.setprofile(on_event)
    _installed = sys.getprofile


def stop():
    global _installed
    switch_to("")
    _installed = None
    sys.setprofile(None)
    if sys.gettrace() is on_event:
        sys.settrace(None)


def start(test):
    """`test` is the one that started this process, if one did."""
    sys.addaudithook(on_audit)
    os.register_at_fork(after_in_child=begin)
    atexit.register(stop)
    install()
    switch_to(test)
