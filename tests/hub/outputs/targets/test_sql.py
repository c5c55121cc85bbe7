import json
import sqlite3
from contextlib import closing

import psycopg
import pytest

from tests.hub.driver import with_page
from tests.programs import free_port


class Database:
    def __init__(self, url, connect):
        self.output, self._connect = {"sql": url}, connect

    def __call__(self, sql):
        with closing(self._connect()) as connection:
            cursor = connection.execute(sql)
            rows = cursor.fetchall() if cursor.description else None
            connection.commit()
        return rows


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def db(request, tmp_path):
    if request.param == "sqlite":
        return Database("sqlite:///shop.db", lambda: sqlite3.connect(tmp_path / "shop.db"))
    url = request.getfixturevalue("postgres").new_database()
    return Database(url, lambda: psycopg.connect(url))


def data(value):
    return json.loads(value) if isinstance(value, str) else value


def test_a_table_follows_the_items_and_gains_columns(sender, db):
    sender.send(db.output, {"name": "a", "price": 1}, {"name": "b", "price": 2})
    db("ALTER TABLE shop ADD note TEXT")
    db("UPDATE shop SET note = 'mine'")
    new = {"name": "c", "price": 2**60 + 1, "new": True, "tags": ["x"]}
    status = sender.send(db.output, {"name": "a", "price": 1.5}, new)
    assert (status.delivered, status.waiting, status.error) == (5, 0, None)
    a, c = db("SELECT name, price, note, new, tags FROM shop ORDER BY name")
    assert a == ("a", 1.5, "mine", None, None)
    assert (*c[:4], data(c[4])) == ("c", 2**60 + 1, None, True, ["x"])


def test_a_column_with_no_value_yet_takes_its_type_from_the_rule(sender, db):
    pages = with_page("item", fields={"name": "h1", "price": {"css": "b", "as": "number"}})
    sender.send(db.output, {"name": "a", "price": None}, pages=pages)
    sender.send(db.output, {"name": "a", "price": 3}, pages=pages)
    assert db("SELECT price FROM shop") == [(3,)]


def test_no_name_or_value_holds_up_the_table(sender, db):
    sender.send(db.output, {"name": "a", "price": 1, "sold": True})
    odd = {
        "name": "'); DROP TABLE shop; --",
        "price": "1e999999",
        "sold": "soon",
        "order": "x\0y",
        "Name": "other",
        '50% "off" :a': 1,
        "标题 1": "茶",
        "long" * 20: 1,
        "_id": "theirs",
        "_ID": "too",
    }
    assert sender.send(db.output, odd).error is None
    [row] = db('SELECT name, price, sold, "order", "标题 1", _item FROM shop')
    assert row[:5] == (odd["name"], None, None, "x\ufffdy", "茶")
    assert data(row[5]) == odd | {"order": "x\ufffdy"}


def test_datasets_share_a_table_without_touching_each_others_rows(sender, db):
    for city in ("A", "B"):
        sender.send(db.output, {"name": "a"}, {"name": "b"}, params={"city": city})
    sender.send(db.output, {"name": "a"}, params={"city": "B"})
    rows = db("SELECT _dataset, name FROM shop")
    assert sorted(rows) == [("shop", "a"), ("shop", "b"), ("shop (city=B)", "a")]


def test_a_users_own_table_is_matched_by_its_key_and_never_altered(sender, db):
    db("CREATE TABLE goods (id INTEGER, sku INTEGER UNIQUE, price NUMERIC(8, 2), since DATE)")
    db("INSERT INTO goods VALUES (41, 7, 0, NULL)")
    output, rest = db.output | {"table": "goods"}, {"since": "2026-01-31", "extra": 1}
    seven = {"name": "a", "sku": "7", "price": 2.5, **rest}
    sender.send(output, seven, {"name": "b", "sku": "8"})
    assert sender.send(output, seven).error is None
    [row] = db("SELECT * FROM goods")
    assert (*row[:3], str(row[3]), len(row)) == (41, 7, 2.5, "2026-01-31", 4)
    error = sender.send(output, seven | {"price": "ask"}).error
    assert error == "the column price cannot hold 'ask'"


def test_a_row_of_a_users_table_lasts_as_long_as_any_item_has_its_key(sender, db):
    db("CREATE TABLE shop (sku INTEGER PRIMARY KEY, price INTEGER)")
    output = db.output | {"batch": 1}
    for items, rows in [
        ([("a", 1, 10), ("b", 2, 20), ("twin", 2, 21)], [(1, 10), (2, 21)]),
        ([("a, edited", 1, 11), ("b", 2, 20)], [(1, 11), (2, 20)]),
        ([("a, edited", 3, 11), ("b", 2, 20)], [(2, 20), (3, 11)]),
    ]:
        sender.send(output, *({"name": n, "sku": sku, "price": price} for n, sku, price in items))
        assert db("SELECT * FROM shop ORDER BY sku") == rows


def test_a_users_table_without_a_key_is_refused(sender, db):
    db("CREATE TABLE shop (name TEXT)")
    status = sender.send(db.output, {"name": "a"})
    assert "has no primary or unique key" in status.error
    assert status.waiting == 1


@pytest.mark.parametrize("url", ["postgresql://me:${secret.KEY}@{place}/db", "${secret.URL}"])
def test_a_server_that_is_down_is_named_without_the_password(sender, monkeypatch, caplog, url):
    place = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("CRAWLERHUB_SECRET_KEY", "hunter/@:2")
    monkeypatch.setenv("CRAWLERHUB_SECRET_URL", f"postgresql://me:hunter2@{place}/db")
    status = sender.send({"sql": url.replace("{place}", place)}, {"name": "a"})
    assert "Connection refused" in status.error
    assert "hunter" not in f"{status}{caplog.text}"
