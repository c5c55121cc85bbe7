"""The output that posts changes as JSON, signed in the way of Standard Webhooks."""

import base64
import hashlib
import hmac
import logging
import time

import requests

from crawlerhub.export import to_json
from crawlerhub.hub.outputs.batches import Record
from crawlerhub.hub.outputs.targets.base import (
    DeliveryError,
    Target,
    TooLargeError,
    UnstorableError,
)
from crawlerhub.protocol.tls import TlsAdapter

_ENCODED_KEY = "whsec_"
_REFUSALS = {400: UnstorableError, 413: TooLargeError, 422: UnstorableError}

# Below this level urllib3 logs the path of each request, which may be a secret.
logging.getLogger("urllib3").setLevel(logging.ERROR)


def send(records: list[Record], target: Target) -> None:
    output, body = target.output, to_json({"changes": records})
    headers = {"Content-Type": "application/json", "User-Agent": "crawlerhub"}
    headers |= target.reveal(output.headers)
    if output.secret is not None:
        headers |= _signed(body, target.reveal(output.secret))
    session = requests.Session()
    session.mount("https://", TlsAdapter())
    try:
        with (
            session,
            session.post(
                target.url,
                body,
                headers=headers,
                timeout=output.timeout,
                allow_redirects=False,
                stream=True,
            ) as response,
        ):
            if not 200 <= response.status_code < 300:
                refusal = _REFUSALS.get(response.status_code, DeliveryError)
                raise refusal(f"it answered HTTP {response.status_code}")
    except requests.RequestException as error:
        raise DeliveryError(cause_of(error)) from None


def _signed(body: bytes, secret: str) -> dict[str, str]:
    encoded = secret.startswith(_ENCODED_KEY)
    key = base64.b64decode(secret.removeprefix(_ENCODED_KEY) + "==") if encoded else secret.encode()
    name, now = "msg_" + hashlib.sha256(body).hexdigest()[:32], str(int(time.time()))
    signature = hmac.digest(key, f"{name}.{now}.".encode() + body, "sha256")
    return {
        "webhook-id": name,
        "webhook-timestamp": now,
        "webhook-signature": "v1," + base64.b64encode(signature).decode(),
    }


def cause_of(error: BaseException) -> str:
    """Describe an error by the first of its chain, because the later ones quote the URL."""
    if isinstance(error, ValueError):
        return f"its URL or a header is not valid ({type(error).__name__})"
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return f"it does not answer: {getattr(error, 'strerror', None) or error}"
