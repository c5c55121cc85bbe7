from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from crawlerhub.errors import UnavailableError
from crawlerhub.hub.db.postgres import MOST_AT_ONCE, Postgres
from crawlerhub.hub.state import datasets
from tests.databases import PgBouncer
from tests.hub.driver import Driver, bundle, done, product, shop
from tests.programs import wait_for

SESSION = (
    "SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'client_encoding'"
    " UNION SELECT name FROM pg_prepared_statements"
    " UNION SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"
)


def test_hubs_share_a_connection_of_pgbouncer_and_leave_nothing_on_it(
    postgres, tmp_path, opened, clock
):
    with closing(PgBouncer(postgres, tmp_path, pool_size=1)) as pooler:
        for price in (1, 2):
            hub = opened(pooler.url)
            hub.context.clock = clock
            assert Driver(hub, clock).crawl(shop(30, price=price)).state == "finished"
        assert [item.data["price"] for item in hub.items("shop")] == [2] * 30
        assert hub.write(lambda tx: tx.value("SHOW enable_seqscan")) == "off"
        with psycopg.connect(pooler.url) as other:
            assert other.execute(SESSION).fetchall() == []


def test_a_direct_connection_prepares_its_statements(postgres, opened, clock):
    hub = opened(postgres.new_database())
    Driver(hub, clock).start()
    assert hub.write(lambda tx: tx.exists("SELECT 1 FROM pg_prepared_statements"))


def test_a_dataset_that_the_statistics_lack_is_not_read_through_for_each_row(
    postgres, opened, clock
):
    def site(names):
        return {"/": done(*(f"/{name}" for name in names))} | {f"/{x}": product(x) for x in names}

    def rows_read():
        hub.close()  # A session reports its counts when it ends.
        others = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
        wait_for(lambda: len(admin.execute(others).fetchall()) == 1, "the hub's sessions to end")
        return admin.execute("SELECT SUM(idx_tup_read) FROM pg_stat_user_indexes").fetchone()[0]

    hub, size = opened(url := postgres.new_database()), 1200
    hub.context.clock, driver = clock, Driver(hub, clock)
    with psycopg.connect(url, autocommit=True) as admin:
        driver.crawl(site([f"old{n}" for n in range(size)]), task="old")
        admin.execute("ANALYZE")
        first = driver.crawl(site([f"p{n}" for n in range(size)]))
        driver.crawl(site([f"p{n}" for n in range(size // 4, size * 5 // 4)]))
        assert len(hub.items("shop", run=first.id, limit=10_000)) == size
        assert rows_read() < size * size * 2 / 3


def test_no_call_fails_for_a_restart_that_is_over(postgres, opened):
    hub = opened(postgres.new_database())
    hub.publish(bundle())
    postgres.stop()
    postgres.start()
    assert hub.status("shop").version == 1


def test_a_page_that_is_being_stored_keeps_its_worker_from_no_other_task(postgres, opened, clock):
    driver = Driver(opened(url := postgres.new_database()), clock)
    driver.start()
    [stored] = driver.lease()
    other = driver.start("other")
    clock.now += driver.hub.context.lease_seconds / 2  # The lease is due for renewal.
    with psycopg.connect(url) as storing:
        storing.execute("DELETE FROM queue WHERE token IS NOT NULL")
        grant = driver.ask(started=[stored.token])
    assert ([lease.run for lease in grant.leases], grant.recalled) == ([other], [])


def test_the_callers_of_a_locked_dataset_leave_connections_for_others(postgres, opened, clock):
    hub = opened(url := postgres.new_database())
    Driver(hub, clock).start()
    tried = set()

    def lock(caller):
        hub.write(lambda tx: (tried.add(caller), datasets.lock(tx, 1)))

    with ThreadPoolExecutor(MOST_AT_ONCE) as threads, psycopg.connect(url) as holder:
        holder.execute("SELECT 1 FROM datasets FOR NO KEY UPDATE")
        calls = [threads.submit(lock, caller) for caller in range(MOST_AT_ONCE)]
        wait_for(lambda: len(tried) == MOST_AT_ONCE)
        assert Driver(hub, clock).start("other")
        with pytest.raises(UnavailableError, match="locked"):
            hub.context.database.write(lambda tx: datasets.lock(tx, 1), patience=0)
        assert not any(call.done() for call in calls)
    assert [call.result() for call in calls] == [None] * MOST_AT_ONCE


@pytest.mark.parametrize("url", ["//me:p?w@db/hub", "//db/hub?password=p@w", "//me:p@w@db/hub"])
def test_its_name_holds_no_part_of_the_password(url):
    assert Postgres(f"postgresql:{url}").name == "postgresql://db/hub"
