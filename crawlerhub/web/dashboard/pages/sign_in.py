"""Signing in with the hub's token, and out."""

import hmac
import re
import time
from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from crawlerhub.web.dashboard.auth import SESSION_SECONDS, OpenRoute, session, session_cookie
from crawlerhub.web.dashboard.view import Here

router = APIRouter(route_class=OpenRoute)

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
def form(view: Here, next: str = "/") -> Response:
    return view.page("signin", next=next) if view.config.token else view.go("/")


@router.post("/sign-in")
def sign_in(
    view: Here, token: Annotated[str, Form()] = "", next: Annotated[str, Form()] = "/"
) -> Response:
    right, request = view.config.token, view.request
    if not right:
        return view.go("/")
    if not hmac.compare_digest(token.strip().encode(), right.encode()):
        return view.page("signin", 401, next=next, wrong=True)
    response = view.go(next if _OWN_PATH.fullmatch(next) else "/")
    response.set_cookie(
        session_cookie(request),
        session(right, int(time.time()) + SESSION_SECONDS),
        max_age=SESSION_SECONDS,
        httponly=True,
        # The Origin tells of TLS that a proxy has taken off.
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return response


@router.post("/sign-out")
def sign_out(view: Here) -> Response:
    response = view.go("/sign-in")
    response.delete_cookie(session_cookie(view.request))
    return response
