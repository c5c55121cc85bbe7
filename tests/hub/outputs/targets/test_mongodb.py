import sys

from pymongo import MongoClient

from tests.programs import free_port


def test_a_collection_follows_the_items_whatever_they_hold(sender, mongo):
    output = {"mongodb": mongo.url, "collection": "odd"}
    odd = {"name": "odd", "_id": 7, "$where": "1", "a.b": {"c\0": 2**63}}
    sender.send(output, odd, {"name": "a", "price": 1}, {"name": "b"})
    status = sender.send(output, odd, {"name": "a", "price": 2})
    assert (status.error, status.waiting) == (None, 0)
    found = {one.pop("name"): one for one in mongo.documents("odd") if one.pop("_id")}
    assert found == {
        "a": {"_dataset": "shop", "price": 2},
        "odd": {
            "_dataset": "shop",
            "_item_id": 7,
            "_item$where": "1",
            "a.b": {"c\ufffd": str(2**63)},
        },
    }


def test_a_bad_url_is_not_quoted(sender, monkeypatch):
    monkeypatch.setenv("CRAWLERHUB_SECRET_URL", "mongodb://me:hunter/2@127.0.0.1:1/db")
    status = sender.send({"mongodb": "${secret.URL}"}, {"name": "a"})
    assert status.error == "its URL is not valid: write mongodb://host/database"


def test_a_missing_driver_is_named_with_the_command_that_installs_it(sender, monkeypatch):
    monkeypatch.delitem(sys.modules, "crawlerhub.hub.outputs.targets.mongodb", raising=False)
    monkeypatch.setitem(sys.modules, "pymongo", None)
    status = sender.send({"mongodb": f"mongodb://127.0.0.1:{free_port()}/shop"}, {"name": "a"})
    assert status.error == "it needs a package: pip install pymongo"


def test_documents_that_cannot_be_stored_are_set_aside(sender, mongo):
    deep = {}
    for _ in range(210):
        deep = {"in": deep}
    items = [{"name": "huge", "text": "x" * 17_000_000}, {"name": "deep", "in": deep}]
    status = sender.send({"mongodb": mongo.url, "collection": "large"}, *items, {"name": "a"})
    assert (status.error, [one.key for one in status.last_set_aside]) == (None, ["deep", "huge"])
    assert [one["name"] for one in mongo.documents("large")] == ["a"]


def test_a_validator_that_refuses_everything_sets_nothing_aside(sender, mongo):
    output, items = {"mongodb": mongo.url, "collection": "strict"}, [{"name": n} for n in "abc"]
    sender.send(output, items[0])
    for validator, expected in [({"name": "z"}, (2, 0)), ({"name": {"$ne": "b"}}, (0, 1))]:
        with MongoClient(mongo.url) as client:
            client.get_default_database().command("collMod", "strict", validator=validator)
        status = sender.send(output, *items)
        assert (status.waiting, status.set_aside) == expected
