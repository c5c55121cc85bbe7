"""One hub's address: sends requests there, and turns what goes wrong into our errors."""

from io import BytesIO
from typing import NamedTuple
from urllib.parse import urlsplit

import orjson
import requests
from requests.structures import CaseInsensitiveDict

from crawlerhub.errors import CrawlerhubError, UnavailableError, UsageError
from crawlerhub.protocol import http
from crawlerhub.protocol.client.watch import WatchedAdapter
from crawlerhub.rules import absolute, is_private

# Connecting, and sending each block of a body, may take this many seconds.
_SEND_SECONDS = 5
HEALTH_SECONDS = 2.5
_BAD_TLS = ("CERTIFICATE_VERIFY_FAILED", "WRONG_VERSION_NUMBER")
_ONE_BLOCK = 2**16


class UnsendableError(UsageError):
    """A body has no form in JSON, or is too large for the hub or for a proxy in front of it."""


class Call(NamedTuple):
    method: str
    path: str  # It includes the query.
    headers: dict[str, str]
    body: bytes | None
    seconds: float  # The answer may take this long.


class Endpoint:
    def __init__(self, url: str) -> None:
        self.url = url
        # The adapter is used directly, because a session reads the environment and cookies at every
        # call.
        self._adapter = WatchedAdapter(pool_maxsize=32)
        with requests.Session() as session:
            self._options = session.merge_environment_settings(url, {}, False, True, None)
        if is_private(url):
            # A proxy in the environment is meant for the crawled sites, not for a hub nearby.
            self._options["proxies"] = {}

    def send(self, call: Call) -> requests.Response:
        """The hub's whole answer, if that is a success."""
        try:
            response = self._exchange(call)
        except OSError as error:
            raise self._connection_error(error) from error
        if response.status_code != 200:
            raise self._status_error(response)
        return response

    def is_healthy(self) -> bool | None:
        """Whether the hub can store, or None if it does not say."""
        try:
            response = self._exchange(Call("GET", "/healthz", {}, None, HEALTH_SECONDS))
        except OSError:
            return None
        # A proxy that passes only the API says 404, which tells nothing against the hub.
        return not http.is_temporary(response.status_code)

    def close(self) -> None:
        self._adapter.close()

    def not_a_hub(self, answer: str) -> UsageError:
        return UsageError(
            f"{self.url} answers with {answer}. "
            "CRAWLERHUB_URL must be the address of `crawlerhub serve`."
        )

    def no_answer(self, why: object) -> UnavailableError:
        return UnavailableError(f"The hub at {self.url} does not answer: {why}.")

    def _exchange(self, call: Call) -> requests.Response:
        request = requests.PreparedRequest()
        request.method, request.url = call.method, self.url + call.path
        request.headers = CaseInsensitiveDict(call.headers)
        if (body := call.body) is not None:
            request.headers["Content-Length"] = str(len(body))
            # A file is sent block by block, so a slow line gets the timeout anew for each.
            request.body = body if len(body) <= _ONE_BLOCK else BytesIO(body)
        timeout = min(_SEND_SECONDS, call.seconds), call.seconds
        response = self._adapter.send(request, timeout=timeout, **self._options)
        response.content  # noqa: B018
        return response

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
        return self.no_answer(getattr(cause, "strerror", None) or cause)

    def _status_error(self, response: requests.Response) -> CrawlerhubError:
        status = response.status_code
        try:
            error = http.error_from_json(status, orjson.loads(response.content))
            return UnsendableError(str(error)) if status == 413 else error
        except (ValueError, LookupError, TypeError):
            pass
        if status == 413:
            return UnsendableError(f"The hub at {self.url}, or its proxy, takes no body so large.")
        if http.is_temporary(status):
            return self.no_answer(f"HTTP {status}")
        if location := response.headers.get("Location"):
            return self.not_a_hub(f"a redirect to {location}")
        return self.not_a_hub(f"HTTP {status}")


def addresses(setting: str) -> tuple[str, ...]:
    """The hubs that CRAWLERHUB_URL lists. An error never quotes one, as it may hold a password."""
    entries = [entry.strip() for entry in setting.split(",")]
    if len(entries) == 1:
        return (_checked(entries[0], "CRAWLERHUB_URL"),)
    numbered = enumerate(entries, 1)
    checked = (_checked(entry, f"Entry {number} of CRAWLERHUB_URL") for number, entry in numbered)
    return tuple(dict.fromkeys(checked))


def _checked(url: str, name: str) -> str:
    if not url:
        raise UsageError(f"{name} is empty.")
    if url.count("://") > 1:
        raise UsageError(f"{name} holds several addresses. Part them by commas.")
    try:
        url = absolute(url)
    except ValueError as error:
        raise UsageError(f"{name} must be like http://hub:8700: {error}.") from None
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(f"{name} takes no user or query. Set CRAWLERHUB_TOKEN instead.")
    return url.rstrip("/").removesuffix(http.PREFIX)
