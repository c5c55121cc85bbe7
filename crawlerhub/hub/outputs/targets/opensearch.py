"""The output that keeps a document for each item in an OpenSearch or Elasticsearch index.

A document's version is its change's `seq`, so the server itself refuses a late or repeated change.
"""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from crawlerhub.export import to_json
from crawlerhub.hub.outputs.batches import Record
from crawlerhub.hub.outputs.targets.base import DeliveryError, Target, UnstorableError
from crawlerhub.hub.outputs.targets.search_server import RefusedError, SearchServer, described

# The servers keep these names for themselves, and this output keeps `_dataset`.
_RESERVED = re.compile(
    r"_(id|index|source|routing|type|version|seq_no|primary_term|field_names|ignored\w*|doc_count"
    r"|data_stream_timestamp|nested_path|feature|tier|size|tsid|inference_fields|dataset)(\.|$)"
)
# These errors are about a document's values. Any other is about the index or the cluster.
_BAD_VALUE = re.compile(r"(\w*parsing|\w*mapping|mapper|illegal_argument)_exception")
_CURRENT_VERSION = re.compile(r"current version \[(\d+)\]")
# A field takes the type of its first value. Without these, a first price of 24 would have later
# ones cut to whole numbers, and a first title that reads as a date would have other titles refused.
_MAPPINGS = {
    "date_detection": False,
    "dynamic_templates": [
        {kind: {"match_mapping_type": kind, "mapping": {"type": "double"}}}
        for kind in ("long", "double")
    ],
    "properties": {"_dataset": {"type": "keyword", "ignore_above": 8000}},
}
_IDS_AT_ONCE, _SCROLL = 1000, "5m"


def send(records: list[Record], target: Target) -> None:
    last = {record["id"]: record for record in records}
    with closing(SearchServer(target)) as server:
        _create_index(server)
        target.confirm()
        writes = (_write(record, target, record["seq"], "external_gte") for record in last.values())
        conflicts = _bulk(server, b"".join(writes))
        # A higher version may also be left from a task of this name that was deleted, or from
        # another hub. So a change that is still the item's latest is put above it.
        outranked = [
            _write(last[name], target, version + 1, "external")
            for name, version in conflicts.items()
            if target.is_latest(last[name])
        ]
        if outranked and _bulk(server, b"".join(outranked)):
            raise DeliveryError("another program is writing the same documents")


def stored_ids(target: Target) -> Iterator[list[str]]:
    # In an index of the user's, `_dataset` may be text, where a phrase matches longer names too.
    query = {"match_phrase": {"_dataset": target.dataset}}
    search = {"query": query, "_source": ["_dataset"], "sort": ["_doc"], "size": _IDS_AT_ONCE}
    with closing(SearchServer(target)) as server:
        server.ask("POST", f"{server.index}/_refresh", ignore_unavailable="true")
        page = server.ask(
            "POST", f"{server.index}/_search", search, scroll=_SCROLL, ignore_unavailable="true"
        )
        while hits := _hits(page):
            yield [hit["_id"] for hit in hits if hit["_source"]["_dataset"] == target.dataset]
            further = {"scroll": _SCROLL, "scroll_id": page["_scroll_id"]}
            page = server.ask("POST", "_search/scroll", further)
        if scroll := page.get("_scroll_id"):
            with suppress(RefusedError):  # It also ends by itself.
                server.ask("DELETE", "_search/scroll", {"scroll_id": scroll})


def delete(ids: list[str], target: Target) -> None:
    with closing(SearchServer(target)) as server:
        target.confirm()
        if _bulk(server, b"".join(_line({"delete": {"_id": name}}) for name in ids)):
            raise DeliveryError("another program is writing the same documents")


def _hits(page: dict[str, Any]) -> list[dict[str, Any]]:
    if page["timed_out"] or page["_shards"]["failed"]:
        raise DeliveryError("a part of its index does not answer")
    return list(page["hits"]["hits"])


def _create_index(server: SearchServer) -> None:
    """An account may be allowed only to write, and another process may be creating it too."""
    try:
        server.ask("HEAD", server.index)
    except RefusedError as error:
        if error.status == 404:
            with suppress(RefusedError):
                server.ask("PUT", server.index, {"mappings": _MAPPINGS})


def _write(record: Record, target: Target, version: int, version_type: str) -> bytes:
    place = {"_id": record["id"], "version": version, "version_type": version_type}
    if record["change"] == "removed":
        return _line({"delete": place})
    fields = {
        f"_item{name}" if _RESERVED.match(name) else name: value
        for name, value in record["item"].items()
    }
    return _line({"index": place}) + _line({"_dataset": target.dataset, **fields})


def _line(value: dict[str, Any]) -> bytes:
    return to_json(value) + b"\n"


def _bulk(server: SearchServer, lines: bytes) -> dict[str, int]:
    """Gives the version of each document that was not written because it has a higher one."""
    conflicts, refusal = {}, None
    for answer in server.bulk(lines):
        if not (error := answer.get("error")):
            continue
        if answer["status"] == 409 and (version := _CURRENT_VERSION.search(error["reason"])):
            conflicts[answer["_id"]] = int(version[1])
        elif answer["status"] == 400 and _BAD_VALUE.fullmatch(error["type"]):
            refusal = refusal or described(error)
        else:
            raise DeliveryError(f"it answered HTTP {answer['status']}: {described(error)}")
    if refusal:
        raise UnstorableError(refusal)
    return conflicts
