"""What a worker knows about one lease while it works on it, and the report that it makes of it."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from time import monotonic
from typing import Any, Self, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.referer import RefererMiddleware

from crawlerhub.crawl.state.echoes import Echoes
from crawlerhub.crawl.state.failures import AbandonedError, PageFailure
from crawlerhub.crawl.state.host_slots import HostSlot, HostSlots
from crawlerhub.crawl.state.items import PageItems
from crawlerhub.crawl.state.jobs import CompiledJob
from crawlerhub.crawl.state.panics import AS_ERROR
from crawlerhub.crawl.state.shares.extraction import Processes
from crawlerhub.crawl.state.shares.memory import Hold, Memory
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Page
from crawlerhub.logs import without_secrets
from crawlerhub.protocol.messages import MAX_BATCH, Lease, Report
from crawlerhub.rules import Link, host_of, origin_of
from crawlerhub.rules.urls.userinfo import split_userinfo, userinfo_of

logger = logging.getLogger(__name__)

T = TypeVar("T")

SETTLED = 1.0  # This many seconds past the delay, a page is taken to make no further request.
FORESEEN = PageFailure, AbandonedError, CrawlerhubError
REASON_LENGTH = 500
REPORT_BYTES, ITEM_BYTES, LINK_BYTES = 500, 400, 200  # Rough sizes in memory, beside the text.


class Worker:
    """What all leases of one spider share."""

    def __init__(self, crawler: Crawler, refusal: Callable[[int, str], Awaitable[str | None]]):
        settings = crawler.settings
        self.crawler = crawler
        self.refusal = refusal  # Why a run's scope keeps a URL out.
        self.allow_private = settings.getbool("CRAWLERHUB_ALLOW_PRIVATE")
        self.concurrency = settings.getint("CONCURRENT_REQUESTS") or MAX_BATCH
        self.hosts = HostSlots(self.concurrency, settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        self.memory = Memory(settings.getint("CRAWLERHUB_MEMORY_MB") * 2**20)
        self.processes = Processes(settings.getint("CRAWLERHUB_EXTRACT_PROCESSES"))
        self.alone = True  # Only one run has lately had leases.
        self._policy = RefererMiddleware(settings) if settings.getbool("REFERER_ENABLED") else None
        # Scrapy's own policies look at no more of the target than its origin.
        self._by_origin = "." not in str(settings["REFERRER_POLICY"])

    def referer(self, source: str, target: str) -> bytes | None:
        """Links go to the hub and not through Scrapy's spider middleware, so it is asked here."""
        target = origin_of(target) if self._by_origin else target
        return _referer(self._policy, source, target) if self._policy else None


@lru_cache(maxsize=1024)
def _referer(policy: RefererMiddleware, source: str, target: str) -> bytes | None:
    policy.get_processed_request(request := Request(target), Response(source))
    return request.headers.get(b"Referer")


