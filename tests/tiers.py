"""Keeps the quick tests apart from the slow ones, which start a server or another program.

A test is slow if it uses one of SLOW_FIXTURES or has the mark `slow`. Any other test fails if it
listens on a socket or starts a program, such as a crawl. So `make test-quick` stays quick.
"""

import socket
import subprocess

import pytest

SLOW_FIXTURES = {
    *("sites", "proxies"),  # web servers
    *("postgres", "pgbouncer", "mariadb", "mongo", "opensearch", "redis"),
    *("served", "api", "address"),  # the hub's server
    "browser",
}
_STARTED = pytest.StashKey[list[str]]()


@pytest.hookimpl(tryfirst=True)  # before -m reads the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Notes what a test starts, and what its fixtures of any scope do."""
    started = item.stash[_STARTED] = []
    real_listen, real_start = socket.socket.listen, subprocess.Popen.__init__

    def listen(listener, *arguments):
        started.append(f"a server on {listener.getsockname()}")
        real_listen(listener, *arguments)

    def start(process, args, *arguments, **options):
        # Extraction keeps one child process for risky pages, which quick tests may use.
        if "crawlerhub.extract" not in str(args):
            started.append(f"the program {args}")
        real_start(process, args, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("slow"):
            patch.setattr(socket.socket, "listen", listen)
            patch.setattr(subprocess.Popen, "__init__", start)
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    yield
    if started := item.stash[_STARTED]:
        advice = "Give it @pytest.mark.slow, or name its fixture in tests/tiers.py."
        pytest.fail(f"This quick test started {started[0]}. {advice}", pytrace=False)
