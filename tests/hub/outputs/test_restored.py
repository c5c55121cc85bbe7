import json
import sqlite3
import subprocess
from contextlib import closing

import psycopg
import pytest

from crawlerhub.hub.outputs.restored import after_restore
from tests.hub.outputs.conftest import Sender
from tests.programs import need

FILE = {"jsonl": "shop.jsonl"}


def named(names):
    return [{"name": name} for name in names]


def lines(folder):
    return [json.loads(line) for line in (folder / "shop.jsonl").read_text().splitlines()]


def copy(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def back_up(sender):
    """Gives a function that puts the backup back, and leaves the hub to notice."""
    path, backup = sender.hub.context.database.path, sender.folder / "backup.db"
    copy(path, backup)

    def restore():
        with sender.stopped():
            copy(backup, path)

    return restore


def test_a_table_ends_with_the_hubs_items_and_keeps_all_other_rows(sender, db):
    sender.send(db.output, *named("ab"), params={"city": "B"})
    sender.send(db.output, *named("abc"), params={})
    restore = back_up(sender)
    db("ALTER TABLE shop ADD note TEXT")
    db("UPDATE shop SET note = 'mine'")
    db("INSERT INTO shop (_id, _dataset, name) VALUES ('1', 'other', 'o'), ('2', 'SHOP', 'o')")
    sender.send(db.output, {"name": "a", "price": 1}, *named("cxy"), params={})
    sender.send(db.output, *named("xy"), params={"city": "C"})
    restore()
    sender.send(db.output, *named("abcd"), params={})
    sender.send(db.output, *named("x"), params={"city": "C"})
    assert sorted(db("SELECT _dataset, name, note FROM shop")) == [
        ("SHOP", "o", None),
        ("other", "o", None),
        *[("shop", "a", "mine"), ("shop", "b", None), ("shop", "c", "mine"), ("shop", "d", None)],
        *[("shop (city=B)", "a", "mine"), ("shop (city=B)", "b", "mine")],
        ("shop (city=C)", "x", None),
    ]
    assert db("SELECT price FROM shop WHERE _dataset = 'shop' AND name = 'a'") == [(None,)]


def test_a_collection_ends_with_the_hubs_items(sender, mongo):
    output = {"mongodb": mongo.url, "collection": "restored"}
    sender.send(output, *named("z"), params={"city": "B"})
    sender.send(output, *named("ab"), params={})
    restore = back_up(sender)
    sender.send(output, *named("axy"), params={})
    restore()
    sender.send(output, *named("ab"), params={})
    assert sorted(one["name"] for one in mongo.documents("restored")) == ["a", "b", "z"]


def test_the_rows_of_a_task_that_is_deleted_after_a_restore_stay(sender, db):
    sender.hub.write(lambda tx: after_restore(tx, sender.clock.now))
    sender.send(db.output, *named("a"))
    sender.hub.delete("shop")
    sender.send(db.output, *named("b"))
    assert sorted(db("SELECT name FROM shop")) == [("a",), ("b",)]


def test_no_number_is_used_twice_however_often_a_backup_is_restored(sender):
    sender.send(FILE, {"name": "a", "price": 0}, params={})
    restore = back_up(sender)
    for price in (1, 2, 3):
        for params in ({}, {"city": "B"}):
            sender.send(FILE, {"name": "a", "price": price}, params=params)
        restore()
    for params in ({}, {"city": "B"}):
        numbers = [one["seq"] for one in lines(sender.folder) if one["params"] == params]
        assert len(numbers) >= 3
        assert numbers == sorted(set(numbers))
        assert numbers[-1] < 2**53


def test_a_stream_gets_all_items_again_and_is_told_why(sender):
    sender.send(FILE, *named("ab"))
    restore = back_up(sender)
    sender.send(FILE, *named("abx"))
    restore()
    assert sender.send(FILE, *named("ab")).waiting == 0
    sender.send(FILE, *named("abc"))
    after = [(one["key"], "restored" in one) for one in lines(sender.folder)[3:]]
    assert after == [("a", True), ("b", True), ("c", False)]


def test_a_new_database_in_the_place_of_another_is_no_restore(sender, clock):
    restore = back_up(sender)
    sender.send(FILE, *named("a"))
    restore()
    sender.send(FILE, *named("b"))
    assert [one["seq"] for one in lines(sender.folder)] == [1, 1]


def test_a_database_without_the_file_beside_it_counts_as_restored_once(sender):
    sender.send(FILE, *named("a"))
    with sender.stopped():
        (sender.folder / "own/hub.db-sent").unlink()
    for _ in range(2):
        sender.send(FILE, *named("a"))
    assert ["restored" in one for one in lines(sender.folder)] == [False, True]


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_pg_restore_is_noticed_and_any_other_way_can_be_declared(postgres, db, clock, tmp_path):
    url, dump, outputs = postgres.new_database(), tmp_path / "hub.dump", [db.output, FILE]
    schema = url.rpartition("%3D")[2]
    with closing(Sender(url, clock, tmp_path)) as sender:
        sender.send(outputs, *named("a"))
        subprocess.run([need("pg_dump"), "-Fc", "-n", schema, "-f", dump, url], check=True)
        sender.send(outputs, *named("ax"))
        with sender.stopped():
            command = [need("pg_restore"), "--clean", "--if-exists", "-d", url, dump]
            subprocess.run(command, check=True)
        sender.send(outputs, *named("a"))
        assert db("SELECT name FROM shop") == [("a",)]
        with sender.stopped(), psycopg.connect(url) as connection:
            connection.execute("UPDATE restores SET origin = 'restored'")
        sender.send(outputs, *named("a"))
    assert ["restored" in one for one in lines(tmp_path)] == [False, False, True, True]
