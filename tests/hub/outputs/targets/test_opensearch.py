"""The tests on a real server have the mark `opensearch`. A site stands in for a failing one."""

import base64
import json
import os
from contextlib import closing
from dataclasses import replace

import pytest

from crawlerhub.hub.outputs.restored import after_restore
from crawlerhub.hub.outputs.targets import opensearch as module
from tests.hub.outputs.opensearch import LARGEST_REQUEST, OpenSearchServer
from tests.sites import Reply

real = pytest.mark.opensearch


@pytest.fixture(scope="module")
def opensearch():
    with closing(OpenSearchServer()) as server:
        server.wait()
        yield server


@pytest.fixture
def index():
    return f"test-{os.urandom(4).hex()}"


@pytest.fixture
def output(opensearch, index):
    return {"opensearch": opensearch.url, "index": index}


@pytest.fixture
def stored(opensearch, index):
    """Gives the documents by their names."""
    return lambda: {one.pop("name"): one for one in opensearch.documents(index).values()}


@pytest.fixture
def sent(monkeypatch):
    """The arguments of each batch."""
    batches, send = [], module.send
    monkeypatch.setattr(module, "send", lambda *batch: (batches.append(batch), send(*batch)))
    return batches


@real
@pytest.mark.parametrize("kind", ["opensearch", "elasticsearch"])
def test_an_index_follows_the_items_whatever_they_hold(sender, opensearch, index, stored, kind):
    output = {kind: opensearch.url + "/", "index": index.upper()}
    kept = {"_url": "http://a/", "_ids": 1, "a.b": {"_id": "\0\n𝄞"}, "big": 2**64 - 1, "no": None}
    reserved = {"_id": 7, "_source": "x", "_version": "v", "_dataset": "mine", "_index.x": 1}
    odd = {"name": "odd", **kept, **reserved}
    sender.send(output, odd, {"name": "a", "price": 1}, {"name": "b"})
    status = sender.send(output, odd, {"name": "a", "price": 2})
    assert (status.error, status.waiting) == (None, 0)
    assert stored() == {
        "a": {"_dataset": "shop", "price": 2},
        "odd": {"_dataset": "shop", **kept} | {f"_item{key}": reserved[key] for key in reserved},
    }


@real
def test_the_first_values_do_not_spoil_the_types(sender, opensearch, index, output):
    sender.send(output, first := {"name": "2024-01-01", "price": 24})
    sender.send(output, first, {"name": "Teapot", "price": 24.5})
    opensearch.call("POST", f"{index}/_refresh")
    dear = opensearch.call("POST", f"{index}/_count", {"query": {"range": {"price": {"gt": 24}}}})
    assert dear["count"] == 1


@real
def test_a_late_batch_neither_overwrites_nor_deletes_nor_brings_back(sender, output, stored, sent):
    sender.send(output, {"name": "a", "price": 1}, {"name": "b"}, {"name": "c"})
    sender.send(output, {"name": "a", "price": 2}, {"name": "c"})
    sender.send(output, {"name": "a", "price": 3}, {"name": "b"})
    latest = stored()
    assert (latest["a"]["price"], sorted(latest)) == (3, ["a", "b"])
    for records, target in sent[::-1]:
        module.send(records, replace(target, confirm=lambda: None))
        assert stored() == latest


@real
def test_a_task_that_is_deleted_and_made_again_gets_through(sender, output, stored):
    for price in range(4):
        sender.send(output, *({"name": name, "price": price} for name in "abc"))
    sender.hub.delete("shop")
    sender.send(output, *({"name": name, "price": 10} for name in "abc"))
    sender.send(output, {"name": "a", "price": 11}, {"name": "b", "price": 10})
    assert {name: one["price"] for name, one in stored().items()} == {"a": 11, "b": 10}


