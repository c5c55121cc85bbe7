"""Fetches the further pages that an extraction asks for: those of `request` and of `merge`."""

from functools import partial
from typing import NamedTuple

from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import PAGE, Fetch
from crawlerhub.crawl.fetch.shared import SharedFetches
from crawlerhub.crawl.state.echoes import Echoes
from crawlerhub.crawl.state.failures import PageFailure, check_status
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.extract import Extraction, Page
from crawlerhub.extract.base.result import view_key
from crawlerhub.extract.joins import Steps, Wanted
from crawlerhub.rules import Link

CACHE_BYTES = 64 * 2**20
PAGE_BYTES = 256 * 2**20  # The answers to the requests of one page may be this large in all.
VIEWS = "crawlerhub_views"  # In a fetch's meta, these are the responses that clicks have led to.
_ENTRY_BYTES = 1_000

Answer = Page | str  # A text says why there is no page.


def size_of(answer: Answer) -> int:
    return _ENTRY_BYTES + (len(answer.body) if isinstance(answer, Page) else 0)


class _Shared(NamedTuple):
    answer: Answer
    echoes: Echoes  # Each page that gets the answer must know which of its links hold a token.


def page_with_views(fetch: Fetch, response: Response) -> Page:
    """The response as a page whose missing answers can be fetched."""
    page = fetch.page(response)
    page.can_fetch = True
    if views := fetch.hop.meta.pop(VIEWS, None):
        page.answers = {view_key(number): fetch.page(view) for number, view in enumerate(views, 2)}
    return page


def is_past_the_end(response: Response, link: Link) -> bool:
    """A counter only guesses that there is another page, so a 404 is how the list ends."""
    return response.status in (404, 410) and link.guessed


class Answers:
    def __init__(self) -> None:
        self._shared: SharedFetches[_Shared] = SharedFetches(
            CACHE_BYTES, lambda one: size_of(one.answer)
        )

    async def complete(
        self, lease: ActiveLease, page: Page, first: Extraction, merged_bytes: int | None
    ) -> Extraction:
        """The page's whole extraction. What has been fetched for it stays in its `answers`.

        Merged pages stay only while they fit in `merged_bytes`. With None, none is fetched.
        """
        answers = page.answers = page.answers or {}
        steps = lease.job.extractor.steps(page, first)
        variant, requested = _variant(lease), _Budget()
        while isinstance(step := await _next_wanted(lease, steps), Wanted):
            key, link = next(iter(step.links.items()))
            if not link.page:
                fetch = partial(_requested, lease, step, requested)
                found = await self._shared.gather(lease, step.links, fetch, variant)
                for key, shared in found.items():
                    answers[key] = shared.answer
                    lease.echoes.update(shared.echoes)
            elif merged_bytes is not None:
                if merged_bytes < 0:
                    _drop_merged(answers)
                answers[key] = await _merged(lease, link, step.referer)
                merged_bytes -= size_of(answers[key])
        if step.failure:  # An answer may be at fault, so the next attempt gets a new one.
            self._shared.forget(lease, answers, variant)
        return step


async def _next_wanted(lease: ActiveLease, steps: Steps) -> Wanted | Extraction:
    """Take steps until further pages are wanted, or the extraction is whole."""
    loop_time, result = lease.job.run.reader.loop_time, None
    while True:
        await loop_time.begin(lease.alone)
        try:
            step = steps.send(result)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        finally:
            loop_time.end()
        if isinstance(step, Wanted):
            return step
        result = await lease.read(lease.job.extractor.extract_one, step) if step else None


class _Budget:
    """Counts the bytes that the requests of one page bring."""

    def __init__(self) -> None:
        self._left = PAGE_BYTES

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise PageFailure("failed", f"too large: its requests bring over {PAGE_BYTES:,} bytes")


def _variant(lease: ActiveLease) -> str:
    """Equal requests differ all the same if their `fetch` does, as by a carried value."""
    options = lease.options
    templates = [options.headers, options.cookies, options.auth, options.proxies, options.meta]
    written = repr([templates, lease.job.rule.spec.fetch.meta, options.render])
    carry = lease.terms.link.carry or {}
    return written + repr([carry[name] for name in carry if name in written])


def _drop_merged(answers: dict[str, Answer]) -> None:
    for key in [key for key, one in answers.items() if isinstance(one, Page) and one.link.page]:
        del answers[key]


async def _requested(lease: ActiveLease, wanted: Wanted, budget: _Budget, link: Link) -> _Shared:
    """A refusal that would be the same next time leaves the value empty, and the item stays."""
    fetch = Fetch.of_link(lease, link, PAGE, wanted.referer)
    echoes = Echoes(lease.job.session.credentials.hidden)
    try:
        check_status(response := await fetch.download())
    except PageFailure as failure:
        refused = failure.outcome == "failed" and failure.status not in (None, 401, 403)
        if refused or failure.outcome == "skipped":
            return _Shared(failure.reason, echoes)
        # The summary counts failures by what stands before the colon.
        cause, colon, detail = failure.reason.partition(": ")
        named = failure.retold(f"a request failed, {cause}: {link.url}{colon}{detail}")
        raise named from failure
    budget.spend(len(response.body))
    return _Shared(fetch.page(response, echoes), echoes)


async def _merged(lease: ActiveLease, link: Link, referer: str) -> Answer:
    fetch = Fetch.of_link(lease, link, PAGE, referer)
    try:
        response = await fetch.download()
        if is_past_the_end(response, link):
            return "the list has ended"
        check_status(response)
    except PageFailure as failure:
        raise failure.during("a page to merge") from failure
    return fetch.page(response)
