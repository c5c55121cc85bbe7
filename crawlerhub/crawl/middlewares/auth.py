"""Answers a host's Basic or Digest challenge with `fetch.auth`, or a URL's user and password."""

import re
from base64 import b64encode
from dataclasses import dataclass
from urllib.request import parse_http_list

from scrapy import Request
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import Fetch
from crawlerhub.crawl.state.credentials import Challenge, Realm
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.rules import origin_of

CHALLENGES = 5  # The most for one URL.
REFUSALS = 3  # After these and no success a password is sent no more, or an account may be locked.
ALGORITHMS = ("SHA-512", "SHA-256", "SHA", "MD5-SESS", "MD5")  # The best is first.
REFUSED = "fetch.auth is refused: HTTP 401; check its user and password"
URL_REFUSED = "the user and password of the URL are refused: HTTP 401"

_PART = re.compile(r'(?:([\w-]+)(?:\s+(?![\s=])|$))?(?:([\w-]+)\s*=\s*(?:"(.*)"|(.*)))?')
_EXCHANGE = "crawlerhub_auth"


@dataclass(slots=True)
class _Exchange:
    """One request's credentials."""

    realm: Realm
    challenge: Challenge | None  # The one that it answers.
    count: int  # The challenges that its URL has brought. If any, `challenge` is the last of them.


def authorize(fetch: Fetch, request: Request) -> None:
    """Answer the challenge that the URL has brought, or else the last one of its origin."""
    own = request.meta.pop(_EXCHANGE, None)
    if b"Authorization" in request.headers or not (user := fetch.user(request.url)):
        return
    credentials = fetch.lease.job.session.credentials
    realm = fetch.lease.job.run.records.of(Realm)[origin_of(request.url), user]
    if user.in_url and not realm.challenge:  # As with curl, it is sent before the host has asked.
        realm.challenge = Challenge("basic")
    exchange = own if own and own.realm is realm else _Exchange(realm, realm.challenge, 0)
    request.meta[_EXCHANGE] = exchange
    if _is_wrong(realm):
        exchange.challenge = None
    if (challenge := exchange.challenge) and challenge.scheme == "basic":
        encoded = b64encode(
            f"{user.name}:{user.password}".encode(errors="surrogateescape")
        ).decode()
        credentials.hidden.add("fetch.auth", encoded)
        request.headers[b"Authorization"] = f"Basic {encoded}"
    elif challenge:
        request.headers[b"Authorization"] = _digest(challenge, user.name, user.password, request)


def answer(fetch: Fetch, request: Request, response: Response) -> Request | None:
    """The request once more, if the response is a challenge that it has not failed yet."""
    if not (exchange := request.meta.pop(_EXCHANGE, None)):
        return None
    realm, sent = exchange.realm, exchange.challenge
    if not (challenge := _asked(fetch, response, sent)):
        # Only now do others get a Digest challenge, since its nonce may be good for one request.
        if sent and response.status != 401:
            realm.challenge, realm.accepted = sent, True
        return None
    if _is_wrong(realm) or exchange.count >= CHALLENGES or _is_refusal(exchange, challenge):
        realm.refusals += 1
        raise PageFailure("failed", REFUSED if fetch.lease.options.auth else URL_REFUSED, 401)
    if challenge.scheme == "basic":
        realm.challenge = challenge
    again = fetch.request()
    again.meta[_EXCHANGE] = _Exchange(realm, challenge, exchange.count + 1)
    return again


def _asked(fetch: Fetch, response: Response, sent: Challenge | None) -> Challenge | None:
    offers = response.headers.getlist(b"WWW-Authenticate") if response.status == 401 else []
    # Many of OAuth's token endpoints want Basic, and only say `invalid_client`.
    implied = fetch.purpose.takes and response.status in (400, 401) and not sent
    unasked = implied and b"digest" not in b"".join(offers).lower()
    return best_challenge(offers) or (Challenge("basic") if unasked else None)


def best_challenge(headers: list[bytes]) -> Challenge | None:
    """The strongest that we can answer. One header may hold several."""
    offered: list[Challenge] = []
    for part in parse_http_list(b", ".join(headers).decode(errors="replace")):
        found = _PART.match(part)
        assert found
        scheme, name, quoted, bare = found.groups()
        offered += [Challenge(scheme.lower())] if scheme else []
        if name and offered:
            offered[-1].params[name.lower()] = bare if quoted is None else quoted
    for algorithm in ALGORITHMS:
        for challenge in offered:
            if _is_digest(challenge, algorithm):
                return challenge
    return next((challenge for challenge in offered if challenge.scheme == "basic"), None)


def _is_digest(challenge: Challenge, algorithm: str) -> bool:
    params = challenge.params
    return (
        challenge.scheme == "digest"
        and params.keys() >= {"realm", "nonce"}
        and params.get("algorithm", "MD5").upper() == algorithm
        and "auth" in params.get("qop", "auth").replace(" ", "").split(",")
    )


def _is_wrong(realm: Realm) -> bool:
    return realm.refusals >= REFUSALS and not realm.accepted


def _is_refusal(exchange: _Exchange, new: Challenge) -> bool:
    sent = exchange.challenge
    if not sent or (sent.scheme, sent.params.get("realm")) != (new.scheme, new.params.get("realm")):
        return False
    # Not every server says `stale` of an old nonce, so only a fresh one shows a wrong password.
    stale = new.params.get("stale", "").lower() == "true" or not exchange.count
    return new.scheme == "basic" or not stale


def _digest(challenge: Challenge, user: str, password: str, request: Request) -> str:
    if challenge.digest is None:
        from requests.auth import HTTPDigestAuth

        challenge.digest = HTTPDigestAuth(user, password)
        challenge.digest.init_per_thread_state()
        params = challenge.params
        # The library takes a challenge only from a response of its own, or in this way.
        challenge.digest._thread_local.chal = params | ({"qop": "auth"} if "qop" in params else {})
    # In an http URL, the library would cut the path at a semicolon.
    return challenge.digest.build_digest_header(request.method, f"x{request.url}") or ""
