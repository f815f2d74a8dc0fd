"""Settings for the whole suite."""

import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from gaintree.cli import run

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and a test that presses it would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
if os.name == "posix":  # and so it is with a hang-up, under `nohup`
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_configure():
    """Idle threads of BLAS and OpenMP spin, and would take the time of the other test processes."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_modifyitems(config, items):
    """Leaves out the tests of the other kind of system. A skip would fail in `.ci/run`."""
    other = "posix" if os.name == "nt" else "windows"
    config.hook.pytest_deselected(items=[each for each in items if each.get_closest_marker(other)])
    items[:] = [each for each in items if not each.get_closest_marker(other)]


def pytest_collection_finish():
    """Hides the collected tests and their modules from the garbage collector, to spare its time."""
    gc.freeze()


def failed_if_skipped(report):
    """`.ci/run` provides everything that a test may need, so there a skip hides a fault."""
    if report.skipped and os.environ.get("GAINTREE_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return failed_if_skipped((yield))


@pytest.fixture
def printed(capsys):
    """Runs a command line that must succeed, and gives its standard output."""

    def printed(line, *more):
        status = run([*line.split(), *more])
        out, err = capsys.readouterr()
        assert status == 0, err
        return out

    return printed
