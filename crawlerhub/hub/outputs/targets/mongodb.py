"""The output that keeps a document for each item in a MongoDB collection."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bson.errors import InvalidDocument
from pymongo import DeleteOne, MongoClient, ReplaceOne, WriteConcern
from pymongo.collection import Collection
from pymongo.errors import (
    BulkWriteError,
    ConfigurationError,
    DocumentTooLarge,
    OperationFailure,
    ServerSelectionTimeoutError,
)

from crawlerhub.hub.outputs.batches import Record
from crawlerhub.hub.outputs.targets.base import (
    DeliveryError,
    Target,
    TooLargeError,
    UnstorableError,
    without_nul,
)

Documents = Collection[dict[str, Any]]

_LARGEST_INTEGER = 2**63 - 1
_SEARCH_SECONDS = 5  # The search for a server is short, because the hub itself tries again later.
_IDS_AT_ONCE = 1000
# These are the server's codes for a document that is too large, and for one that fails a validator.
_TOO_LARGE, _INVALID = {10334, 17419, 17420}, 121
# These mean a bad value, too deep a nesting, a reserved name, and a value that an index refuses.
_UNSTORABLE = {2, 15, 22, 52, 55, 171, 11000, 16755, 17280, _INVALID, *_TOO_LARGE}

logging.getLogger("pymongo").setLevel(logging.WARNING)


def send(records: list[Record], target: Target) -> None:
    last = {record["id"]: record for record in records}
    writes = [
        DeleteOne({"_id": name})
        if record["change"] == "removed"
        else ReplaceOne({"_id": name}, _document(record, target.dataset), upsert=True)
        for name, record in last.items()
    ]
    _write(writes, target)


def stored_ids(target: Target) -> Iterator[list[str]]:
    after = ""
    with _collection(target) as collection:
        while True:
            ours = {"_id": {"$gt": after}, "_dataset": target.dataset}
            page = list(collection.find(ours, ["_dataset"]).sort("_id").limit(_IDS_AT_ONCE))
            if not page:
                return
            # The collection's collation may take different names for equal.
            yield [one["_id"] for one in page if one["_dataset"] == target.dataset]
            after = page[-1]["_id"]


def delete(ids: list[str], target: Target) -> None:
    _write([DeleteOne({"_id": name}) for name in ids], target)


def _write(writes: list[Any], target: Target) -> None:
    with _collection(target) as collection:
        collection.database.command("ping")  # This connects, which may take long.
        target.confirm()
        try:
            collection.bulk_write(writes, ordered=False)
        except DocumentTooLarge:
            raise TooLargeError("it is over MongoDB's 16 MB for a document") from None
        except (InvalidDocument, OverflowError) as error:
            raise UnstorableError(str(error)) from None
        except BulkWriteError as error:
            problems = [*error.details["writeErrors"], *error.details["writeConcernErrors"]]
            raise _translated(problems, collection) from None
        except OperationFailure as error:
            raise _translated([{"code": error.code, "errmsg": str(error)}], collection) from None


def _translated(problems: list[dict[str, Any]], collection: Documents) -> DeliveryError:
    if other := next((one for one in problems if one["code"] not in _UNSTORABLE), None):
        return DeliveryError(other["errmsg"])
    code, message = problems[0]["code"], problems[0]["errmsg"]
    if code == _INVALID and _refuses_what_it_holds(collection):
        return DeliveryError(f"{message}, as would every document in the collection")
    return (TooLargeError if code in _TOO_LARGE else UnstorableError)(message)


def _refuses_what_it_holds(collection: Documents) -> bool:
    """A write that changes nothing is not validated, so a repeat would not show this."""
    validator = collection.options().get("validator", {})
    return bool(collection.find_one({}, ["_id"]) and not collection.find_one(validator, ["_id"]))


@contextmanager
def _collection(target: Target) -> Iterator[Documents]:
    try:
        with _client(target) as client:
            collection = client.get_default_database()[target.output.collection or target.rule.task]
            # A write waits for the journal, or a crash of the server could lose what it has
            # acknowledged.
            durable = WriteConcern(**{"j": True, **collection.write_concern.document})
            yield collection.with_options(write_concern=durable)
    except ServerSelectionTimeoutError as error:
        raise DeliveryError(f"it does not answer: {str(error).partition(' (conf')[0]}") from None


def _client(target: Target) -> MongoClient[dict[str, Any]]:
    url, milliseconds = target.url, target.output.timeout * 1000
    try:
        return MongoClient(
            url,
            socketTimeoutMS=milliseconds,
            serverSelectionTimeoutMS=min(milliseconds, _SEARCH_SECONDS * 1000),
        )
    except (ConfigurationError, ValueError):
        # The driver's message may quote the password.
        raise DeliveryError("its URL is not valid: write mongodb://host/database") from None


def _document(record: Record, dataset: str) -> dict[str, Any]:
    """A field whose name MongoDB or this output reserves gets `_item` before it."""
    fields = {
        f"_item{name}" if name in ("_id", "_dataset") or name.startswith("$") else name: value
        for name, value in _storable(without_nul(record["item"])).items()
    }
    return {"_id": record["id"], "_dataset": dataset, **fields}


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _storable(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_storable(part) for part in value]
    return str(value) if isinstance(value, int) and value > _LARGEST_INTEGER else value
