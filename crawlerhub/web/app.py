"""Puts the web application together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from crawlerhub.config import Config
from crawlerhub.errors import CrawlerhubError, UnavailableError
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.services.readiness import SILENT, Readiness
from crawlerhub.protocol import http
from crawlerhub.web import dashboard, metrics
from crawlerhub.web.access import AccessMiddleware, authorise, check_tokens
from crawlerhub.web.api import openapi, routes
from crawlerhub.web.async_hub import AsyncHub
from crawlerhub.web.dashboard.auth import error_page


def create_app(hub: LocalHub, config: Config) -> FastAPI:
    check_tokens(config)
    async_hub = AsyncHub(hub)
    readiness = Readiness(hub)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with closing(async_hub):
            yield

    async def health(request: Request) -> Response:
        probe, seconds = readiness.ask()
        if seconds and not probe.done():
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.wrap_future(probe), seconds)
        if cause := probe.result() if probe.done() else SILENT:
            raise UnavailableError(cause)
        return routes.json_response({"status": "ok"})

    async def measure(request: Request) -> Response:
        authorise(request)
        return await async_hub.do(lambda: metrics.response(hub))

    async def describe(request: Request) -> Response:
        return routes.json_response(await async_hub.do(openapi.document))

    app = FastAPI(openapi_url=None, redirect_slashes=False, lifespan=lifespan)
    app.state.async_hub = async_hub
    app.add_middleware(AccessMiddleware, config=config)
    for kind in (CrawlerhubError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    app.router.routes += routes.routes(async_hub)
    app.add_route("/healthz", health)
    app.add_route("/metrics", measure)
    app.add_route("/openapi.json", describe)
    dashboard.mount(app, hub, config)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, CrawlerhubError):
        status, body = http.error_to_json(error)
        return routes.json_response(body, status)
    if not isinstance(error, HTTPException):
        return routes.json_response({"error": "The request ended before its body did."}, 400)
    message = error.detail
    if message in ("Not Found", "Method Not Allowed"):
        path = request.scope["path"]
        if _wants_page(request):
            page = error_page(request, error.status_code, f"There is no page at {path}.")
            page.headers.update(error.headers or {})
            return page
        message = f"There is no {request.method} {path}. See /openapi.json."
    return routes.json_response({"error": message}, error.status_code, error.headers)


def _wants_page(request: Request) -> bool:
    in_api = f"{request.scope['path']}/".startswith("/api/")
    return not in_api and "text/html" in request.headers.get("accept", "")