class ActiveLease:
    def __init__(self, worker: Worker, job: CompiledJob, terms: Lease) -> None:
        self.worker, self.job, self.terms = worker, job, terms
        terms.link = split_userinfo(terms.link)
        self.options = job.rule.fetch_for(terms.link.page)
        self.public_only = job.public and not worker.allow_private
        # Its requests are given something at the last moment.
        has_user = self.options.auth or job.rule.userinfos or userinfo_of(terms.link)
        self.signs = bool(job.rule.tokens or job.rule.spec.hooks.request or has_user)
        self.echoes = Echoes(job.session.credentials.hidden)
        self.report = Report(terms.token, "done")
        self.items = PageItems()
        self.error: Exception | None = None  # The first thing that went wrong.
        self.proxy: str | None = None  # Its requests keep this one for as long as it works.
        self.on_end: list[Callable[[ActiveLease], object]] = []
        self.on_leaving_queue: Callable[[ActiveLease], None] | None = None
        self.open_fetches: set[object] = set()  # The lease ends when the last of these does.
        self.downloads: set[asyncio.Task[Any]] = set()
        self.holds: list[Hold] = []  # The memory of its pages, which it keeps until it ends.
        # If it is a list, the answers to a rendered page's requests for data are added to it.
        self.script_data: list[Page] | None = None
        self.scheduled = False  # The page's first request has reached the scheduler.
        self.begun = False  # The page's own request has gone out.
        self.parsed = False  # Its response has reached the spider.
        self.in_pipelines = False  # Its items are on their way, so a stopping worker waits for it.
        self.abandoned = self.ended = False
        self._asked = 0.0

    @classmethod
    def local(cls, worker: Worker, job: CompiledJob, link: Link) -> Self:
        """One that no hub has granted, for a request that still has to obey the rule."""
        options = job.rule.fetch_for(link.page)
        terms = Lease("", 0, 0, link, host_of(link.url), 0, options.delay, options.concurrency)
        return cls(worker, job, terms)

    def host_slot(self, url: str) -> HostSlot:
        host = self.terms.host if url == self.terms.link.url else host_of(url)
        return self.worker.hosts.get(host, self.options.concurrency, self.options.delay)

    def hold(self) -> Hold:
        """Memory in its run's share, for the caller to size and to release."""
        return Hold(self.worker.memory, self.terms.run)

    @property
    def alone(self) -> bool:
        return self.worker.alone

    @property
    def processes(self) -> Processes:
        return self.worker.processes

    def read(self, method: Callable[[Page], T], page: Page) -> Awaitable[T]:
        """Call a method of the extractor, in a way that holds up no other run."""
        return self.job.run.reader.read(self, method, page)

    def leave_host_queue(self) -> None:
        """Let the scheduler start the next page of its host."""
        callback, self.on_leaving_queue = self.on_leaving_queue, None
        if callback:
            callback(self)

    def note_request(self, own: bool) -> None:
        self.begun |= own
        self._asked = monotonic()

    def frees_host(self, now: float) -> bool:
        """Whether another worker may take over a host with a delay, though this page is not done.

        A redirect or a download that followed would meet that worker's first request.
        """
        delay = self.terms.delay
        return self.begun and delay > 0 and now > self._asked + delay + SETTLED

    def will_retry(self, failure: PageFailure) -> bool:
        """Whether the hub will lease the URL again after this failure."""
        return failure.outcome == "retry" and self.terms.attempts < self.options.retries

    def refuse_login(self, cause: str) -> PageFailure:
        """Give up for this run and version: more tries with a wrong password lock an account."""
        reason = f"login failed: {cause}"
        logger.warning("%s: %s", self.job.rule.task, reason)
        self.job.session.refusal = self.terms.run, self.terms.version, reason
        return PageFailure("failed", reason)

    def check_login(self) -> None:
        """Raise the failure of a login that must not be tried again."""
        refusal = self.job.session.refusal
        if refusal and refusal[:2] == (self.terms.run, self.terms.version):
            raise PageFailure("failed", refusal[2])

    def note(self, what: str) -> None:
        self.report.notes[what] = self.report.notes.get(what, 0) + 1

    def fail(self, error: Exception) -> None:
        if not isinstance(error, FORESEEN):
            error = PageFailure("retry", f"error in the worker: {error!r}")
        self.error = self.error or error

    @contextmanager
    def recording_errors(self) -> Iterator[None]:
        """Scrapy's middlewares and log see only the errors that are not foreseen."""
        try:
            with AS_ERROR:
                yield
        except Exception as error:
            self.fail(error)
            if not isinstance(error, FORESEEN):
                raise

    def close_fetch(self, fetch: object) -> None:
        self.open_fetches.discard(fetch)
        if not self.open_fetches:
            if not self.parsed:
                self.fail(PageFailure("skipped", "dropped by a middleware"))
            self._end()

    def abandon(self) -> None:
        """Stop its downloads and hand it back to the hub."""
        self.abandoned = True
        for task in self.downloads:
            task.cancel()
        self.processes.interrupt(self)
        self._end()

    def final_report(self) -> tuple[Report, int]:
        """The report of a lease that has ended, and roughly its size in bytes."""
        report, failure, size = self.report, self.error, REPORT_BYTES
        if isinstance(failure, PageFailure):
            reason = without_secrets(failure.reason)
            report.outcome, report.reason = failure.outcome, reason[:REASON_LENGTH]
            report.status, report.rest, report.links = failure.status, failure.rest, []
            report.etag = report.last_modified = report.watched = None
        else:
            for record in self.items.records:
                if record.data is not None:
                    report.items.append((record.key, record.data))
                    size += ITEM_BYTES + record.size + len(record.key)
        if self.job.rule.tokens:
            report.links = [self.echoes.restore(link) for link in report.links]
            # The hub would keep it as a link of its own, which cannot be fetched as it is written.
            if report.final_url and self.echoes.template(report.final_url):
                report.final_url = None
        if snapshot := report.snapshot:
            size += len(snapshot.body) + len(snapshot.context or b"")
        return report, size + LINK_BYTES * len(report.links)

    def _end(self) -> None:
        if not self.ended:
            self.ended = True
            for hold in self.holds:
                hold.release()
            for callback in self.on_end:
                callback(self)
            if self.error:  # Its frames would keep the page until the next full collection.
                self.error.__traceback__ = self.error.__cause__ = self.error.__context__ = None
