"""Notices that a host refuses us for now, and tells that from a page that is forbidden."""

import asyncio
import logging
from dataclasses import dataclass, field, replace
from time import monotonic

from scrapy import Request
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import IN_SCOPE, Fetch, fetch_of
from crawlerhub.crawl.fetch.requests import is_login_form
from crawlerhub.crawl.middlewares.politeness import SENT
from crawlerhub.crawl.state.failures import HostRests, PageFailure, asked_rest
from crawlerhub.crawl.state.host_slots import HostSlot
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.protocol.messages import Lease
from crawlerhub.rules import Link, host_of
from crawlerhub.rules.schema.models import Blocked

logger = logging.getLogger(__name__)

# So many 403s in a row put a host in doubt: at first, and within a section of forbidden pages.
STREAK, LONG_STREAK = 3, 8
# All in seconds.
POLL = 0.02
QUIET = 0.25  # After this long with no request to the host, no other page is on its way.
PATIENCE = 5.0  # A 403 waits no longer than this for a request that is slow.
HOLD = 1.0  # The worker rests the host this long by itself, until the hub has said for how long.

_CHECK = "crawlerhub_check"


@dataclass(slots=True)
class _Record:
    """How one host has treated one run's requests."""

    served: tuple[Lease, Link] | None = None  # The last page that it served, and for which lease.
    # The last request that it did not refuse was sent at this time. Earlier 403s were no refusals.
    cleared: float = float("-inf")
    doubts: int = 0  # So many 403s have come since.
    streak: int = STREAK
    checking: asyncio.Lock = field(default_factory=asyncio.Lock)

    def clear(self, sent: float, streak: int) -> None:
        self.cleared, self.doubts, self.streak = max(self.cleared, sent), 0, streak


class BlockedMiddleware:
    async def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        blocked = fetch.lease.options.blocked
        if blocked and (blocked.when or "status" in blocked.model_fields_set):
            await _judge_by_rule(fetch, response, blocked)
        elif SENT in request.meta and _CHECK not in request.meta:  # A cache's answer says nothing.
            if response.status == 403:
                await self._judge_403(fetch, response)
            elif fetch.purpose.page and (200 <= response.status < 300 or response.status == 304):
                record = self._record(fetch)
                record.clear(request.meta[SENT], STREAK)
                record.served = fetch.lease.terms, fetch.link
        return response

    def _record(self, fetch: Fetch) -> _Record:
        terms = fetch.lease.terms
        host = terms.host if fetch.own else host_of(fetch.link.url)
        return fetch.lease.job.run.records.of(_Record)[host]

    async def _judge_403(self, fetch: Fetch, response: Response) -> None:
        """Raise if the host now refuses a page that it has served. A forbidden page passes."""
        lease, terms = fetch.lease, fetch.lease.terms
        login = lease.job.rule.spec.login
        if _is_login(fetch):  # It needs no session, and has worked if any page has come.
            if terms.answered or lease.job.run.records.of(_Record)[terms.host].served:
                raise _refusal(fetch, response, "HTTP 403")
        # Behind a form, a page's 403 may mean that the session has ended. The login that follows
        # will tell.
        elif _is_content(fetch) and not (login and not login.take):
            record = self._record(fetch)
            if not record.served and terms.answered and host_of(fetch.link.url) == terms.host:
                record.served = replace(terms, link=terms.answered), terms.answered
            if record.served and await _is_refusing(fetch, response, record):
                raise _refusal(fetch, response, "HTTP 403")


def _is_content(fetch: Fetch) -> bool:
    """Whether it is for a page, or for a file on the page's host. Other hosts' files may fail."""
    if fetch.adopted or fetch.purpose.page:
        return not fetch.adopted
    return fetch.purpose.retry and host_of(fetch.hop.url) == fetch.lease.terms.host


def _is_login(fetch: Fetch) -> bool:
    return not fetch.purpose.page and is_login_form(fetch.lease, fetch.link.url)


