"""Fetches pages behind a rule's `login`: logs in, checks each page, and logs in again."""

import logging
from collections.abc import Awaitable, Callable

from scrapy.http import HtmlResponse, Response

from crawlerhub.crawl.fetch.fetcher import Fetcher, page_of
from crawlerhub.crawl.fetch.requests import login_page
from crawlerhub.crawl.state.failures import PageFailure, RefusedRedirect, check_status
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.rules import Link

logger = logging.getLogger(__name__)

ROUNDS = 6  # a short session may expire under a page more than once
OWN_LOGINS = 2  # after these, the fault lies with the page

Fetch = Callable[[], Awaitable[Response]]


async def logged_in(fetcher: Fetcher, trip: ActiveLease, link: Link, fetch: Fetch) -> Response:
    """The response of `fetch`, repeated until it is one that a logged-in user sees."""
    session = trip.job.session
    logins = 0
    for _ in range(ROUNDS):
        async with session.admission(trip.fetch.concurrency):
            if session.expired:
                await _log_in(fetcher, trip)
                logins += 1
        try:
            if (response := await _checked(trip, link, fetch, logins > 0)) is not None:
                return response
            session.expired = True
            if not session.proven:
                raise _refuse(trip, "login.check finds nothing afterwards; check login.form")
        finally:
            session.leave()
        if logins == OWN_LOGINS:
            break
    raise PageFailure(
        "retry", "not logged in: login.check finds nothing here, even after a new login"
    )


def is_form(trip: ActiveLease, url: str) -> bool:
    forms = (login_page(trip.job.rule).url, trip.job.session.form_url or "")
    return _bare(url) in map(_bare, forms)


async def _checked(trip: ActiveLease, link: Link, fetch: Fetch, fresh: bool) -> Response | None:
    """None if the site treats the request as that of a stranger."""
    session = trip.job.session
    try:
        response = await fetch()
    except RefusedRedirect as redirect:
        if is_form(trip, redirect.target):
            return None
        raise
    # Straight after a good login, a 403 means that the page is not for this user.
    if response.status == 401 or (response.status == 403 and not (fresh and session.proven)):
        return None
    if 200 <= response.status < 300 and not (link.extra and link.extra.get("sitemap")):
        if not trip.job.extractor.logged_in(page_of(response, link)):
            return None
        session.proven, session.refusal = True, None
    return response


async def _log_in(fetcher: Fetcher, trip: ActiveLease) -> None:
    job, session = trip.job, trip.job.session
    if session.refusal and session.refusal[:2] == (trip.lease.run, trip.lease.version):
        raise PageFailure("failed", session.refusal[2])
    logger.info("Logging in for %s", job.rule.task)
    link = login_page(job.rule)
    try:
        response = await fetcher.get(trip, link, home=link.url)
        check_status(response)
        session.form_url = response.url
        page = page_of(response, link)
        try:
            submission = job.extractor.login_link(page)
        except ValueError as error:
            # A site may send those who are still logged in past its form.
            if not job.extractor.logged_in(page):
                raise PageFailure("failed", str(error)) from error
        else:
            response = await fetcher.get(trip, submission, home=link.url, referer=page.url)
            check_status(response)
    except PageFailure as failure:
        if failure.outcome in ("retry", "deferred"):
            raise failure.during("login") from failure
        raise _refuse(trip, failure.reason) from failure
    landing = page_of(response, link)
    session.proven = isinstance(response, HtmlResponse) and job.extractor.logged_in(landing)
    session.expired = False


def _refuse(trip: ActiveLease, cause: str) -> PageFailure:
    """Give up for this run and version: more tries with a wrong password lock the account."""
    reason = f"login failed: {cause}"
    trip.job.session.refusal = trip.lease.run, trip.lease.version, reason
    return PageFailure("failed", reason)


def _bare(url: str) -> str:
    return url.partition("?")[0].rstrip("/")
