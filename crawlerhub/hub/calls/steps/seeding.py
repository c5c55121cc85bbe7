"""The steps that queue a run's added URLs, its start URLs and the links of its start hook."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from crawlerhub.errors import RuleError
from crawlerhub.hub.db.columns import pack_links, unpack_links
from crawlerhub.hub.db.database import chunks
from crawlerhub.hub.state import batches
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import added_urls, discovery
from crawlerhub.rules import Link, Rule


def begin(run: LockedRun, from_hook: list[Link]) -> None:
    """Plan a new run's seeding.

    Nothing is leased until it is done. Otherwise a page might link to a start URL that is yet to
    come, which would then be read without its carried values.
    """
    added_urls.widen_scope(run.tx, run.dataset, [link.url for link in from_hook])
    packed = enumerate(map(pack_links, chunks(from_hook, batches.ROWS)), 1)
    run.tx.many("INSERT INTO hook_links VALUES (?, ?, ?)", [(run.id, *one) for one in packed])
    run.work.starting = True
    run.work.steps = [["retype_added"], ["queue_added"], ["queue_start"]]
    if from_hook:
        run.work.add("queue_hook_links")


def repeat(run: LockedRun) -> None:
    """Plan to queue the start URLs that an edit of the rules has brought."""
    if ["queue_start"] not in run.work.steps:
        run.work.add("queue_start")


@dataclass
class StartLinks:
    """A rule's start links, kept between batches, as the only way to one is through all before."""

    version: int
    links: Iterator[Link]
    taken: int = 0

    def take(self, count: int) -> list[Link]:
        links = list(islice(self.links, count))
        self.taken += len(links)
        return links


def queue_start(run: LockedRun, kept: list[StartLinks]) -> bool:
    """`kept` holds what this caller's last batch has left, and gets what this one leaves."""
    work = run.work
    if work.found.setdefault("start", run.version) != run.version:
        work.found["start"], work.after = run.version, 0
    start = kept.pop() if kept else None
    if start is None or start.version != run.version or start.taken > work.after:
        start = StartLinks(run.version, _start_links(run.rule))
    # Another process may have queued some. Passing one costs a tenth of queueing it.
    behind = min(work.after - start.taken, 10 * batches.ROWS)
    more = len(start.take(behind)) == behind
    if more and start.taken == work.after:
        discovery.seed(run, links := start.take(batches.ROWS))
        work.after, more = start.taken, len(links) == batches.ROWS
    kept.append(start)
    return more


def _start_links(rule: Rule) -> Iterator[Link]:
    try:
        yield from rule.start_links()
    except ValueError as error:  # Loading the rule tries only some of an entry's URLs.
        raise RuleError(f"a start entry gives no URL: {error}", *rule.locate("start")) from None


def queue_hook_links(run: LockedRun) -> bool:
    run.work.after += 1
    sql = "DELETE FROM hook_links WHERE run = ? AND number = ? RETURNING links"
    links = unpack_links(run.tx.value(sql, run.id, run.work.after))
    discovery.seed(run, links)
    return len(links) == batches.ROWS
