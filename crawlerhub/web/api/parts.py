"""Takes a body in parts, for a page that gives more than one request may hold."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.hub.services import body_parts
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import PART
from crawlerhub.protocol.messages.sizes import PAGE_BYTES
from crawlerhub.web.async_hub import AsyncHub

MOST_PARTS = PAGE_BYTES // http.PART_BYTES + 1
DIGEST = "[0-9a-f]{64}"


async def keep(async_hub: AsyncHub, request: Request) -> Response:
    digest, number = _digest(request.path_params["digest"]), request.path_params["number"]
    if not re.fullmatch("[0-9]{1,3}", number) or int(number) >= MOST_PARTS:
        raise UsageError(f"The parts of a body are numbered from 0 to {MOST_PARTS - 1}.")
    if len(data := await request.body()) > http.PART_BYTES:
        raise HTTPException(413, f"A part may hold {http.PART_BYTES:,} bytes.")
    work = partial(body_parts.keep, async_hub.hub, digest, int(number), data)
    await async_hub.do(work, PART.for_workers)
    return Response(b"null", media_type="application/json")


@asynccontextmanager
async def body_of(async_hub: AsyncHub, name: str, request: Request) -> AsyncIterator[http.Body]:
    """The body of a call: its own, or the one that was sent ahead in parts."""
    if request.method != "POST":
        yield b""
    elif name not in http.WITH_PAGES or http.PARTS_HEADER not in request.headers:
        yield await request.body()
    else:
        hub, digest = async_hub.hub, _digest(request.headers[http.PARTS_HEADER])
        await request.scope["body"].reserve(
            await async_hub.do(partial(body_parts.size, hub, digest))
        )
        yield await async_hub.do(partial(body_parts.whole, hub, digest))
        with suppress(CrawlerhubError):  # The call is done, and parts that stay expire.
            await async_hub.do(partial(body_parts.drop, hub, digest))


def _digest(text: str) -> str:
    if not re.fullmatch(DIGEST, text):
        raise UsageError("A body in parts is named by its SHA-256, in lower-case hexadecimal.")
    return text
