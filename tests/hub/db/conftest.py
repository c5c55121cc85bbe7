from contextlib import ExitStack, closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from tests.databases import Cable


@pytest.fixture
def opened():
    """Opens hubs on a database's URL."""
    with ExitStack() as stack:
        yield lambda url: stack.enter_context(closing(open_local_hub(Config(db=url))))


@pytest.fixture
def cables():
    with ExitStack() as stack:
        yield lambda url: stack.enter_context(closing(Cable(url)))
