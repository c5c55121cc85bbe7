"""Joins a page with the further ones that its rule asks for: requests, merged pages and views.

Extraction does no I/O. It yields the links that it lacks, and goes on once whoever drives it has
put what it could get into the page's `answers`. It also yields each page that must be read, and
is sent its extraction, so that the driver chooses where that happens.
"""

from collections.abc import Generator
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import Extraction, Page, answer_key, view_key
from crawlerhub.extract.page_type import PageReader
from crawlerhub.rules import Link


class Wanted(NamedTuple):
    links: dict[str, Link]  # They stand under the keys that their answers must have.
    referer: str


# None asks for nothing. It lets a driver that has other work see to that.
Steps = Generator[Wanted | Page | None, Any, Extraction]


def joined(page: Page, first: Extraction, reader: PageReader) -> Steps:
    """The extraction of the whole. It keeps `more` if a page to merge has no answer."""
    answers = page.answers if page.answers is not None else {}
    whole, url = (yield from _answered(page, first)), page.url
    for number in count(2):
        link = whole.more
        key = answer_key(link) if link else view_key(number)
        if whole.failure:
            break
        if number > limits.JOINED_PAGES and link:
            return Extraction(failure=f"too many pages to merge: over {limits.JOINED_PAGES}")
        if link and key not in answers:
            yield Wanted({key: link}, url)
        if not isinstance(answer := answers.get(key), Page):
            whole.more = None if answer else link
            break
        later = page.with_body_of(answer, link or _as_later_view(page.link, number))
        if not reader.needs.requests:  # They would only be copied to the child process.
            later = replace(later, answers=None)
        part, url = (yield from _answered(later, (yield later))), later.url
        whole = part if part.failure else reader.join(whole, part)
    return whole


def _answered(page: Page, extraction: Extraction) -> Steps:
    """Each round may find further requests, whose links are in the last round's answers."""
    while extraction.wanted:
        yield Wanted(extraction.wanted, page.url)
        extraction = yield page
    return extraction


def _as_later_view(link: Link, number: int) -> Link:
    return link._replace(extra=(link.extra or {}) | {"paging": {"view": number}})
