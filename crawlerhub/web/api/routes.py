"""The API's routes: one for each call of the protocol, and items as a stream."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette import routing
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from crawlerhub import manage
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import PART, ROUTES, Route
from crawlerhub.web.access import authorise
from crawlerhub.web.access.bodies import ORDINARY
from crawlerhub.web.api import exports, lists, parts, repeats, reports
from crawlerhub.web.api.arguments import read_arguments
from crawlerhub.web.async_hub import AsyncHub


def routes(async_hub: AsyncHub) -> list[routing.Route]:
    def route(where: Route, handle: Callable[[Request], Awaitable[Response]]) -> routing.Route:
        async def endpoint(request: Request) -> Response:
            authorise(request, where.for_workers)
            return await handle(request)

        return routing.Route(http.PREFIX + where.path, endpoint, methods=[where.method])

    handlers = {name: partial(_call, async_hub, name) for name in ROUTES}
    handlers["lease"] = partial(_lease, async_hub)
    return [
        *(route(ROUTES[name], handlers[name]) for name in ROUTES),
        route(PART, partial(parts.keep, async_hub)),
        route(lists.STREAM, partial(lists.item_lines, async_hub)),
        route(exports.EXPORT, partial(exports.export, async_hub)),
    ]


def json_response(value: Any, status: int = 200, headers: Any = None) -> Response:
    return Response(http.encode(value), status, headers, "application/json")


async def _call(async_hub: AsyncHub, name: str, request: Request) -> Response:
    if name in lists.CURSORS and http.SHORT_LISTS_HEADER not in request.headers:
        return await lists.filled(async_hub, name, request)
    hub = async_hub.hub
    if name == "report":
        method: Callable[..., Any] = partial(reports.take, hub)
    elif name in ("rename", "delete"):
        method = partial(getattr(manage, name), hub, request.app.state.config)
    else:
        method = getattr(hub, name)
    async with parts.body_of(async_hub, name, request) as body:
        read = partial(read_arguments, name, request.path_params, request.query_params, body)
        answer = await async_hub.call(
            name, lambda: repeats.answer(hub, name, request, method, read()), len(body) > ORDINARY
        )
    return Response(answer, media_type="application/json")


async def _lease(async_hub: AsyncHub, request: Request) -> Response:
    ask = read_arguments("lease", {}, request.query_params, await request.body())["ask"]
    if await _has_hung_up(request):
        raise ClientDisconnect
    # Once the body is read, the only message left to receive is that the caller has gone.
    return json_response(await async_hub.lease(ask, request.receive))


async def _has_hung_up(request: Request) -> bool:
    """A hub that was frozen finds old requests, whose `held` lacks the leases granted since."""
    # The end of the connection takes the event loop two turns to notice.
    for _ in range(2):
        await asyncio.sleep(0)
    return await request.is_disconnected()
