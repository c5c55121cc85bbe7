"""A hub with the task `shop`, and HTTP requests to it as any program might send them."""

from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from tests.hub.driver import bundle
from tests.web.servers import Caller, served


@pytest.fixture
def hub(tmp_path):
    with closing(open_local_hub(Config(db=f"sqlite:///{tmp_path}/hub.db"))) as hub:
        hub.publish(bundle())
        yield hub


@pytest.fixture
def api(hub):
    with served(hub) as url, Caller(url) as caller:
        yield caller
