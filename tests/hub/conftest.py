"""The contract suite's fixtures: every test runs on each kind of hub."""

from contextlib import closing

import pytest

from crawlerhub.client import HttpHub
from crawlerhub.connect import Config, open_local_hub
from tests.hub.driver import Clock, Driver
from tests.web.servers import served


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def local_hub(database_url, clock):
    with closing(open_local_hub(Config(db=database_url))) as hub:
        hub.context.clock = clock
        yield hub


@pytest.fixture(params=["inline", "http"])
def hub(request, local_hub):
    if request.param == "inline":
        yield local_hub
    else:
        with served(local_hub) as url, closing(HttpHub(url)) as client:
            yield client


@pytest.fixture
def driver(hub, clock):
    return Driver(hub, clock)
