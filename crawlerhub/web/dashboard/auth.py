"""Guards the dashboard: signing in and out, the origin check, and errors shown as pages."""

import hmac
import re
from collections.abc import Callable, Coroutine
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Form
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from crawlerhub.errors import CrawlerhubError, NotFoundError, UsageError
from crawlerhub.hub.services import sign_ins
from crawlerhub.hub.services.sign_ins import SignIns
from crawlerhub.web.dashboard.view import Here, View

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none';"
        " frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def _session_cookie(request: Request) -> str:
    """The cookie's name.

    It holds the port, as browsers share cookies between the hubs of a host.
    """
    return f"crawlerhub_session_{request.url.port or 0}"


def _given_cookie(request: Request) -> str:
    return request.cookies.get(_session_cookie(request), "")


def _from_own_page(request: Request) -> bool:
    """Whether a dashboard page sent the request, by headers that no other page can forge."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin", "").partition("://")[2]
    return bool(origin) and origin.lower() == request.headers.get("host", "").lower()


def error_page(request: Request, status: int, message: str) -> Response:
    """The dashboard's error page, for a request that reached none of its routes."""
    return _with_policy(View(request).error(status, message))


def _with_policy(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


class OpenRoute(APIRoute):
    """A route that needs no sign-in."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            view = View(request)
            try:
                response = await self.refusal(view) or await handle(request)
            except (CrawlerhubError, HTTPException, RequestValidationError) as error:
                response = view.error(*_explain(error))
            return _with_policy(response)

        return guarded

    async def refusal(self, view: View) -> Response | None:
        if view.request.method == "GET" or _from_own_page(view.request):
            return None
        advice = "Use the dashboard's own pages. Programs use the API."
        return view.error(403, f"The request's Origin is not this dashboard. {advice}")


class Route(OpenRoute):
    async def refusal(self, view: View) -> Response | None:
        request, token = view.request, view.config.token
        if not token or await run_in_threadpool(
            SignIns(view.hub, token).holds, _given_cookie(request)
        ):
            return await super().refusal(view)
        if request.method != "GET" or view.scripted:
            return view.error(401, "You are signed out. Sign in again in another tab, and retry.")
        return RedirectResponse("/sign-in?" + urlencode({"next": view.address}), 303)


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return 400, f"`{first['loc'][:2][-1]}`: {first['msg']}."
    if isinstance(error, UsageError):
        return 404 if isinstance(error, NotFoundError) else 400, str(error)
    return 503, str(error)


router = APIRouter(route_class=OpenRoute)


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
    kept = SignIns(view.hub, right)
    kept.end(_given_cookie(request))  # The browser could no longer sign out of the one it replaces.
    response = view.go(next if _OWN_PATH.fullmatch(next) else "/")
    response.set_cookie(
        _session_cookie(request),
        kept.begin(),
        max_age=sign_ins.SECONDS,
        httponly=True,
        # The Origin shows that the browser uses TLS, even if a proxy has taken it off.
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return response


@router.post("/sign-out")
def sign_out(view: Here) -> Response:
    if token := view.config.token:
        SignIns(view.hub, token).end(_given_cookie(view.request))
    response = view.go("/sign-in")
    response.delete_cookie(_session_cookie(view.request))
    return response
