"""A hub whose cable to PostgreSQL has gone silent looks to the server just like a frozen one."""

import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from crawlerhub.errors import UnavailableError
from crawlerhub.hub.db import watchdog
from crawlerhub.hub.state import datasets
from tests.hub.driver import bundle
from tests.programs import wait_for

MARK = "UPDATE datasets SET waiting = waiting + ?"


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(watchdog, "TICK", 0.15)


@pytest.fixture(params=["direct", "pgbouncer"])
def url(request, postgres, opened):
    pooled = request.param == "pgbouncer"
    url = request.getfixturevalue("pgbouncer") if pooled else postgres.new_database()
    hub = opened(url)
    hub.publish(bundle())
    hub.start("shop")
    return url


def marked(hub):
    return hub.write(lambda tx: datasets.lock(tx, 1)["waiting"])


def after_a_batch(tx, cable):
    tx.many(MARK, [(1,), (1,)])
    cable.cut()


def within_a_batch(tx, cable):
    cable.cut(after=20_000)
    tx.many(MARK, [(1,)] * 2000)


def within_a_result(tx, cable):
    cable.cut(after=20_000)
    tx.column("SELECT repeat('x', 1000000) FROM generate_series(1, 40)")


@pytest.mark.parametrize("freeze", [after_a_batch, within_a_batch, within_a_result])
def test_a_frozen_hub_loses_its_locks_stores_nothing_and_recovers(url, opened, cables, freeze):
    cable = cables(url)
    frozen, other = opened(cable.url), opened(url)

    def work(tx):
        tx.run(MARK, 1)
        freeze(tx, cable)

    with ThreadPoolExecutor() as threads:
        call = threads.submit(frozen.write, work)
        wait_for(lambda: cable.silent)
        assert marked(other) == 0
        with pytest.raises(UnavailableError, match="does not answer"):
            call.result()
    cable.mend()
    assert wait_for(lambda: [marked(frozen)]) == [0]


def test_a_frozen_hubs_other_transactions_leave_the_line_for_a_lock(url, opened, cables):
    cable = cables(url)
    frozen, other = opened(cable.url), opened(url)
    waiting = "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    with ThreadPoolExecutor(3) as threads, psycopg.connect(url) as holder:
        holder.execute("SELECT 1 FROM datasets FOR UPDATE")
        for _ in range(3):
            threads.submit(marked, frozen)
        wait_for(lambda: other.write(lambda tx: tx.value(waiting)) == 3)
        cable.cut()
        wait_for(lambda: other.write(lambda tx: tx.value(waiting)) == 0)


def test_slow_transactions_of_a_healthy_hub_or_another_program_are_left_alone(url, opened):
    slow, other = opened(url), opened(url)
    long = (watchdog.SILENT + 3) * watchdog.TICK

    def work(tx):
        tx.many(MARK, [(1,), (1,)])
        time.sleep(long)
        tx.run("SELECT pg_sleep(?)", long)

    with ThreadPoolExecutor() as threads, psycopg.connect(url) as program:
        program.execute("SELECT 1 FROM tasks FOR KEY SHARE")
        call = threads.submit(slow.write, work)
        wait_for(lambda: marked(other) == 2 or call.done())
        call.result()
        program.execute("SELECT 1")
