"""Turns the protocol's calls into HTTP requests, and their answers into messages."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, Concatenate, ParamSpec, TypeVar, get_type_hints
from urllib.parse import quote, urlencode

import orjson
from pydantic import TypeAdapter

from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import PART, ROUTES, ManagedHub, Route
from crawlerhub.protocol.client.endpoint import Call, UnsendableError, addresses
from crawlerhub.protocol.client.failover import Hubs
from crawlerhub.protocol.messages import Ask, Grant, Report
from crawlerhub.protocol.messages.sizes import PAGE_BYTES, TOO_LARGE

P = ParamSpec("P")
T = TypeVar("T")

# A worker's calls are quick, so they time out soon. Others, such as seeding a run, may take long.
_WORKER_SECONDS, _COMMAND_SECONDS = http.MAX_WAIT + 30, 3600


def _remote(
    method: Callable[Concatenate[ManagedHub, P], T],
) -> Callable[Concatenate["HttpHub", P], T]:
    signature = inspect.signature(method)

    def call(self: "HttpHub", /, *args: P.args, **kwargs: P.kwargs) -> T:
        _, *arguments = signature.bind(self, *args, **kwargs).arguments.items()
        defaults = {
            name: parameter.default
            for name, parameter in signature.parameters.items()
            if parameter.default is not parameter.empty
        }
        result: T = self.call(method.__name__, defaults | dict(arguments))
        return result

    return call


@cache
def _result_type(name: str) -> TypeAdapter[Any]:
    # The result is wrapped in a tuple, because pydantic takes no config for a bare dataclass.
    result = get_type_hints(getattr(ManagedHub, name))["return"]
    return TypeAdapter(tuple[result], config=http.MESSAGES)  # type: ignore[valid-type]


class HttpHub:
    """Implements `ManagedHub`. Any number of threads may share it."""

    inline = False

    def __init__(self, url: str, token: str | None = None) -> None:
        """`url` may list several hubs, parted by commas."""
        self._hubs = Hubs(addresses(url))
        self._headers = {"Content-Type": "application/json", http.SHORT_LISTS_HEADER: "1"}
        if token:
            self._headers["Authorization"] = f"Bearer {http.checked_token(token)}"

    @property
    def url(self) -> str:
        """The address of the hub in use."""
        return self._hubs.current.url

    start = _remote(ManagedHub.start)
    job = _remote(ManagedHub.job)
    log = _remote(ManagedHub.log)
    refusal = _remote(ManagedHub.refusal)
    run = _remote(ManagedHub.run)
    items = _remote(ManagedHub.items)
    publish = _remote(ManagedHub.publish)
    bundle = _remote(ManagedHub.bundle)
    history = _remote(ManagedHub.history)
    rollback = _remote(ManagedHub.rollback)
    tasks = _remote(ManagedHub.tasks)
    status = _remote(ManagedHub.status)
    rename = _remote(ManagedHub.rename)
    delete = _remote(ManagedHub.delete)
    runs = _remote(ManagedHub.runs)
    logs = _remote(ManagedHub.logs)
    control = _remote(ManagedHub.control)
    control_many = _remote(ManagedHub.control_many)
    add = _remote(ManagedHub.add)
    remove = _remote(ManagedHub.remove)
    retry = _remote(ManagedHub.retry)
    urls = _remote(ManagedHub.urls)
    why = _remote(ManagedHub.why)
    changes = _remote(ManagedHub.changes)
    set_aside = _remote(ManagedHub.set_aside)
    resend = _remote(ManagedHub.resend)
    release = _remote(ManagedHub.release)
    workers = _remote(ManagedHub.workers)
    stored = _remote(ManagedHub.stored)
    reextract = _remote(ManagedHub.reextract)
    accept = _remote(ManagedHub.accept)

    def lease(self, ask: Ask) -> Grant:
        self._hubs.spread(ask.worker.id)
        grant: Grant = self.call("lease", {"ask": ask})
        return grant

    def report(self, worker: str, reports: list[Report]) -> list[bool]:
        try:
            return list(self.call("report", {"worker": worker, "reports": reports}))
        except UnsendableError as error:
            if half := len(reports) // 2:
                return self.report(worker, reports[:half]) + self.report(worker, reports[half:])
            failures = [http.refused(report.token, error) for report in reports]
            return list(self.call("report", {"worker": worker, "reports": failures}))

    def close(self) -> None:
        self._hubs.close()

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        route = ROUTES[name]
        call = self._request(route, arguments)
        try:
            if len(call.body or b"") > http.MAX_BODY:
                raise UnsendableError(f"The hub takes {http.MAX_BODY >> 20} MB in one call.")
            response = self._hubs.send(call, route.repeatable)
        except UnsendableError:
            # Several reports are rather sent apart.
            if name not in http.WITH_PAGES or len(arguments.get("reports", ())) > 1:
                raise
            call = self._sent_ahead(call)
            response = self._hubs.send(call, route.repeatable)
        try:
            return _result_type(name).validate_python([orjson.loads(response.content)])[0]
        except ValueError as error:
            raise self._hubs.current.not_a_hub("something else than the API's JSON") from error

    def _sent_ahead(self, call: Call) -> Call:
        """Send a call's body in parts, and give the call that names them."""
        body = call.body or b""
        if len(body) > PAGE_BYTES:
            raise UnsendableError(TOO_LARGE)
        digest = hashlib.sha256(body).hexdigest()
        for number, start in enumerate(range(0, len(body), http.PART_BYTES)):
            path = http.PREFIX + PART.path.format(digest=digest, number=number)
            part = call._replace(path=path, body=body[start : start + http.PART_BYTES])
            try:
                self._hubs.send(part, PART.repeatable)
            except NotFoundError:
                raise UnsendableError("The hub is too old to take so large a page.") from None
        return call._replace(headers=call.headers | {http.PARTS_HEADER: digest}, body=b"")

    def _request(self, route: Route, arguments: dict[str, Any]) -> Call:
        path, rest = route.path, {}
        for name, value in arguments.items():
            if f"{{{name}}}" in route.path:
                if value == "" or "/" in str(value):  # Such a value would lead to another route.
                    raise NotFoundError(f"The hub has no {name} {value!r}. Give its bare name.")
                path = path.replace(f"{{{name}}}", quote(str(value), safe="", errors="replace"))
            elif value is not None:
                rest[name] = value
        seconds = _WORKER_SECONDS if route.for_workers else _COMMAND_SECONDS
        if route.method == "POST":
            return Call("POST", http.PREFIX + path, self._headers, _body(rest), seconds)
        query = {
            name: value if isinstance(value, str) else http.encode(value)
            for name, value in rest.items()
        }
        path += f"?{urlencode(query, errors='replace')}"
        return Call("GET", http.PREFIX + path, self._headers, None, seconds)


def _body(arguments: dict[str, Any]) -> bytes:
    try:
        return http.encode(arguments)
    except UsageError as error:
        raise UnsendableError(str(error)) from error
