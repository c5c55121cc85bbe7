"""Fixtures for a fleet: a real Redis, and `crawlerhub serve` as a process."""

from contextlib import closing

import pytest

from tests.cluster.servers import RedisServer, Served


@pytest.fixture
def redis(tmp_path):
    with closing(RedisServer(tmp_path)) as server:
        yield server


@pytest.fixture
def served(project):
    """Not started yet."""
    with closing(Served(project)) as hub:
        yield hub
