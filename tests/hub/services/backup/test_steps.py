import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from crawlerhub.errors import CrawlerhubError, NotFoundError, StorageError, UsageError
from crawlerhub.hub.outputs import restored
from crawlerhub.hub.services.backup import file
from crawlerhub.hub.state.servers import Heartbeat
from tests.hub.driver import done, product, shop
from tests.released import hubs as released

pytestmark = pytest.mark.slow

RELEASED = Path(released.__file__).with_name("format_1")
SILENCE = "crawlerhub.hub.services.backup.postgres.SILENCE"


@pytest.fixture(autouse=True)
def short_silence(monkeypatch):
    monkeypatch.setattr(SILENCE, 0.1)
    monkeypatch.setattr("crawlerhub.hub.services.backup.sqlite._PATIENCE", 0.1)


def test_a_hub_moves_between_the_databases_with_every_value(place, laptop, backup, tables):
    kept = tables.keys() - {"restores"}
    odd = product("odd", text="tab\t 'quote' \\N \\ \r\n \0 €𝄞", number=0.1 + 0.2)
    with laptop.open() as driver:
        driver.crawl({"/": done("/odd", "/gone"), "/odd": odd})
        driver.ask(leaving=True)
    laptop.sql("UPDATE urls SET reason = ?, fetched = ?", "\\N\t\n€", 1_800_000_000.1234567)
    before = laptop.rows(*kept)
    assert str(laptop.back_up(backup)) == "1 task and 1 item"
    place.restore(backup)
    assert (place.rows(*kept), place.questions) == (before, [])
    place.back_up(backup)
    laptop.crawl(3)
    laptop.restore(backup)
    assert laptop.rows(*kept) == before
    assert os.listdir(backup.parent) == [backup.name]  # noqa: PTH208
    assert backup.stat().st_mode & 0o777 == 0o600


def test_both_take_all_of_postgres_also_behind_pgbouncer(places, pgbouncer, backup):
    place = places(pgbouncer)
    place.crawl(2)
    place.back_up(backup)
    listed = "information_schema.columns WHERE table_schema = current_schema()"
    columns = {
        (row["table_name"], row["column_name"]) for row in map(dict, place.rows(listed)[listed])
    }
    saved = file.tables_in(backup)
    assert columns == {(table, column) for table in saved for column in saved[table]}
    place.crawl(3)
    place.restore(backup)
    assert place.names() == ["p0", "p1"]


def test_a_backup_is_one_snapshot_and_lets_the_crawl_write(place, backup, monkeypatch):
    place.crawl(3)
    before, connect, sizes = place.rows(), file.connect, [5]

    def crawl_midway(*_):
        while sizes:
            place.crawl(sizes.pop())

    class Watched(sqlite3.Connection):
        def executemany(self, *arguments):  # The first table has been read from PostgreSQL.
            super().executemany(*arguments)
            crawl_midway()

    def copy_pages(source, target):
        source.backup(target, pages=1, progress=crawl_midway)

    with monkeypatch.context() as patch:
        patch.setattr(file, "copy_pages", copy_pages)
        patch.setattr(file, "connect", lambda path: sqlite3.connect(path, 5, 0, None, 1, Watched))
        place.back_up(backup)
    assert len(place.names()) == 5
    with closing(connect(backup)) as copy:
        for table, rows in before.items():
            found = copy.execute(f"SELECT * FROM {table}").fetchall()
            assert set(found) == {tuple(value for _, value in row) for row in rows}


def test_a_backup_that_fails_leaves_the_older_one(place, backup, monkeypatch):
    place.crawl(3)
    place.back_up(backup)
    older, connect = backup.read_bytes(), file.connect

    def on_a_full_disk(path):
        connection = connect(path)
        connection.execute("PRAGMA max_page_count = 3")
        return connection

    place.crawl(200)
    monkeypatch.setattr(file, "connect", on_a_full_disk)
    with pytest.raises(StorageError, match=f"Cannot write .*{backup.parent}.* disk is full"):
        place.back_up(backup)
    assert {path: path.read_bytes() for path in backup.parent.iterdir()} == {backup: older}


def test_an_empty_database_does_not_replace_a_backup(place, backup):
    with pytest.raises(NotFoundError, match="There is no hub at"):
        place.back_up(backup)
    assert not backup.parent.exists()


def test_the_database_is_not_its_own_backup(laptop):
    laptop.crawl(1)
    for step in (laptop.back_up, laptop.restore):
        with pytest.raises(UsageError, match="the hub's own database"):
            step(laptop.config.sqlite_path)


def test_a_released_database_is_backed_up_as_it_is_and_upgraded_by_the_restore(
    place, laptop, backup
):
    released.restore(RELEASED / released.kind_of(place.config.db) / "dump.sql", place.config.db)
    assert place.back_up(backup).format == place.back_up(backup).format == 1
    saved = backup.read_bytes()
    laptop.restore(backup)
    place.restore(backup)
    assert len(laptop.names()) == 13
    assert laptop.rows("items", "urls", "runs") == place.rows("items", "urls", "runs")
    assert backup.read_bytes() == saved


