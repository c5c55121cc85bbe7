"""Sends requests to OpenSearch or Elasticsearch, and words their errors without credentials."""

from typing import Any
from urllib.parse import quote, unquote_to_bytes, urlsplit

import orjson
import requests

from crawlerhub.hub.outputs.targets.base import DeliveryError, Target, TooLargeError
from crawlerhub.hub.outputs.targets.webhook import cause_of
from crawlerhub.protocol.tls import TlsAdapter

_NO_SEARCH_SERVER = "its answer is not that of OpenSearch or Elasticsearch: check its URL"


class RefusedError(DeliveryError):
    def __init__(self, status: int, cause: str) -> None:
        super().__init__(f"it answered HTTP {status}: {cause}".removesuffix(": "))
        self.status = status


def described(error: Any) -> str:
    """An error object of the server's, whose causes are nested in it."""
    if not isinstance(error, dict):
        return str(error or "")
    parts = (error.get("reason") or error.get("type"), described(error.get("caused_by")))
    return ": ".join(filter(None, parts))


class SearchServer:
    def __init__(self, target: Target) -> None:
        try:
            url = urlsplit(target.url)
        except ValueError as error:
            raise DeliveryError(cause_of(error)) from None
        self.index = quote(target.output.index_name(target.rule.task), safe="")
        self._base = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
        self._query, self._timeout = url.query, target.output.timeout
        self._session = requests.Session()
        self._session.mount("https://", TlsAdapter())
        self._session.headers.update({"User-Agent": "crawlerhub"})
        self._session.headers.update(target.reveal(target.output.headers))
        if url.username:
            # As text, requests would encode these in Latin-1.
            user, password = map(unquote_to_bytes, (url.username, url.password or ""))
            self._session.auth = requests.auth.HTTPBasicAuth(user, password)

    def close(self) -> None:
        self._session.close()

    def ask(self, method: str, path: str, body: Any = None, **params: str) -> Any:
        return self._request(method, path, json=body, params=params)

    def bulk(self, lines: bytes) -> list[dict[str, Any]]:
        """The answer to each action."""
        headers = {"Content-Type": "application/x-ndjson"}
        path = f"{self.index}/_bulk"
        answer = self._request("POST", path, data=lines, headers=headers, params=self._query)
        if not isinstance(answer.get("items"), list):
            raise DeliveryError(_NO_SEARCH_SERVER)
        return [outcome for item in answer["items"] for outcome in item.values()]

    def _request(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        url = f"{self._base}/{path}"
        try:
            response = self._session.request(
                method, url, timeout=self._timeout, allow_redirects=False, **options
            )
        except (requests.RequestException, ValueError) as error:
            raise DeliveryError(cause_of(error)) from None
        if response.status_code == 413:
            raise TooLargeError("it answered HTTP 413")
        answer = _json(response.content)
        if not 200 <= response.status_code < 300:
            raise RefusedError(response.status_code, described(answer.get("error")))
        return answer


def _json(body: bytes) -> dict[str, Any]:
    """A proxy in front of the server may answer with anything, which counts as nothing."""
    try:
        answer = orjson.loads(body)
    except orjson.JSONDecodeError:
        return {}
    return answer if isinstance(answer, dict) else {}
