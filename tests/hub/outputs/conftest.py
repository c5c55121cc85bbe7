"""A hub on SQLite whose outputs a test delivers by hand, and targets for them."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg
import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.services.runner import after_crawl
from tests.hub.driver import Driver, bundle, done
from tests.hub.outputs.mariadb import MariaServer


class Sender(Driver):
    def __init__(self, url, clock, folder):
        super().__init__(_open(url, clock), clock)
        self._url, self.folder = url, folder

    def send(self, outputs, *items, params=None, **rule):
        """Crawl a page that holds these items, deliver, and give the first output's status."""
        self.clock.now += 1
        if params is not None:
            self.hub.publish(bundle(outputs=outputs, params={"city": "A"}))
            run = self.hub.start("shop", params)
        else:
            run = self.start(outputs=outputs, **rule)
        self.work(run, {"/": done("/all"), "/all": done(items=items)})
        after_crawl(self.hub, run, self.folder)
        return next(iter(self.hub.status("shop").outputs), None)

    @contextmanager
    def stopped(self):
        """The hub is closed meanwhile, and a new one then takes its place."""
        self.close()
        yield
        self.hub = _open(self._url, self.clock)

    def close(self):
        self.hub.close()


def _open(url, clock):
    hub = open_local_hub(Config(db=url))
    hub.context.clock = clock
    return hub


@pytest.fixture
def sender(tmp_path, clock):
    with closing(Sender(f"sqlite:///{tmp_path}/own/hub.db", clock, tmp_path)) as sender:
        yield sender


class Database:
    """An SQL target. Calling it runs a statement there."""

    def __init__(self, kind, url, connect):
        self.kind, self.output, self._connect = kind, {"sql": url}, connect

    def __call__(self, sql):
        with closing(self._connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            rows = list(cursor.fetchall()) if cursor.description else None
            connection.commit()
        return rows


@pytest.fixture(scope="session")
def mariadb(tmp_path_factory):
    with closing(MariaServer(tmp_path_factory.mktemp("mariadb"))) as server:
        yield server


@pytest.fixture(
    params=["sqlite", *(pytest.param(n, marks=pytest.mark.slow) for n in ("postgres", "mariadb"))]
)
def db(request, tmp_path):
    if (kind := request.param) == "sqlite":
        return Database(kind, "sqlite:///shop.db", lambda: sqlite3.connect(tmp_path / "shop.db"))
    server = request.getfixturevalue(kind)
    name = server.new_database()
    if kind == "postgres":
        return Database(kind, name, lambda: psycopg.connect(name))
    return Database(kind, server.url(name), lambda: server.connect(name))
