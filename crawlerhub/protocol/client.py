"""Makes the protocol's calls on a hub over HTTP."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, Concatenate, ParamSpec, TypeVar, get_type_hints
from urllib.parse import quote, urlencode, urlsplit

import orjson
import requests
from pydantic import TypeAdapter
from requests.structures import CaseInsensitiveDict

from crawlerhub.errors import CrawlerhubError, NotFoundError, UnavailableError, UsageError
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import ROUTES, ManagedHub, Route
from crawlerhub.protocol.messages import Report
from crawlerhub.protocol.tls import TlsAdapter
from crawlerhub.rules import absolute, is_private

P = ParamSpec("P")
T = TypeVar("T")

_CONNECT_SECONDS = 5
# A worker's calls are safe to repeat, so they time out soon. Others, such as seeding a run, may
# take long and are not safe to repeat.
_WORKER_SECONDS, _COMMAND_SECONDS = http.MAX_WAIT + 30, 3600
_BAD_TLS = ("CERTIFICATE_VERIFY_FAILED", "WRONG_VERSION_NUMBER")


class _UnsendableError(UsageError):
    """A body has no form in JSON, or is too large for the hub or for a proxy in front of it."""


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
        self.url = _checked(url)
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {http.checked_token(token)}"
        # The adapter is used directly, because a session reads the environment and cookies at every
        # call.
        self._adapter = TlsAdapter(pool_maxsize=32)
        with requests.Session() as session:
            self._options = session.merge_environment_settings(self.url, {}, False, True, None)
        if is_private(self.url):
            # A proxy in the environment is meant for the crawled sites, not for a hub nearby.
            self._options["proxies"] = {}

    start = _remote(ManagedHub.start)
    job = _remote(ManagedHub.job)
    lease = _remote(ManagedHub.lease)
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
    workers = _remote(ManagedHub.workers)
    stored = _remote(ManagedHub.stored)
    reextract = _remote(ManagedHub.reextract)
    accept = _remote(ManagedHub.accept)

    def report(self, worker: str, reports: list[Report]) -> list[bool]:
        try:
            return list(self.call("report", {"worker": worker, "reports": reports}))
        except _UnsendableError as error:
            if half := len(reports) // 2:
                return self.report(worker, reports[:half]) + self.report(worker, reports[half:])
            failures = [http.refused(report.token, error) for report in reports]
            return list(self.call("report", {"worker": worker, "reports": failures}))

    def close(self) -> None:
        self._adapter.close()

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        route = ROUTES[name]
        seconds = _WORKER_SECONDS if route.for_workers else _COMMAND_SECONDS
        request = self._request(route, arguments)
        try:
            response = self._adapter.send(
                request, timeout=(_CONNECT_SECONDS, seconds), **self._options
            )
            content = response.content
        except OSError as error:
            raise self._connection_error(error) from error
        if response.status_code != 200:
            raise self._status_error(response)
        try:
            return _result_type(name).validate_python([orjson.loads(content)])[0]
        except ValueError as error:
            raise self._not_a_hub("something else than the API's JSON") from error

    def _request(self, route: Route, arguments: dict[str, Any]) -> requests.PreparedRequest:
        path, rest = route.path, {}
        for name, value in arguments.items():
            if f"{{{name}}}" in route.path:
                if value == "" or "/" in str(value):  # Such a value would lead to another route.
                    raise NotFoundError(f"The hub has no {name} {value!r}. Give its bare name.")
                path = path.replace(f"{{{name}}}", quote(str(value), safe="", errors="replace"))
            elif value is not None:
                rest[name] = value
        request = requests.PreparedRequest()
        request.method, request.headers = route.method, CaseInsensitiveDict(self._headers)
        request.url = self.url + http.PREFIX + path
        if route.method == "GET":
            query = {
                name: value if isinstance(value, str) else http.encode(value)
                for name, value in rest.items()
            }
            request.url += f"?{urlencode(query, errors='replace')}"
            return request
        try:
            request.body = body = http.encode(rest)
        except UsageError as error:
            raise _UnsendableError(str(error)) from error
        if len(body) > http.MAX_BODY:
            raise _UnsendableError(f"The hub takes {http.MAX_BODY >> 20} MB in one call.")
        request.headers["Content-Length"] = str(len(body))
        return request

    def _connection_error(self, error: OSError) -> CrawlerhubError:
        cause: BaseException = error
        while deeper := cause.__cause__ or cause.__context__:
            cause = deeper
        if any(sign in str(cause) for sign in _BAD_TLS):
            return UsageError(
                f"Cannot trust the hub at {self.url}: {cause}. "
                "REQUESTS_CA_BUNDLE names the file of a private authority's certificate, "
                "or of an intermediate one that the server leaves out."
            )
        why = getattr(cause, "strerror", None) or cause
        return UnavailableError(f"The hub at {self.url} does not answer: {why}.")

    def _status_error(self, response: requests.Response) -> CrawlerhubError:
        status = response.status_code
        if status == 413:
            return _UnsendableError(f"The hub at {self.url}, or its proxy, takes no body so large.")
        try:
            return http.error_from_json(status, orjson.loads(response.content))
        except (ValueError, LookupError, TypeError):
            pass
        if http.is_temporary(status):
            return UnavailableError(f"The hub at {self.url} does not answer: HTTP {status}.")
        if location := response.headers.get("Location"):
            return self._not_a_hub(f"a redirect to {location}")
        return self._not_a_hub(f"HTTP {status}")

    def _not_a_hub(self, answer: str) -> UsageError:
        return UsageError(
            f"{self.url} answers with {answer}. "
            "CRAWLERHUB_URL must be the address of `crawlerhub serve`."
        )


def _checked(url: str) -> str:
    try:
        url = absolute(url)
    except ValueError as error:
        raise UsageError(f"CRAWLERHUB_URL must be like http://hub:8700: {error}.") from None
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError("CRAWLERHUB_URL takes no user or query. Set CRAWLERHUB_TOKEN instead.")
    return url.rstrip("/").removesuffix(http.PREFIX)
