"""Fixtures for tests that crawl: loopback sites, and a folder to run commands in."""

import gc
import signal
from contextlib import ExitStack, closing

import pytest

from tests.sites import Site

pytest_plugins = ["tests.databases", "tests.tiers", "tests.crawl.tinyproxy"]


@pytest.fixture
def sites():
    """Makes sites, each on a port of its own and so a host of its own."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(Site(**options)))


@pytest.fixture
def site(sites):
    return sites()


@pytest.fixture
def project(tmp_path):
    from tests.projects import Project

    with closing(Project(tmp_path)) as project:
        yield project


def pytest_configure():
    """A script's background job ignores Ctrl-C, and so would every command that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """Spare every full collection the thousands of tests, and all that they have imported."""
    gc.freeze()


def pytest_make_parametrize_id(val, argname):
    """Gzipped bytes hold the time, and parallel workers must agree on every test's name."""
    return argname if isinstance(val, bytes) else None
