"""The contract suite's fixtures: each kind of hub, and each kind of database."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.migrate import migrate
from crawlerhub.hub.db.sqlite import Sqlite
from crawlerhub.protocol.client import HttpHub
from tests.hub.driver import Clock, Driver
from tests.hub.row_types import misfits
from tests.mongo import MongoServer
from tests.web.servers import served


def pytest_collection_modifyitems(items):
    """A test over HTTP sends PostgreSQL the same statements as it would in-process."""
    names = {item.nodeid for item in items}

    def is_covered(item):
        twin = item.nodeid.replace("inline", "http")
        return twin != item.nodeid and twin in names and "postgres" in item.name.partition("[")[2]

    items[:] = [item for item in items if not is_covered(item)]


@pytest.fixture(scope="package", autouse=True)
def checked_rows():
    """mypy trusts the row type that a query names, so these tests check it against the rows."""
    unchecked, wrong = Tx.all, set()

    def checked(tx, kind, sql, *params):
        rows = unchecked(tx, kind, sql, *params)
        wrong.update((kind.__name__, name, sql) for row in rows for name in misfits(row, kind))
        return rows

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tx, "all", checked)
        yield
    assert not wrong


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """An SQLite file with the schema alone, which is quicker to copy than to make."""
    path = tmp_path_factory.mktemp("migrated") / "hub.db"
    with closing(Sqlite(path)) as database:
        migrate(database)
    return path


@pytest.fixture
def local_hub(database_url, clock, migrated, tmp_path):
    if database_url.startswith("sqlite") and not (tmp_path / "hub.db").exists():
        shutil.copy(migrated, tmp_path / "hub.db")
    with closing(open_local_hub(Config(db=database_url))) as hub:
        hub.context.clock = clock
        yield hub


@pytest.fixture(scope="session")
def cleaners():
    """A web server sleeps a fifth of a second while it stops, which no test need wait for."""
    with ThreadPoolExecutor() as threads:
        yield threads


@pytest.fixture(params=["inline", pytest.param("http", marks=pytest.mark.slow)])
def hub(request, local_hub, cleaners):
    if request.param == "inline":
        yield local_hub
    else:
        server = ExitStack()
        with closing(HttpHub(server.enter_context(served(local_hub)))) as client:
            yield client
        cleaners.submit(server.close)


@pytest.fixture
def driver(hub, clock):
    return Driver(hub, clock)


@pytest.fixture
def local(local_hub, clock):
    """A driver for what the hub does by itself, which no client can ask for."""
    return Driver(local_hub, clock)


@pytest.fixture(scope="session")
def mongo(tmp_path_factory):
    """A test that stops it starts it again."""
    with closing(MongoServer(tmp_path_factory.mktemp("mongodb"))) as server:
        yield server