def is_refused_status(fetch: Fetch, status: int) -> bool:
    """Whether the rule takes this status, in answer to this fetch, for a refusal."""
    blocked = fetch.lease.options.blocked
    return bool(blocked and status in blocked.status and (_is_content(fetch) or _is_login(fetch)))


async def _judge_by_rule(fetch: Fetch, response: Response, blocked: Blocked) -> None:
    job, status = fetch.lease.job, response.status
    if is_refused_status(fetch, status):
        raise _refusal(fetch, response, f"HTTP {status}")
    if blocked.when and status != 304 and (fetch.purpose.page or _is_login(fetch)):
        page = fetch.page(response)
        # The answer to a `request` has no type, and is judged by that of its page.
        page.link = page.link._replace(page=page.link.page or fetch.lease.terms.link.page)
        if await fetch.lease.read(job.extractor.blocked, page):
            raise _refusal(fetch, response, "blocked.when matched")


async def _is_refusing(fetch: Fetch, response: Response, record: _Record) -> bool:
    """Judge a 403 by the host's next answers or, failing those, by asking for a page again."""
    arrived, slot = monotonic(), fetch.lease.host_slot(response.url)
    record.doubts += 1
    # A probe, or a request within a page, may be all there is to ask, so it waits for no other.
    urgent = fetch.lease.terms.probe or (fetch.purpose.page and not fetch.own)
    while record.cleared <= arrived and not slot.refusing_for:
        if not record.checking.locked():
            due = urgent or record.doubts >= record.streak
            if not due and _is_quiet(slot):
                # One 403 is no streak, unless it is for a next page, which no other could follow.
                if record.doubts < 2 and "paging" not in (fetch.link.extra or ()):
                    return False
                due = True
            if due:
                return await _check(fetch.lease, record)
            fetch.lease.leave_host_queue()
        await asyncio.sleep(POLL)
    return record.cleared <= arrived


async def _check(lease: ActiveLease, record: _Record) -> bool:
    async with record.checking:
        asked = monotonic()
        if not (refused := await _refuses_again(lease, record)):
            record.clear(asked, LONG_STREAK)
        return refused


def _is_quiet(slot: HostSlot) -> bool:
    return monotonic() > slot.opens + (PATIENCE if slot.active else QUIET)


async def _refuses_again(asking: ActiveLease, record: _Record) -> bool:
    """Ask for the last page that the host has served, with the headers that it had then."""
    assert record.served
    terms, link = record.served
    lease = ActiveLease(asking.worker, asking.job, terms)
    lease.begun = True  # It goes before the pages that wait for the host.
    asking.on_end.append(lambda _: lease.abandon())
    asking.note_request(False)
    fetch = Fetch.of_link(lease, link, IN_SCOPE)
    fetch.hop.meta.update({_CHECK: True, "dont_cache": True})
    try:
        return (await fetch.download()).status == 403
    except PageFailure as failure:
        return isinstance(failure, HostRests)


def _refusal(fetch: Fetch, response: Response, sign: str) -> HostRests:
    """Stop this worker's requests to the host. Gives the failure that tells the hub."""
    lease, host, rest = fetch.lease, host_of(fetch.hop.url), asked_rest(response)
    slot, blocked = lease.host_slot(fetch.hop.url), lease.options.blocked
    if not slot.refusing_for:
        logger.warning("%s refuses us (%s), so it is left to rest", host, sign)
    if response.status in (401, 403):
        # An ended session may be all that is wrong, so the probe logs in.
        lease.job.session.expired = lease.job.session.credentials.expired = True
    pause = blocked.pause if blocked and blocked.pause is not None else HOLD
    slot.refuse(max(rest, min(pause, HOLD)))
    failure = HostRests(f"the host refuses us: {sign}", response.status, rest, host)
    lease.fail(failure)
    return failure
