"""Gives a request what must be fresh when it leaves: tokens, the rule's hook and `fetch.auth`."""

import logging
from dataclasses import dataclass
from inspect import isawaitable

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response

from crawlerhub import plugins
from crawlerhub.crawl.fetch.fetch import SUPPORT, Fetch, fetch_of
from crawlerhub.crawl.fetch.requests import rewrite
from crawlerhub.crawl.middlewares import auth, tokens
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.crawl.state.responses import changed
from crawlerhub.protocol.messages import Outcome
from crawlerhub.rules import absolute, scope_host
from crawlerhub.rules.base.templates import redact

logger = logging.getLogger(__name__)

_UNSIGNED = "crawlerhub_unsigned"


@dataclass(slots=True)
class _Unsigned:
    """A request as it was. It is put back, since other middlewares make new requests of it."""

    method: str
    url: str
    body: bytes
    headers: Headers
    logins: int  # The number of the login whose tokens it was given.
    moved: bool = False  # The hook has changed its path, so it is passing the guards again.

    def restore(self, request: Request) -> None:
        request.method = self.method
        rewrite(request, self.url, self.body, self.headers)


class SigningMiddleware:
    """It follows the wait for the host, during which a token or a signature may expire."""

    async def process_request(self, request: Request) -> Request | None:
        fetch = fetch_of(request)
        if not (fetch.lease.signs or fetch.userinfo):
            return None
        rule, state = fetch.lease.job.rule, fetch.lease.job.session.credentials
        if rule.tokens and tokens.must_wait(fetch):
            return fetch.request()
        earlier = request.meta.get(_UNSIGNED)
        if earlier and earlier.moved:
            earlier.moved = False
            if earlier.logins != state.logins:
                return fetch.request()
        else:
            if earlier:  # A user's middleware repeats it after an error.
                earlier.restore(request)
            if await _sign(fetch, request):
                return request.copy()
        auth.authorize(fetch, request)
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (unsigned := request.meta.pop(_UNSIGNED, None)):
            return response
        fetch = fetch_of(request)
        if request.url != unsigned.url:
            response = changed(response, url=unsigned.url)
        unsigned.restore(request)
        fetch.lease.job.session.credentials.note_answer(fetch)
        return auth.answer(fetch, request, response) or response


async def _sign(fetch: Fetch, request: Request) -> bool:
    """Add the tokens and call the hook. True if that has moved the request to another place."""
    job, headers = fetch.lease.job, request.headers.copy()
    if job.rule.tokens and not fetch.purpose.takes:
        tokens.fill_link(fetch, request)
        tokens.fill_headers(fetch, request)
    logins = job.session.credentials.logins
    unsigned = _Unsigned(request.method, request.url, request.body, headers, logins)
    request.meta[_UNSIGNED] = unsigned
    if job.rule.spec.hooks.request:
        await _call_hook(job.rule.spec.hooks.request, fetch, request)
    if request.url != unsigned.url:
        await _check_scope(fetch, request.url)
        unsigned.moved = request.url.partition("?")[0] != unsigned.url.partition("?")[0]
    return unsigned.moved


async def _call_hook(name: str, fetch: Fetch, request: Request) -> None:
    """What it returns is copied into the request, which keeps its callbacks and our meta."""
    try:
        result = plugins.find("hook", name).function(request)
        result = await result if isawaitable(result) else result
        if result is None or result is request:
            return
        if not isinstance(result, Request):
            raise TypeError(f"it must return a Request or None, not {type(result).__name__}")
        url = request.url if result.url == request.url else absolute(result.url)
    except IgnoreRequest:
        raise
    except Exception as error:
        logger.debug("The request hook %s failed", name, exc_info=True)
        reason = f"the request hook {name} failed: {type(error).__name__}: {redact(str(error))}"
        # A robots.txt that has failed for good would count as missing, and allow everything.
        outcome: Outcome = "retry" if fetch.purpose is SUPPORT else "failed"
        raise PageFailure(outcome, reason.removesuffix(": ")) from error
    request.method, request.cookies = result.method, result.cookies
    request.meta.update(result.meta)
    rewrite(request, url, result.body, result.headers.copy())


async def _check_scope(fetch: Fetch, url: str) -> None:
    lease, rule = fetch.lease, fetch.lease.job.rule
    if not fetch.purpose.scope:
        return
    # A start URL may itself lie outside `scope.allow`, and a signature makes that no worse.
    is_added = scope_host(fetch.hop.url).__eq__
    doubtful = rule.refusal(url, is_added) not in (None, rule.refusal(fetch.hop.url, is_added))
    if doubtful and (reason := await lease.worker.refusal(lease.terms.run, redact(url))):
        raise PageFailure("skipped", f"the request hook's URL is refused, {reason}: {url}")
