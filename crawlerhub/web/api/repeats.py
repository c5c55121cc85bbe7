"""Answers a call that its client has sent again, because another hub fell silent over it."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

from starlette.requests import Request

from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.services import receipts
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import ROUTES
from crawlerhub.protocol.drift import Accepted
from crawlerhub.protocol.messages import Files

_ATTEMPT = re.compile(r"([!-~]{16,100}) (\d{1,9})")


def answer(
    hub: LocalHub, name: str, request: Request, method: Callable[..., Any], given: dict[str, Any]
) -> bytes:
    """Make a call, unless an earlier attempt at it has."""
    header = request.headers.get(http.ATTEMPT_HEADER)
    if header is None or ROUTES[name].repeatable:
        return http.encode(method(**given))
    if not (match := _ATTEMPT.fullmatch(header)):
        raise UsageError(
            f"{http.ATTEMPT_HEADER} holds a key of 16 to 100 characters, a space and a number."
        )

    def call(resuming: bool) -> bytes:
        return http.encode(_resume(hub, name, method, given) if resuming else method(**given))

    key = hashlib.sha256(f"{match[1]} {request.url.path}".encode(errors="replace")).hexdigest()
    return receipts.once(hub, key, int(match[2]), call)


def _resume(hub: LocalHub, name: str, method: Callable[..., Any], given: dict[str, Any]) -> Any:
    """Finish a call of which all or a part is stored. Most calls do that when they are repeated."""
    if name == "rollback":
        return max(version.number for version in hub.history(given["task"]))
    try:
        return method(**given)
    except UsageError as error:
        # What the call was to act on is gone, because the earlier attempt has acted on it.
        if name in ("rename", "delete") and isinstance(error, NotFoundError):
            return Files([])
        if name == "accept":
            return Accepted([])
        if name == "control" and (run := hub.status(given["task"], given.get("params")).run):
            return run
        raise
