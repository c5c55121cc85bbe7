"""Fetches pages behind a rule's `login`: logs in, checks each page, and logs in again."""

import logging
from dataclasses import dataclass

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from crawlerhub.crawl.fetch.fetch import SUPPORT, Fetch, current_task, fetch_of
from crawlerhub.crawl.fetch.requests import is_login_form
from crawlerhub.crawl.middlewares import tokens
from crawlerhub.crawl.state.failures import PageFailure, RefusedRedirect, check_status
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.extract import Page
from crawlerhub.rules import Link

logger = logging.getLogger(__name__)

ROUNDS = 6  # A short session may expire under a page more than once.
OWN_LOGINS = 2  # If a page fails the check after so many logins of its own, it is at fault.
_TRIES = "crawlerhub_login"


@dataclass(slots=True)
class _Tries:
    """What one page has been through."""

    first: Request  # Its first hop, from which it starts again after a login.
    session: int = 0  # The number of the login under which it was last asked for.
    rounds: int = 0
    logins: int = 0


class LoginMiddleware:
    """It fills in a form by itself, and leaves a login with `take` to the module `tokens`."""

    async def process_request(self, request: Request) -> Request | None:
        fetch = fetch_of(request)
        login = fetch.lease.job.rule.spec.login
        if login and login.take and fetch.purpose.renews:
            await tokens.admit(fetch)
        if not (login and fetch.purpose.page) or login.take:
            return None
        session = fetch.lease.job.session
        tries = fetch.hop.meta.setdefault(_TRIES, _Tries(fetch.hop))
        async with session.admission():
            if session.expired:
                await _log_in(fetch.lease)
                tries.logins += 1
        current_task().add_done_callback(session.leave)
        earlier, tries.session = tries.session, session.logins
        # A redirect from the session before this one may well lead to the form.
        return _restart(fetch, tries) if fetch.redirects and earlier != session.logins else None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch = fetch_of(request)
        if fetch.lease.job.rule.tokens:
            return await tokens.judge(fetch, request, response)
        tries = fetch.hop.meta.get(_TRIES)
        if tries is None or await _is_logged_in(fetch, response, fresh=tries.logins > 0):
            return response
        return _after_logout(fetch, tries)

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        fetch = fetch_of(request)
        if not isinstance(exception, RefusedRedirect):
            return None
        if not (fetch.purpose.page and is_login_form(fetch.lease, exception.target)):
            return None
        if fetch.lease.job.rule.tokens:
            return tokens.again(fetch, exception)
        tries = fetch.hop.meta.get(_TRIES)
        return _after_logout(fetch, tries) if tries else None


async def _is_logged_in(fetch: Fetch, response: Response, fresh: bool) -> bool:
    """False if the site treats the request as that of a stranger."""
    job, session = fetch.lease.job, fetch.lease.job.session
    # Straight after a good login, a 403 means that the page is not for this user.
    if response.status == 401 or (response.status == 403 and not (fresh and session.proven)):
        return False
    if 200 <= response.status < 300 and fetch.shows_login(response):
        if not await fetch.lease.read(job.extractor.logged_in, fetch.page(response)):
            return False
        session.proven, session.refusal = True, None
    return True


def _after_logout(fetch: Fetch, tries: _Tries) -> Request:
    session = fetch.lease.job.session
    session.expired = True
    if not session.proven:
        raise fetch.lease.refuse_login("login.check finds nothing afterwards; check login.form")
    tries.rounds += 1
    if tries.rounds == ROUNDS or tries.logins >= OWN_LOGINS:
        reason = "not logged in: login.check finds nothing here, even after a new login"
        raise PageFailure("retry", reason)
    return _restart(fetch, tries)


def _restart(fetch: Fetch, tries: _Tries) -> Request:
    fetch.hop, fetch.redirects, fetch.render_notes = tries.first, [], None
    return fetch.request()


async def _log_in(lease: ActiveLease) -> None:
    job, session = lease.job, lease.job.session
    lease.check_login()
    logger.info("Logging in for %s", job.rule.task)
    link = job.rule.login_page
    assert link

    async def get(step: Link, referer: str | None = None) -> tuple[Response, Page]:
        fetch = Fetch.of_link(lease, step, SUPPORT, referer)
        fetch.home = link.url
        check_status(response := await fetch.download())
        return response, fetch.page(response)

    try:
        response, page = await get(link)
        session.form_url = response.url
        try:
            submission = await lease.read(job.extractor.login_link, page)
        except ValueError as error:
            # A site may send those who are still logged in past its form.
            if not await lease.read(job.extractor.logged_in, page):
                raise PageFailure("failed", str(error)) from error
        else:
            response, page = await get(submission, page.url)
    except PageFailure as failure:
        if failure.outcome in ("retry", "deferred"):
            raise failure.during("login") from failure
        raise lease.refuse_login(failure.reason) from failure
    page.link = link
    is_html = isinstance(response, HtmlResponse)
    session.proven = is_html and await lease.read(job.extractor.logged_in, page)
    session.expired = False
    session.logins += 1
