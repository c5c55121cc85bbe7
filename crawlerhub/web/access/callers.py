"""Names the role of whoever calls the hub, and refuses foreign pages."""

import hmac
import ipaddress
from typing import Literal

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from crawlerhub.config import Config
from crawlerhub.errors import UsageError
from crawlerhub.protocol import http
from crawlerhub.rules.urls.parsing import split_port
from crawlerhub.web.access.bodies import BLOCK, Bodies, Body

Role = Literal["manager", "worker"]

_LARGEST_FORM = 8 * 2**20
_COMPRESSIONS = {"gzip", "x-gzip", "deflate", "br", "zstd", "compress"}


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return name.lower() == "localhost"


def check_tokens(config: Config) -> None:
    for token in filter(None, (config.token, config.worker_token)):
        http.checked_token(token)
    if config.worker_token and config.token in (None, config.worker_token):
        raise UsageError("CRAWLERHUB_WORKER_TOKEN needs a different CRAWLERHUB_TOKEN beside it.")


def authorise(request: Request, for_workers: bool = False) -> None:
    role = request.scope["role"]
    if role is None:
        problem = "Wrong token" if "authorization" in request.headers else "This hub needs a token"
        advice = "set CRAWLERHUB_TOKEN to the hub's, or send it as `Authorization: Bearer TOKEN`"
        raise HTTPException(401, f"{problem}: {advice}.", {"WWW-Authenticate": "Bearer"})
    if role == "worker" and not for_workers:
        raise HTTPException(
            403,
            "The worker token only leases and reports. "
            "Start the worker with no task, or use the hub's CRAWLERHUB_TOKEN.",
        )


class AccessMiddleware:
    """Middleware that names the caller's role, and refuses foreign pages and large bodies."""

    def __init__(self, app: ASGIApp, config: Config) -> None:
        self._app, self._config = app, config
        self._bodies = Bodies()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if not self._config.token and (problem := _foreign(headers)):
            message = f"{problem} To let others in, set CRAWLERHUB_TOKEN on the hub."
            return await JSONResponse({"error": message}, 403)(scope, receive, send)
        if headers.get("content-encoding", "").lower() in _COMPRESSIONS:
            message = "The hub takes no compressed body. Send it with no Content-Encoding."
            return await JSONResponse({"error": message}, 415)(scope, receive, send)
        scope["role"] = self._role(headers)
        # The API reads no body before it has checked the token.
        limit = http.MAX_BODY if scope["path"].startswith(http.PREFIX) else _LARGEST_FORM
        if scope["path"] == "/sign-in":  # Anyone may send this form.
            limit = BLOCK
        declared = None if "transfer-encoding" in headers else int(headers.get("content-length", 0))
        scope["body"] = body = Body(self._bodies, receive, declared, limit)
        async with body:
            return await self._app(scope, body.receive, send)

    def _role(self, headers: Headers) -> Role | None:
        if not self._config.token:
            return "manager"
        scheme, _, given = headers.get("authorization", "").partition(" ")

        def matches(token: str | None) -> bool:
            return bool(token and hmac.compare_digest(given.strip().encode(), token.encode()))

        if scheme.lower() != "bearer":
            return None
        if matches(self._config.token):
            return "manager"
        return "worker" if matches(self._config.worker_token) else None


def _foreign(headers: Headers) -> str | None:
    """Why a hub without a token refuses a request, if it does.

    Any page in the user's browser can reach loopback, by a form or by DNS rebinding.
    """
    host, origin = headers.get("host", ""), headers.get("origin")
    if not is_loopback(split_port(host)[0]):
        return "Without a token, the Host must be localhost or a loopback address."
    if any(name == "forwarded" or name.startswith("x-forwarded-") for name in headers):
        return "Without a token, requests through a proxy are refused."
    if origin is not None and origin.partition("://")[2].lower() != host.lower():
        return "Without a token, requests from another Origin are refused."
    return None
