"""Logs in for a rule with `login.take`, gives requests its tokens, and renews them."""

import logging
from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import LOGIN, Fetch, current_task
from crawlerhub.crawl.fetch.requests import request_for, rewrite
from crawlerhub.crawl.state.credentials import Renewal
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.extract.base.result import PageError
from crawlerhub.rules import is_empty, same_site
from crawlerhub.rules.base.templates import MARKED, as_text, mark, reveal_marks
from crawlerhub.rules.requests import login_link

logger = logging.getLogger(__name__)

UNPROVEN_LOGINS = 5  # If the site accepts the tokens of none of these, it never will.
OWN_LOGINS = 3  # The most that one fetch makes, and one more for each of its redirects.
_USE = "crawlerhub_tokens"


@dataclass(slots=True)
class _Use:
    """What one fetch has been through."""

    first: Request  # Its first hop, from which it starts again after a login.
    redirects: list[str]  # Those that led to that hop, in a browser.
    sent: int = 0  # The number of the login whose tokens it has last sent.
    alone: bool = False  # No other request had used those tokens before it.
    logins: int = 0  # Those that it has made after it had been refused.


async def admit(fetch: Fetch) -> None:
    """Wait until there are tokens, and log in if no other request is doing so.

    The request that logs in is also the first to use the tokens. So each login gets one request
    further, however soon it expires, and a refusal of that request is no matter of expiry.
    """
    job = fetch.lease.job
    state = job.session.credentials
    use = fetch.hop.meta.setdefault(_USE, _Use(fetch.hop, [*fetch.redirects]))
    while state.renewal and not state.lets_pass(fetch):
        await state.renewal.over.wait()
    if state.expired or not all(name in state.tokens for name in job.rule.tokens):
        renewal = state.renewal = Renewal(fetch)
        current_task().add_done_callback(lambda _: state.end_renewal(renewal))
        await _log_in(fetch.lease)
        use.logins += bool(use.sent)


def must_wait(fetch: Fetch) -> bool:
    """Whether the tokens have expired while the request was waiting for its host."""
    state = fetch.lease.job.session.credentials
    return fetch.purpose.renews and (state.expired or not state.lets_pass(fetch))


def fill_link(fetch: Fetch, request: Request) -> None:
    """Put the current tokens in the place of their marks, in the URL and the body."""
    state = fetch.lease.job.session.credentials
    if use := fetch.hop.meta.get(_USE):
        use.sent, use.alone = state.logins, state.renewal is not None
    if _is_template(fetch):
        marked = MARKED.search(request.body.decode("latin-1"))
        body = request_for(fetch.link, state.tokens).body if marked else request.body
        rewrite(request, reveal_marks(request.url, state.tokens), body)


def fill_headers(fetch: Fetch, request: Request) -> None:
    if fetch.trusts(request.url):
        without = fetch.headers(True)
        for name, value in fetch.headers(True, fetch.lease.job.session.credentials.tokens).items():
            if value != without.get(name) and not (fetch.adopted and name in fetch.hop.headers):
                request.headers[name] = value


async def judge(fetch: Fetch, request: Request, response: Response) -> Request | Response:
    """The response, or the request once more if the site has treated it as a stranger's."""
    lease, use = fetch.lease, fetch.hop.meta.get(_USE)
    if fetch.purpose.takes and fetch.redirects:
        # Scrapy logs the last URL, which may hold a token that is not known yet.
        rewrite(request, fetch.redirects[0], request.body)
    # What another host thinks of us says nothing about tokens that it was never sent.
    in_link = use and _is_template(fetch) and same_site(use.first.url, fetch.hop.url)
    if not (use and (in_link or fetch.trusts(fetch.hop.url))):
        return response
    if response.status == 401:
        return again(fetch, PageFailure("failed", "HTTP 401: even after a new login", 401))
    if 200 <= response.status < 300 and not await _passes_check(fetch, response):
        reason = "not logged in: login.check finds nothing here, even after a new login"
        return again(fetch, PageFailure("retry", reason))
    if response.status < 400:
        state = lease.job.session.credentials
        state.proven_in, state.unproven = lease.terms.run, 0
    return response


def again(fetch: Fetch, failure: PageFailure) -> Request:
    """Repeat a refused fetch, or raise the failure if new tokens have not helped."""
    state, use = fetch.lease.job.session.credentials, fetch.hop.meta[_USE]
    redirected = fetch.redirects != use.redirects
    if use.logins and use.alone and not redirected:
        raise failure
    if use.logins >= OWN_LOGINS + len(fetch.redirects):
        outcome = failure.outcome if use.alone else "retry"
        raise PageFailure(outcome, failure.reason, failure.status)
    state.expired |= use.sent == state.logins
    # Repeating only the last hop gets through a chain that outlasts every token. That is of no
    # use if the hop belongs to the old token, or is the site's way to turn a stranger away.
    old = state.hidden.replace(fetch.hop.url, mark) != fetch.hop.url
    if failure.status != 401 or use.alone or old or fetch.render_notes is not None:
        fetch.hop, fetch.redirects, fetch.render_notes = use.first, [*use.redirects], None
    fetch.hop.meta["dont_cache"] = True  # Scrapy's cache would repeat the refusal.
    return fetch.request()


def _is_template(fetch: Fetch) -> bool:
    return bool(fetch.link.extra and fetch.link.extra.get("secrets"))


async def _passes_check(fetch: Fetch, response: Response) -> bool:
    job = fetch.lease.job
    assert job.rule.spec.login
    checked = job.rule.spec.login.check and fetch.purpose.page and fetch.shows_login(response)
    return not checked or await fetch.lease.read(job.extractor.logged_in, fetch.page(response))


async def _log_in(lease: ActiveLease) -> None:
    state = lease.job.session.credentials
    lease.check_login()
    if state.unproven >= UNPROVEN_LOGINS and state.proven_in != lease.terms.run:
        state.unproven = 0
        raise lease.refuse_login("the site accepts none of its tokens; check how they are sent")
    logger.info("Logging in for %s", lease.job.rule.task)
    try:
        taken = await _take(lease)
    except (ValueError, PageError) as error:
        raise lease.refuse_login(getattr(error, "reason", str(error))) from error
    except PageFailure as failure:
        if failure.outcome in ("retry", "deferred"):
            raise failure.during("login") from failure
        raise lease.refuse_login(failure.reason) from failure
    state.tokens, state.expired = taken, False
    state.logins += 1
    state.unproven += 1


async def _take(lease: ActiveLease) -> dict[str, object]:
    fetch = Fetch.of_link(lease, login_link(lease.job.rule), LOGIN)
    fetch.home = fetch.hop.url
    fetch.hop.meta["dont_cache"] = True
    taken = await lease.read(lease.job.extractor.taken, await fetch.get())
    for name, value in taken.items():
        lease.job.session.credentials.hidden.add(f"login.{name}", as_text(value))
    for name, value in taken.items():
        if is_empty(value):
            raise ValueError(f"login.take.{name} finds nothing in the answer")
    return {f"login.{name}": value for name, value in taken.items()}
