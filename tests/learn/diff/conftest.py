from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.learn.diff import diff_dataset
from crawlerhub.rules import load
from tests.hub.driver import Clock, Driver
from tests.learn.diff.shop import edited


@pytest.fixture
def driver(tmp_path):
    with closing(open_local_hub(Config(db=f"sqlite:///{tmp_path}/hub.db"))) as hub:
        hub.context.clock = Clock()
        yield Driver(hub, hub.context.clock)


@pytest.fixture
def compare(driver):
    hub = driver.hub
    return lambda **edit: diff_dataset(hub, {}, load(hub.bundle("shop")), load(edited(**edit)))
