"""Shows what an edit of a rule would change: in its values, its items' keys and its pages."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from crawlerhub.extract import RuleExtractor
from crawlerhub.learn.diff.keys import KeyDiff, Keys
from crawlerhub.learn.diff.reach import Dropped, Reach
from crawlerhub.learn.diff.values import FieldDiff, Values
from crawlerhub.learn.stored_pages import page_of
from crawlerhub.protocol.calls import ManagedHub, all_stored
from crawlerhub.protocol.messages import Params, StoredItem, StoredPage, Url
from crawlerhub.rules import Rule, load
from crawlerhub.text import counted

Row = TypeVar("Row", Url, StoredItem)

MOST_ROWS = 100_000  # At most this many of a dataset's URLs are read, and as many of its items.


@dataclass
class Diff:
    """Each list holds only what differs."""

    pages: int = 0  # This many stored pages were compared.
    unstored: int = 0  # This many other pages have been fetched.
    fields: list[FieldDiff] = field(default_factory=list)
    keys: list[KeyDiff] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # These say what the comparison cannot tell.

    @property
    def differs(self) -> bool:
        return bool(self.fields or self.keys or self.dropped)


def diff_dataset(
    hub: ManagedHub, params: Params, old: Rule, new: Rule, most_pages: int | None = None
) -> Diff:
    task = old.task
    return diff(
        old,
        new,
        islice(all_stored(hub, task, params), most_pages),
        _every(lambda after: hub.urls(task, params, after=after)),
        _every(lambda after: hub.items(task, params, after=after)),
    )


def diff(
    old: Rule,
    new: Rule,
    pages: Iterable[StoredPage],
    urls: Iterable[Url] = (),
    items: Iterable[StoredItem] = (),
) -> Diff:
    """Compare two rules on a dataset's stored pages, and on its URLs and items for the rest."""
    if new.uses_clock:  # Time that passes between loading the two is no part of the edit.
        new = load(new.bundle, new.overridden, old.clock)
    extractors, result = (RuleExtractor(old), RuleExtractor(new)), Diff()
    values, keys = Values(old, new), Keys(old, new, MOST_ROWS)
    reach = Reach(old, new, _first(urls, "URL", result.remarks), MOST_ROWS)
    for stored in pages:
        page = page_of(stored)
        before, after = (extractor.extract(page) for extractor in extractors)
        result.pages += 1
        keys.add_page(stored, values.add_page(stored, before, after))
        reach.add_page(stored, before, after)
    reach.walk()
    if reach.dropped or keys.edited:
        for item in _first(items, "item", result.remarks):
            reach.add_item(item)
            keys.add_item(item)
    result.fields, result.dropped, result.unstored = values.fields, reach.dropped, reach.unstored
    result.keys = keys.differences(reach.drops)
    result.remarks[:0] = [*_not_compared(old, result), *keys.remarks(), *reach.remarks()]
    return result


def _not_compared(old: Rule, result: Diff) -> Iterator[str]:
    archive = old.spec.archive
    if archive == "none" and not result.pages:
        yield (
            "No values were compared, since `archive: none` stores no page."
            " Publish `archive: sample` or `archive: all`, and run the task."
        )
    elif result.unstored:
        pages = f"{result.unstored:,} of {counted(result.unstored + result.pages, 'page')}"
        if archive == "all":
            yield f"The values of {pages} were not compared."
        else:
            yield f"Not stored, and so not compared: {pages}. `archive: all` stores every page."
    elif not result.pages:
        yield "No page is stored yet. A run keeps a sample of each page type."


def _every(batch_after: Callable[[int], list[Row]]) -> Iterator[Row]:
    after = 0
    while batch := batch_after(after):
        yield from batch
        after = batch[-1].id


def _first(rows: Iterable[Row], noun: str, remarks: list[str]) -> Iterator[Row]:
    for number, row in enumerate(rows):
        if number == MOST_ROWS:
            remarks.append(f"Only the first {counted(number, noun)} were read, so more may differ.")
            return
        yield row
