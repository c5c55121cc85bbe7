"""Serves the dashboard's styles, scripts and icon from the package."""

import hashlib
from functools import cache
from importlib import resources

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from crawlerhub.errors import NotFoundError
from crawlerhub.web.dashboard.auth import OpenRoute

router = APIRouter(route_class=OpenRoute)

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


@cache
def files() -> dict[str, bytes]:
    folder = resources.files(__package__) / "static"
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@router.get("/static/{name}")
async def static(request: Request, name: str) -> Response:
    if name not in files():
        raise NotFoundError("There is no such file.")
    body = files()[name]
    headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()[:16]}"', "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(body, headers=headers, media_type=_TYPES[name.rpartition(".")[2]])