def test_a_plain_copy_of_a_released_database_restores(place, tmp_path):
    released.restore(RELEASED / "sqlite" / "dump.sql", f"sqlite:///{tmp_path}/copy.db")
    place.restore(tmp_path / "copy.db")
    assert len(place.names()) == 13


def test_a_run_goes_on_at_once_and_old_leases_count_for_nothing(place, backup):
    with place.open() as driver:
        run = driver.start(fetch={"delay": 0, "concurrency": 8})
        driver.report((driver.lease("old")[0], shop(3)["/"]), worker="old")
        held = driver.lease("old")
        Heartbeat(driver.hub.context).renew()
        place.back_up(backup)
    place.restore(backup)
    assert place.rows("servers", "workers") == {"servers": {}, "workers": {}}
    place.clock.now += 1.1  # A worker keeps its place in a host's line for a second.
    with place.open() as after:
        assert len(after.lease()) == len(held) == 3
        after.held["old"] = {}
        assert after.report((held[0], product("stale")), worker="old") == [False]
        after.held["a"].clear()
        assert after.work(run, shop(3)).state == "finished"
        assert after.names() == ["p0", "p1", "p2"]


def test_ids_given_out_since_the_backup_are_not_used_again(place, backup):
    place.crawl(1)
    place.back_up(backup)
    last = [place.crawl(2).id for _ in range(2)][-1]
    place.restore(backup)
    place.restore(backup)
    assert place.crawl(2).id == last + 1


def test_outputs_numbers_go_on_rising_after_the_clock_has_stepped_back(laptop, backup):
    def shift():
        with laptop.open() as driver:
            return driver.hub.context.database.read(restored.shift)

    laptop.crawl(1)
    laptop.back_up(backup)
    laptop.sql("UPDATE restores SET shift = ?", ahead := 2**52)
    laptop.crawl(5)
    laptop.restore(backup)
    assert shift() > ahead + 5


def test_the_ids_of_a_database_that_is_lost_are_not_used_again(place, laptop, backup):
    laptop.crawl(1)
    laptop.back_up(backup)
    last = [laptop.crawl(2).id for _ in range(3)][-1]
    place.restore(backup)
    assert place.crawl(2).id > last


def test_a_hub_that_is_running_is_not_restored(place, backup, monkeypatch):
    monkeypatch.setattr(SILENCE, 60)
    place.crawl(1)
    place.back_up(backup)
    place.crawl(2)
    stop = threading.Event()

    def work():
        while not stop.wait(0.02):
            place.clock.now += 3
            driver.ask()

    with place.open() as driver:
        driver.ask()
        (worker := threading.Thread(target=work)).start()
        try:
            with pytest.raises(StorageError, match="is in use"):
                place.restore(backup)
        finally:
            stop.set()
            worker.join()
    assert (place.names(), place.questions) == (["p0", "p1"], [])


def test_a_hub_that_starts_while_the_question_waits_is_not_restored(place, backup):
    place.crawl(1)
    place.back_up(backup)
    place.crawl(2)
    hub = place.open()

    class Starting(list):
        def append(self, _):
            hub.__enter__().ask()

    place.questions = Starting()
    with pytest.raises(StorageError, match="is in use"):
        place.restore(backup)
    hub.__exit__(None, None, None)
    assert place.names() == ["p0", "p1"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE crawlerhub_schema SET version = 999", "newer crawlerhub"),
        ("DROP TABLE crawlerhub_schema", "another program's"),
    ],
)
def test_a_newer_or_foreign_database_is_not_replaced(place, backup, change, cause):
    place.crawl(1)
    place.back_up(backup)
    place.crawl(2)
    place.sql(change)
    with pytest.raises(StorageError, match=cause):
        place.restore(backup)
    assert place.rows("items")["items"].total() == 2


@pytest.mark.parametrize("offset", [0, 8192])
def test_a_damaged_database_makes_no_backup_and_is_moved_aside_by_a_restore(laptop, backup, offset):
    laptop.crawl(2)
    laptop.back_up(backup)
    path = laptop.config.sqlite_path
    with path.open("r+b") as stream:
        stream.seek(offset)
        stream.write(b"x" * 4096)
    damaged = path.read_bytes()
    with pytest.raises(StorageError):
        laptop.back_up(backup)
    laptop.restore(backup)
    assert "is damaged" in laptop.questions[0]
    assert laptop.names() == ["p0", "p1"]
    assert [kept.read_bytes() for kept in path.parent.glob("hub.db.damaged-*")] == [damaged]


def test_a_value_that_postgres_refuses_undoes_all_and_other_tables_stay(
    places, postgres, laptop, backup
):
    server = places(postgres.new_database())
    server.crawl(2)
    server.sql("CREATE TABLE mine AS SELECT 1 AS n")
    before = server.rows()
    laptop.crawl(1)
    laptop.back_up(good := backup.with_name("good"))
    laptop.sql("UPDATE items SET key = ?", "\0")
    laptop.back_up(backup)
    with pytest.raises(CrawlerhubError, match="cannot hold this value"):
        server.restore(backup)
    assert server.rows() == before
    assert server.crawl(3).id == 2
    server.restore(good)
    assert (server.names(), server.rows("mine")["mine"].total()) == (["p0"], 1)
