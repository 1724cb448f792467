"""Records the outcomes of unittest, and of the runners that are built on it, such as Django's."""

import functools
import os
import re
import sys
import unittest

import volks_probe as probe

EVENTS = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "skipped",
}
FIXTURE = re.compile(r"(?:setUp|tearDown)(Class|Module) \((.+)\)")

running = []
"""The result that the test under way reports to."""
subtests = set()
"""The outcomes of its subtests so far, but for failures."""


def file_of(module):
    path = getattr(sys.modules.get(module), "__file__", None)
    files = (os.path.join(folder, *module.split(".")) + end for folder in sys.path for end in (".py", "/__init__.py"))
    return path or next(filter(os.path.exists, files), module)


def name_of(test):
    kind, fixture = type(test), FIXTURE.fullmatch(test.id())
    if fixture and fixture.group(1) == "Module":
        return probe.name_of(file_of(fixture.group(2)))
    if fixture:
        module, _, name = fixture.group(2).rpartition(".")
        return probe.name_of(file_of(module), name)
    if kind.__module__ == "unittest.loader":  # Stands for a module that could not be imported, or that was skipped.
        return probe.name_of(file_of(getattr(test, "volks_module", test._testMethodName)))
    if kind.__module__ in ("doctest", "unittest.case"):
        return test.id()
    return probe.name_of(file_of(kind.__module__), kind.__name__, test._testMethodName)


def is_ours(result):
    return running == [result] or not (running or probe.is_inside_a_test())


def observe(method, observer):
    original = getattr(unittest.TextTestResult, method)

    @functools.wraps(original)
    def observed(result, test, *arguments, **keywords):
        if is_ours(result):
            observer(result, test, *arguments)
        return original(result, test, *arguments, **keywords)

    setattr(unittest.TextTestResult, method, observed)


def on_start(result, test):
    result.failfast = False
    running.append(result)
    probe.enter(name_of(test))


def on_stop(result, test):
    # If one of its subtests was skipped, unittest reports no outcome for the test itself.
    if "skipped" in subtests:
        probe.record(name_of(test), "passed" if "passed" in subtests else "skipped")
    subtests.clear()
    del running[:]
    probe.leave()


def on_subtest(result, test, subtest, error):
    if error:
        probe.record(name_of(test), "failed")
    else:
        subtests.add("passed")


def on_outcome(event, result, test, *details):
    if hasattr(test, "test_case"):
        subtests.add(event)
    else:
        probe.record(name_of(test), event)


def load_named(loader, name, module=None, original=unittest.TestLoader.loadTestsFromName):
    """One module that cannot be imported must not end the run."""
    if probe.is_inside_a_test():
        return original(loader, name, module)
    try:
        suite = original(loader, name, module)
    except Exception:
        suite = unittest.loader._make_failed_import_test(name, loader.suiteClass)[0]
    for test in suite if isinstance(suite, unittest.TestSuite) else ():
        if type(test).__module__ == "unittest.loader":
            test.volks_module = name
    return suite


def matches(loader, name, path, pattern, original=unittest.TestLoader._match_path):
    """Discovery goes as the project has set it up, narrowed to the chosen files."""
    return original(loader, name, path, pattern) and (probe.is_inside_a_test() or not probe.is_left_out(path))


def install():
    observe("startTest", on_start)
    observe("stopTest", on_stop)
    observe("addSubTest", on_subtest)
    for method, event in EVENTS.items():
        observe(method, functools.partial(on_outcome, event))
    unittest.TestLoader.loadTestsFromName = load_named
    unittest.TestLoader._match_path = matches


if __name__ == "__main__":
    # Under `python -S` nothing has imported this module yet.
    __import__("volks_unittest")
    sys.argv[0] = "python -m unittest"
    unittest.main(module=None)
else:
    install()
