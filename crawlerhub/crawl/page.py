"""What comes before and after a page's extraction: its status, further pages, traps and files."""

import json
import zlib
from functools import cached_property, partial
from typing import TYPE_CHECKING

from cachetools import LRUCache
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerhub.crawl.fetch.answers import Answers, is_past_the_end, page_with_views, size_of
from crawlerhub.crawl.fetch.fetch import PAGE, Fetch
from crawlerhub.crawl.state.checksums import page_checksum
from crawlerhub.crawl.state.failures import PageFailure, status_failure
from crawlerhub.crawl.state.item_readers import ItemReaders
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.responses import header
from crawlerhub.extract import Extraction, Item, Page
from crawlerhub.extract.base.saved import context_of
from crawlerhub.protocol.messages import TRAP, Outcome, Report, Snapshot, Validators
from crawlerhub.rules.base.templates import conceal, redact
from crawlerhub.rules.urls.userinfo import inherit_userinfo, userinfo_of

if TYPE_CHECKING:
    from crawlerhub.crawl.fetch.files import Files

REMEMBERED = 20_000  # Pages, to know one that a redirect leads to again.
SNAPSHOT_BYTES = 10_000_000


class PageProcessor:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._afresh = crawler.settings.getbool("CRAWLERHUB_AFRESH")
        # Scrapy's cache would store a 304 and replay it to requests that cannot use one.
        self._conditional = not (self._afresh or crawler.settings.getbool("HTTPCACHE_ENABLED"))
        self._answers = Answers()
        self._readers = ItemReaders(crawler)
        # For the key of each page that was extracted, the key of the link that led to it.
        self._extracted: LRUCache[int, int] = LRUCache(REMEMBERED)

    def fetch_for(self, lease: ActiveLease) -> Fetch:
        terms = lease.terms
        fetch = Fetch.of_link(lease, terms.link, PAGE, terms.referer)
        known = terms.redirected or Validators(terms.link.url, terms.etag, terms.last_modified)
        if (known.etag or known.last_modified) and self._may_be_unchanged(fetch):
            fetch.validators = known
        return fetch

    def _may_be_unchanged(self, fetch: Fetch) -> bool:
        """Whether a 304 would vouch for all that the page gives."""
        return self._conditional and _goes_by_body(fetch) and fetch.hop.method == "GET"

    def read(self, fetch: Fetch, response: Response) -> Page | None:
        """The page to extract, if there is one. Scrapy has judged the status by HTTPERROR_*."""
        if self.settles(fetch, response):
            return None
        failure, lease = status_failure(response), fetch.lease
        if failure and lease.will_retry(failure):
            raise failure
        page = page_with_views(fetch, response)
        if fetch.redirects and page.url != fetch.link.url:
            lease.report.final_url = page.url
        lease.report.checksum = self._checksum(fetch, response, page)
        return None if self._settles_as_same(lease, response, page) else page

    def _checksum(self, fetch: Fetch, response: Response, page: Page) -> str | None:
        """None if the page may give other items although it is the same, or if they are needed."""
        has_secrets = fetch.link.extra and fetch.link.extra.get("secrets")
        is_plain = not (fetch.redirects or has_secrets) and fetch.render_notes is None
        if not (is_plain and _goes_by_body(fetch)) or self._readers.exist_for(response):
            return None
        of_rule = fetch.lease.job.checksum
        return of_rule and page_checksum(of_rule, response.status, page)

    def _settles_as_same(self, lease: ActiveLease, response: Response, page: Page) -> bool:
        """Complete the report of a page whose items and links the hub has from the last time."""
        terms, report = lease.terms, lease.report
        # A trap is told by the page's text, which only an extraction gives.
        if self._afresh or terms.trap or not terms.checksum or report.checksum != terms.checksum:
            return False
        _note_validators(report, response)
        if terms.keep:
            report.snapshot = _snapshot(page)
        report.same = self._is_first_to_read(lease)
        return True

    def settles(self, fetch: Fetch, response: Response) -> bool:
        """Note the status, and tell whether it is all that there is to report of the page."""
        lease = fetch.lease
        lease.parsed = True
        if lease.abandoned or is_past_the_end(response, fetch.link):
            return True
        lease.report.status = response.status
        if response.status == 304 and fetch.conditions():
            if redirected := lease.terms.redirected:
                lease.report.final_url = redirected.url
            lease.report.outcome = "unchanged"
            return True
        return False

    async def complete(
        self, fetch: Fetch, response: Response, page: Page, extraction: Extraction
    ) -> list[Item]:
        """Put all but the items in the report, and give those that are due for the pipelines."""
        lease, report = fetch.lease, fetch.lease.report
        joins = extraction.more or extraction.wanted
        if joins or lease.job.extractor.has_steps(page):
            extraction = await self._answers.complete(lease, page, extraction, SNAPSHOT_BYTES)
        # A page cannot vouch for those that are joined to it.
        if not (joins or extraction.failure):
            _note_validators(report, response)
        downloads = extraction.items and extraction.items[0].downloads
        # Further pages, files and the time may change alone, and a watched page may turn quiet.
        if joins or downloads or extraction.saw_time or extraction.watched:
            report.checksum = None
        report.notes |= extraction.notes | (fetch.render_notes or {})
        report.examples = extraction.examples or None
        if lease.job.rule.uses_clock:
            report.filtered = extraction.filtered
        if lease.terms.keep or extraction.failure:
            report.snapshot = _snapshot(page)
        if extraction.failure:
            outcome: Outcome = "retry" if extraction.retry else "failed"
            raise PageFailure(outcome, extraction.failure, response.status)
        report.digest, report.watched = extraction.digest, extraction.watched
        if not self._is_news(lease, extraction):
            return []
        hidden = fetch.link.extra and fetch.link.extra.get("secrets")
        report.links += map(conceal, extraction.links) if hidden else extraction.links
        if fetch.userinfo != userinfo_of(fetch.link):  # The hub knows only the leased link's.
            report.links = [inherit_userinfo(link, fetch.userinfo) for link in report.links]
        if downloads:
            await self._files.download(lease, page.url, extraction.items)
        lease.in_pipelines = True
        return [] if lease.abandoned else extraction.items

    @cached_property
    def _files(self) -> "Files":
        from crawlerhub.crawl.fetch.files import Files

        return Files(self._crawler)

    def _is_news(self, lease: ActiveLease, extraction: Extraction) -> bool:
        """Whether the hub will keep the page's items. If not, no feed may get them either."""
        terms, report = lease.terms, lease.report
        if extraction.digest == terms.trap:
            raise PageFailure("skipped", TRAP, report.status)
        if terms.watched is not None and extraction.watched == terms.watched and not self._afresh:
            report.outcome = "quiet"
            return False
        return self._is_first_to_read(lease)

    def _is_first_to_read(self, lease: ActiveLease) -> bool:
        """Whether no other link has led this worker to the page in this run."""
        terms, report, key = lease.terms, lease.report, lease.job.rule.key
        asked = found = hash((terms.run, key(terms.link)))
        if report.final_url:
            found = hash((terms.run, key(terms.link.answered_at(report.final_url))))
        if self._extracted.setdefault(found, asked) == asked:
            lease.on_end.append(partial(self._forget_failed, found))
            return True
        if found == asked:
            # The redirect's report settles this URL too. If it does not, the next visit does.
            self._extracted[found] = asked
            raise PageFailure("deferred", "a redirect has led here")
        report.outcome, report.snapshot = "redirected", None
        return False

    def _forget_failed(self, key: int, lease: ActiveLease) -> None:
        if lease.error or lease.abandoned:
            self._extracted.pop(key, None)


def _goes_by_body(fetch: Fetch) -> bool:
    """Whether the page's type reads nothing but the response's body."""
    lease = fetch.lease
    reader = lease.job.extractor.readers.get(fetch.link.page)
    return not (lease.options.render or (reader and reader.changes_by_itself))


def _note_validators(report: Report, response: Response) -> None:
    report.etag = header(response.headers, b"Etag").decode(errors="replace") or None
    modified = header(response.headers, b"Last-Modified")
    report.last_modified = modified.decode(errors="replace") or None


def _snapshot(page: Page) -> Snapshot | None:
    if len(page.body) > SNAPSHOT_BYTES:
        return None
    if page.answers and sum(map(size_of, page.answers.values())) > SNAPSHOT_BYTES:
        page.answers = None
    context = context_of(page, redact)
    packed = zlib.compress(json.dumps(context).encode(), 1) if context else None
    body = redact(page.body.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    return Snapshot(zlib.compress(body, 1), page.content_type, page.encoding, packed)
