"""A hub that freezes in mid-batch is played by a delivery thread that waits, and never renews."""

import threading
from contextlib import contextmanager

import pytest
from pymongo.collection import Collection

from crawlerhub.hub.outputs.delivery import Deliveries
from crawlerhub.hub.outputs.targets import sql
from tests.hub.driver import done


@contextmanager
def taken_over(sender, output, monkeypatch, owner, name, after):
    """The first hub freezes before or after a call, with the items a and b in its batch."""
    real, frozen, thawed = getattr(owner, name), threading.Event(), threading.Event()

    def freezing(*arguments, **options):
        monkeypatch.setattr(owner, name, real)
        result = after and real(*arguments, **options)
        frozen.set()
        thawed.wait()
        return result if after else real(*arguments, **options)

    def crawl(*items):
        sender.crawl({"/": done("/all"), "/all": done(items=items)}, outputs=output)

    sender.send(output, {"name": "a", "price": 0})
    crawl({"name": "a", "price": 1}, {"name": "b", "price": 1})
    monkeypatch.setattr(owner, name, freezing)
    first, second = (Deliveries(sender.hub.context, sender.folder) for _ in range(2))
    first.dispatch()
    assert frozen.wait(60)
    try:
        crawl({"name": "a", "price": 2})
        sender.clock.now += 9
        second.deliver(1)
        yield
    finally:
        thawed.set()
        first.stop(60)


@pytest.mark.slow
@pytest.mark.parametrize("db", ["postgres", "mariadb"], indirect=True)
@pytest.mark.parametrize(
    ("name", "after"), [("_transaction", False), ("_write", False), ("_write", True)]
)
def test_a_frozen_hub_neither_holds_up_a_table_nor_writes_to_it_later(
    sender, db, monkeypatch, name, after
):
    with taken_over(sender, db.output, monkeypatch, sql, name, after):
        assert db("SELECT name, price FROM shop") == [("a", 2)]
    assert db("SELECT name, price FROM shop") == [("a", 2)]


def test_what_a_late_batch_has_overwritten_is_sent_again(sender, mongo, monkeypatch):
    output = {"mongodb": mongo.url, "collection": "late"}
    with taken_over(sender, output, monkeypatch, Collection, "bulk_write", after=False):
        pass
    assert sender.hub.status("shop").outputs[0].set_aside == 0
    Deliveries(sender.hub.context, sender.folder).deliver(1)
    assert [(one["name"], one["price"]) for one in mongo.documents("late")] == [("a", 2)]
