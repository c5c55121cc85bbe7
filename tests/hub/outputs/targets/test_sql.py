import json

import pytest
import sqlalchemy as sa

from tests.hub.driver import with_page
from tests.programs import free_port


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
    large = float(2**60) if db.kind == "mariadb" else 2**60 + 1
    assert (*c[:4], data(c[4])) == ("c", large, None, True, ["x"])


def test_batches_share_an_engine_but_no_connection(sender, db):
    """An engine for each batch would pile up in SQLAlchemy's caches, and make the hub grow."""
    opened = []

    def note(connection):
        opened.append((connection.engine, connection.connection.dbapi_connection))

    sa.event.listen(sa.Engine, "engine_connect", note)
    try:
        for price in range(3):
            assert sender.send(db.output, {"name": "a", "price": price}).error is None
    finally:
        sa.event.remove(sa.Engine, "engine_connect", note)
    engines, connections = zip(*opened, strict=True)
    assert len(set(engines)) == 1
    assert len(set(connections)) == len(opened) >= 3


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


def test_reserved_names_long_texts_and_mixed_values_are_stored(sender, db):
    box = {"name": "a", "xmin": 1, "DB_ROW_ID": 2, "text": "茶" * 80_000, "tags": [], "new": True}
    other = {"name": "b", "tags": "none", "new": 300, "𠮷": 1, "é": 1, "e": 2}
    wide = {"name": "c"} | {f"f{number}": "x" * 30 for number in range(210)}
    sender.send(db.output, box)
    status = sender.send(db.output, box, other, wide)
    assert (status.error, status.delivered, status.set_aside) == (None, 3, 0)
    renamed = {"postgres": 'xmin_, "DB_ROW_ID"', "mariadb": "xmin, DB_ROW_ID_"}
    columns = renamed.get(db.kind, "xmin, DB_ROW_ID")
    assert db(f"SELECT {columns}, text FROM shop WHERE name = 'a'") == [(1, 2, box["text"])]


@pytest.mark.slow
@pytest.mark.parametrize("db", ["mariadb"], indirect=True)
def test_an_older_table_is_widened_and_a_row_over_the_packet_limit_is_set_aside(sender, db):
    db("CREATE TABLE shop (_id VARCHAR(32) PRIMARY KEY, _dataset TEXT, _item JSON, text TEXT)")
    items = [{"name": str(size), "text": "x" * size} for size in (1, 2_200_000, 80_000)]
    [refused] = sender.send(db.output, *items).last_set_aside
    assert (refused.key, "max_allowed_packet" in refused.reason) == ("2200000", True)
    assert sorted(db("SELECT LENGTH(text) FROM shop")) == [(1,), (80_000,)]


@pytest.mark.slow
@pytest.mark.parametrize("db", ["mariadb"], indirect=True)
def test_what_a_users_text_column_or_the_connection_cannot_hold_is_set_aside(sender, db):
    db("CREATE TABLE shop (name VARCHAR(9) PRIMARY KEY, text TEXT)")
    texts = {"long": "x" * 80_000, "foreign": "茶", "plain": "tea"}
    output = {"sql": db.output["sql"] + "?charset=latin1"}
    status = sender.send(output, *({"name": name, "text": text} for name, text in texts.items()))
    foreign, long = (one.reason for one in status.last_set_aside)
    assert "can't encode" in foreign
    assert "Data too long for column 'text'" in long
    assert db("SELECT name FROM shop") == [("plain",)]


@pytest.mark.slow
@pytest.mark.parametrize("db", ["mariadb"], indirect=True)
def test_a_wrong_password_or_a_missing_right_sets_nothing_aside(sender, db, monkeypatch):
    url = db.output["sql"].replace("mysql+pymysql://root@", "mariadb://writer:${secret.DB}@")
    monkeypatch.setenv("CRAWLERHUB_SECRET_DB", "right")
    output, items = {"sql": url}, [{"name": "a"}]
    sender.send(db.output | {"name": "mine"}, *items)
    items += [{"name": "b"}, {"name": "c"}]
    # This user can change the row that is there, so a repeat of it would be taken.
    db("CREATE USER writer@localhost IDENTIFIED BY 'wrong'")
    db("GRANT SELECT, UPDATE ON shop TO writer@localhost")
    for error, remedy in [
        ("Access denied", "ALTER USER writer@localhost IDENTIFIED BY 'right'"),
        ("INSERT command denied", "GRANT INSERT ON shop TO writer@localhost"),
    ]:
        status = sender.send(output | {"name": "mine"}, *items)
        assert error in status.error
        assert (status.waiting, status.set_aside) == (2, 0)
        db(remedy)
    assert sender.send(output | {"name": "mine"}, *items).delivered == 3


def test_values_that_a_users_table_refuses_are_set_aside(sender, db):
    db("CREATE TABLE shop (name VARCHAR(9) PRIMARY KEY, price INTEGER NOT NULL CHECK (price > 0))")
    prices = {"a": -1, "b": "ask", "c": 1, "d": None, "e": 2, "f": 2**63}
    status = sender.send(db.output, *({"name": n, "price": price} for n, price in prices.items()))
    assert (status.error, status.waiting, status.set_aside) == (None, 0, 4)
    assert db("SELECT name FROM shop ORDER BY name") == [("c",), ("e",)]
    status = sender.send(db.output, *({"name": name, "price": 1} for name in "acdef"))
    assert (status.error, status.waiting, status.set_aside) == (None, 0, 0)


@pytest.mark.parametrize("column", ["owner INTEGER NOT NULL", "price INTEGER CHECK (price < 0)"])
def test_a_table_that_can_take_no_new_row_sets_nothing_aside(sender, db, column):
    db(f"CREATE TABLE shop (name VARCHAR(9) PRIMARY KEY, {column})")
    db("INSERT INTO shop VALUES ('a', -1)")
    status = sender.send(db.output, *({"name": name, "price": 1} for name in "abc"))
    assert (bool(status.error), status.waiting, status.set_aside) == (True, 3, 0)
