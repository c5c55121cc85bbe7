"""What /healthz says of the database."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg
import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import StorageError
from crawlerhub.hub.services import readiness
from tests.databases import Cable
from tests.hub.driver import bundle
from tests.programs import wait_for
from tests.web.servers import Caller, served

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def short_memory(monkeypatch):
    monkeypatch.setattr(readiness, "FRESH", 0)


@contextmanager
def healthy(url):
    """Gives a hub, and a function that waits for a cause. The hub must be healthy again after."""
    with closing(open_local_hub(Config(db=url))) as hub, served(hub) as at, Caller(at) as api:

        def expect(cause):
            wait_for(lambda: api.get("/healthz").json() == {"error": cause}, cause)
            assert api.get("/healthz").status_code == 503

        assert api.get("/healthz").json() == {"status": "ok"}
        yield hub, expect
        wait_for(lambda: api.get("/healthz").ok, "the hub to recover")


def test_a_write_that_found_no_room_counts_though_a_small_one_fits(tmp_path, monkeypatch):
    def fill(tx):
        tx.run("PRAGMA max_page_count = 1")
        tx.run("INSERT INTO sign_ins VALUES (?, 0)", "x" * 100_000)

    with healthy(f"sqlite:///{tmp_path}/hub.db") as (hub, expect):
        with pytest.raises(StorageError):
            hub.write(fill)
        expect("The database cannot write. Its disk may be full.")
        monkeypatch.setattr(readiness, "FULL_FOR", 0)


def test_a_full_disk_shows_before_any_write_fails(tmp_path, monkeypatch):
    full = shutil.disk_usage(tmp_path)._replace(free=4096)
    monkeypatch.setattr(readiness, "FULL_FOR", 0)
    with healthy(f"sqlite:///{tmp_path}/hub.db") as (_, expect), monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda path: full)
        expect("The database cannot write. Its disk may be full.")


def test_a_read_only_postgresql_shows(postgres):
    with healthy(postgres.new_database()) as (_, expect), psycopg.connect(postgres.url) as admin:
        admin.autocommit = True
        try:
            admin.execute("ALTER SYSTEM SET default_transaction_read_only = on")
            admin.execute("SELECT pg_reload_conf()")
            expect("The database is read-only.")
        finally:
            admin.execute("ALTER SYSTEM RESET ALL")
            admin.execute("SELECT pg_reload_conf()")


def test_a_silent_postgresql_shows(postgres, monkeypatch):
    with closing(Cable(postgres.new_database())) as cable, healthy(cable.url) as (_, expect):
        monkeypatch.setattr(readiness, "DEADLINE", 0.5)
        cable.cut()
        expect("The database does not answer.")
        cable.mend()


def test_a_hub_stores_nothing_once_another_has_upgraded_the_database(database_url):
    with healthy(database_url) as (hub, expect):
        hub.write(lambda tx: tx.run("UPDATE crawlerhub_schema SET version = version + 1"))
        expect("A newer crawlerhub has upgraded the database. Upgrade this hub.")
        with pytest.raises(StorageError, match="newer crawlerhub"):
            hub.publish(bundle())
        hub.context.database.version += 1


def test_many_callers_share_one_probe(local_hub, monkeypatch):
    monkeypatch.setattr(readiness, "FRESH", 600)
    probes = []
    monkeypatch.setattr(local_hub.context.database, "require_room", probes.append)

    def ask(_):
        with Caller(url) as api:
            return api.get("/healthz").status_code

    with served(local_hub) as url, ThreadPoolExecutor(8) as threads:
        assert set(threads.map(ask, range(40))) == {200}
    assert len(probes) == 1
