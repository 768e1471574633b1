import os

import pytest
from support.harness import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Ends the run with one line that any CI can read."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return

    def count(*outcomes):
        return sum(len(reporter.stats.get(outcome, [])) for outcome in outcomes)

    failed = count("failed", "error") + int(os.environ.get("LINT_FAILURES", 0))
    print(f"{count('passed')} passed, {failed} failed")
