"""The pytest plugin: narrows what is collected to the chosen tests, and records their outcomes.

As arguments, the chosen files would overrule the project's own settings.
"""

import os

import pytest
import volks_probe as probe

# What the tests start may not find this module.
PLUGINS = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name not in ("", __name__)]
if PLUGINS:
    os.environ["PYTEST_PLUGINS"] = ",".join(PLUGINS)


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config, args):
    """A threshold of pytest-cov would fail any part of the suite, and its tracer would displace ours."""
    if hasattr(early_config.known_args_namespace, "no_cov") and not probe.is_inside_a_test():
        early_config.known_args_namespace.no_cov = True
        args.append("--no-cov")
    yield


def pytest_configure(config):
    if not probe.is_inside_a_test():
        config.pluginmanager.register(Recorder(config), "volks-recorder")
        if probe.calls:
            config.pluginmanager.register(SharedFixtures(), "volks-shared-fixtures")


class SharedFixtures:
    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        if fixturedef.scope == "function":
            yield
        else:
            with probe.calls.shared_fixture(fixturedef.argname):
                yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item):
        probe.calls.request_fixtures(getattr(item, "fixturenames", ()))


class Recorder:
    def __init__(self, config):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)

    def name_of(self, node_id):
        path, *parts = node_id.split("::")
        return probe.name_of(os.path.join(self.root, path), *parts)

    if int(pytest.__version__.split(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path):
            return probe.is_left_out(collection_path) or None

    def pytest_collection_modifyitems(self, items):
        wanted = set(probe.REQUEST["tests"])
        if wanted:
            items[:] = [item for item in items if self.name_of(item.nodeid) in wanted]

    def pytest_collectreport(self, report):
        if not report.passed:
            probe.record(self.name_of(report.nodeid), report.outcome)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        probe.enter(self.name_of(item.nodeid))
        yield
        probe.leave()

    def pytest_runtest_logreport(self, report):
        is_subtest = hasattr(report, "context")
        if report.failed or report.outcome == "rerun":
            event = report.outcome
        elif is_subtest or (report.passed and report.when != "call"):
            return
        else:
            event = "skipped" if hasattr(report, "wasxfail") else report.outcome
        probe.record(self.name_of(report.nodeid), event)
