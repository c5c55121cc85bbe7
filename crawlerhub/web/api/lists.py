"""Sends a long list as one answer, with one batch of it in memory at a time."""

import sys
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.queries.pages import MOST_STORED
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import Route
from crawlerhub.protocol.messages import MAX_BATCH
from crawlerhub.web.api.arguments import default_of, read_arguments
from crawlerhub.web.async_hub import AsyncHub

STREAM = Route("GET", "/tasks/{task}/items.jsonl", "Stream its items as JSON Lines")
# By call, this is the attribute of an entry that `after` takes.
CURSORS = {"items": "id", "changes": "seq", "urls": "id", "stored": "id"}


async def filled(async_hub: AsyncHub, name: str, request: Request) -> Response:
    """A list that is shorter than its `limit` only at the end, however large its entries are."""
    given = read_arguments(name, request.path_params, request.query_params, b"")
    most = MOST_STORED if name == "stored" else MAX_BATCH
    limit = min(given.pop("limit", default_of(name, "limit")), most)

    def blocks() -> Iterator[bytes]:
        opening = b"["
        for batch in _batches(async_hub.hub, name, given, limit):
            yield opening + http.encode(batch)[1:-1]
            opening = b","
        yield b"[]" if opening == b"[" else b"]"

    return await _streamed(async_hub, blocks(), "application/json")


async def item_lines(async_hub: AsyncHub, request: Request) -> Response:
    given = read_arguments("items", request.path_params, request.query_params, b"")
    batches = _batches(async_hub.hub, "items", given, given.pop("limit", sys.maxsize))
    blocks = (b"".join(http.encode(item.data) + b"\n" for item in batch) for batch in batches)
    return await _streamed(async_hub, blocks, "application/jsonl")


def _batches(hub: LocalHub, name: str, given: dict[str, Any], left: int) -> Iterator[list[Any]]:
    read: Callable[..., list[Any]] = getattr(hub, name)
    if given.get("params") is None and given.get("run") is None:
        # The dataset that was used last may be another by the second batch.
        given["params"] = hub.reader.last_params(given["task"])
    while batch := read(**given, limit=min(left, MAX_BATCH)):
        yield batch
        if not (left := left - len(batch)):
            return
        given["after"] = getattr(batch[-1], CURSORS[name])


async def _streamed(async_hub: AsyncHub, blocks: Iterator[bytes], media_type: str) -> Response:
    async def read() -> bytes:
        return await async_hub.do(lambda: next(blocks, b""))

    async def content(block: bytes) -> AsyncIterator[bytes]:
        while block:
            yield block
            block = await read()

    # The first block is read here, where an error can still set the status.
    return StreamingResponse(content(await read()), media_type=media_type)
