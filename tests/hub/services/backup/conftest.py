"""Hubs that are opened and closed again, as a restore needs them closed."""

from collections import Counter
from contextlib import closing, contextmanager

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_database, open_local_hub
from crawlerhub.hub.services.backup import file, steps
from tests.hub.driver import Driver, shop


class Place:
    """A database that may hold a hub."""

    def __init__(self, url, clock, tables):
        self.config, self.clock, self.tables = Config(db=url), clock, tables
        self.questions = []

    @contextmanager
    def open(self):
        with closing(open_local_hub(self.config)) as hub:
            hub.context.clock = self.clock
            yield Driver(hub, self.clock)

    def crawl(self, size, **rule):
        with self.open() as driver:
            run = driver.crawl(shop(size), **rule)
            driver.ask(leaving=True)
            return run

    def names(self):
        with self.open() as driver:
            return driver.names()

    def back_up(self, path):
        with closing(open_database(self.config)) as database:
            return steps.back_up(database, path)

    def restore(self, path):
        with closing(open_database(self.config)) as database:
            return steps.restore(database, path, self.questions.append)

    def sql(self, statement, *params):
        with closing(open_database(self.config)) as database:
            database.write(lambda tx: tx.run(statement, *params))

    def rows(self, *tables):
        def read(tx):
            return {
                table: Counter(
                    tuple(dict(row).items()) for row in tx.execute(f"SELECT * FROM {table}", ())
                )
                for table in tables or self.tables
            }

        with closing(open_database(self.config)) as database:
            return database.read(read)


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    return file.create(tmp_path_factory.mktemp("schema") / "hub.db")


@pytest.fixture
def places(clock, tables):
    return lambda url: Place(url, clock, tables)


@pytest.fixture
def place(places, database_url):
    return places(database_url)


@pytest.fixture
def laptop(places, tmp_path):
    return places(f"sqlite:///{tmp_path}/laptop/hub.db")


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backups" / "hub.backup"