@real
def test_documents_that_the_server_can_never_take_are_set_aside_and_the_rest_flows(
    sender, output, stored
):
    sender.send(output, first := {"name": "first", "price": 1})
    large = [{"name": f"large{n}", "text": "a " * (LARGEST_REQUEST // 5)} for n in range(4)]
    bad = [
        {"name": "word", "price": "ask"},
        {"name": "object", "price": {"net": 1}},
        {"name": "huge", "text": "a " * LARGEST_REQUEST},
        {"name": "deep", "a": json.loads('{"a":' * 30 + "1" + "}" * 30)},
        {"name": "wide", "b": {f"field{n}": n for n in range(1001)}},
        {"name": "unnamed", "c": {"": 1}},
        {"name": "dot", ".": 1},
    ]
    status = sender.send(output, first, *bad, *large)
    assert (status.error, status.waiting, status.set_aside) == (None, 0, len(bad))
    assert sorted(stored()) == ["first", "large0", "large1", "large2", "large3"]


@real
def test_an_alias_leads_to_its_index_and_a_missing_pipeline_sets_nothing_aside(
    sender, opensearch, index, stored
):
    opensearch.call("PUT", index, {"aliases": {f"{index}-alias": {}}})
    output = {"opensearch": f"{opensearch.url}?pipeline={index}", "index": f"{index}-alias"}
    items = {"name": "a"}, {"name": "b"}
    status = sender.send(output, *items)
    assert (status.waiting, status.set_aside) == (2, 0)
    assert "does not exist" in status.error
    opensearch.call("PUT", f"_ingest/pipeline/{index}", {"processors": []})
    assert sender.send(output, *items).error is None
    assert sorted(stored()) == ["a", "b"]


@real
def test_an_index_that_cannot_be_written_loses_nothing(sender, opensearch, index, output, stored):
    items = [{"name": "a"}]
    sender.send(output, *items)
    for blocked, name in (("_close", "b"), ("_block/write", "c")):
        opensearch.call("POST" if blocked == "_close" else "PUT", f"{index}/{blocked}")
        items.append({"name": name})
        status = sender.send(output, *items)
        assert status.waiting and "it answered HTTP 40" in status.error
        opensearch.call("POST", f"{index}/_open")
    opensearch.call("PUT", f"{index}/_settings", {"index.blocks.write": False})
    sender.send(output, *items)
    assert sorted(stored()) == ["a", "b", "c"]


@real
@pytest.mark.parametrize("own_index", [False, True])
def test_a_restore_deletes_only_the_datasets_unknown_documents(
    sender, opensearch, index, output, stored, own_index, monkeypatch
):
    monkeypatch.setattr(module, "_IDS_AT_ONCE", 2)
    if own_index:
        opensearch.call("PUT", index)
    sender.send(output, {"name": "a"})
    for name in ("x", "y", "z", "other"):
        dataset = "shop (city=B)" if name == "other" else "shop"
        opensearch.call("PUT", f"{index}/_doc/{name}", {"_dataset": dataset, "name": name})
    sender.hub.write(lambda tx: after_restore(tx, sender.clock()))
    assert sender.send(output, {"name": "a"}).error is None
    assert sorted(stored()) == ["a", "other"]


@real
def test_a_template_maps_the_index_that_the_output_makes(sender, opensearch, index, output):
    mappings = {"properties": {"day": {"type": "date"}}}
    template = {"index_patterns": [index], "template": {"mappings": mappings}}
    opensearch.call("PUT", f"_index_template/{index}", template)
    sender.send(output, {"name": "a", "day": "2024-01-01"})
    fields = opensearch.call("GET", f"{index}/_mapping")[index]["mappings"]["properties"]
    assert (fields["day"]["type"], fields["_dataset"]["type"]) == ("date", "keyword")


@real
def test_a_missing_index_holds_no_ids(sender, opensearch, index, output, sent):
    sender.send(output, {"name": "a"})
    opensearch.call("DELETE", index)
    assert list(module.stored_ids(sent[0][1])) == []


def answers(*outcomes):
    items = [{"index": {"_id": "x", **outcome}} for outcome in outcomes]
    return Reply(json.dumps({"errors": True, "items": items}), type="application/json")


BUSY = {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "queue is full"}}
BAD = {"status": 400, "error": {"type": "document_parsing_exception", "reason": "no number"}}


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (answers(BAD, BUSY), "it answered HTTP 429: queue is full"),
        (Reply("Slow down", 429), "it answered HTTP 429"),
        (Reply("<h1>Welcome</h1>"), "its answer is not that of OpenSearch"),
    ],
)
def test_a_batch_waits_until_every_item_is_taken(sender, site, reply, error):
    site["/shop/_bulk"] = [reply, answers({"status": 201}, {"status": 201})]
    items = {"name": "a"}, {"name": "b"}
    status = sender.send({"elasticsearch": site.url}, *items)
    assert (status.waiting, status.error[: len(error)]) == (2, error)
    status = sender.send({"elasticsearch": site.url}, *items)
    assert (status.waiting, status.delivered, status.error) == (0, 2, None)


def test_credentials_reach_the_server_and_nothing_else(sender, site, monkeypatch, caplog):
    monkeypatch.setenv("CRAWLERHUB_SECRET_SEARCH", password := "hunter/2@€")
    site["/es/shop/_bulk"] = Reply(json.dumps({"error": f"{password} is wrong"}), 401)
    url = site.url.replace("//", "//me:${secret.SEARCH}@") + "/es?pipeline=mine"
    caplog.set_level("DEBUG")
    status = sender.send({"opensearch": url, "headers": {"Key": "k"}}, {"name": "a"})
    [hit] = site.hits("/es/shop/_bulk")
    assert base64.b64decode(hit.headers["Authorization"].split()[1]).decode() == f"me:{password}"
    assert (hit.headers["Key"], hit.query) == ("k", {"pipeline": "mine"})
    assert status.error.startswith("it answered HTTP 401")
    assert "hunter" not in f"{status}{caplog.text}"
