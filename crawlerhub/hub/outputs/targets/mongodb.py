"""The output that keeps a document for each item in a MongoDB collection."""

import logging
from typing import Any

from pymongo import DeleteOne, MongoClient, ReplaceOne, WriteConcern
from pymongo.errors import BulkWriteError, ConfigurationError, ServerSelectionTimeoutError

from crawlerhub.hub.outputs.batches import Record
from crawlerhub.hub.outputs.targets.base import DeliveryError, Target, without_nul

_LARGEST_INTEGER = 2**63 - 1
_SEARCH_SECONDS = 5  # The search for a server is short, because the hub itself tries again later.

logging.getLogger("pymongo").setLevel(logging.WARNING)


def send(records: list[Record], target: Target) -> None:
    output, last = target.output, {record["id"]: record for record in records}
    writes: list[Any] = [
        DeleteOne({"_id": name})
        if record["change"] == "removed"
        else ReplaceOne({"_id": name}, _document(record, target.dataset), upsert=True)
        for name, record in last.items()
    ]
    try:
        with _client(target) as client:
            collection = client.get_default_database()[output.collection or target.rule.task]
            # The write waits for the journal, or a crash of the server could lose what it has
            # acknowledged.
            durable = WriteConcern(**{"j": True, **collection.write_concern.document})
            collection.with_options(write_concern=durable).bulk_write(writes, ordered=False)
    except ServerSelectionTimeoutError as error:
        raise DeliveryError(f"it does not answer: {str(error).partition(' (conf')[0]}") from None
    except BulkWriteError as error:
        problems = [*error.details["writeErrors"], *error.details["writeConcernErrors"]]
        raise DeliveryError(problems[0]["errmsg"]) from None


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
