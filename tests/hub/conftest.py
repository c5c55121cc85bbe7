"""The contract suite's fixtures: every test runs on each kind of hub."""

from contextlib import closing

import pytest

from crawlerhub.connect import Config, open_local_hub
from tests.hub.driver import Clock, Driver


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def local_hub(database_url, clock):
    with closing(open_local_hub(Config(db=database_url))) as hub:
        hub.context.clock = clock
        yield hub


@pytest.fixture
def hub(local_hub):
    return local_hub


@pytest.fixture
def driver(hub, clock):
    return Driver(hub, clock)
