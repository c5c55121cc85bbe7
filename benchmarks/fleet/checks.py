"""What must hold after a storm. Each check yields a sentence for each thing that is wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import psycopg

from crawlerhub.protocol.calls import all_items
from crawlerhub.protocol.messages import Change
from fleet.members import TASK, Fleet
from fleet.processes import Process
from fleet.site import Site

# These are percents of the crawl. Before the first, caches are still filling.
EARLY, LATE = slice(15, 40), slice(75, None)
MOST_GROWTH = 20  # MB
# PostgreSQL is left out, because it goes on filling its shared buffers after each crash.
FLAT_ROLES = ("hub", "worker", "Redis")
# In a shorter crawl, thread pools and caches are still filling at its end.
PAGES_TO_JUDGE_MEMORY = 100_000


def results(fleet: Fleet, run: int) -> Iterator[str]:
    site, ended = fleet.site, fleet.api.run(run)
    urls = {state: count for state, count in ended.urls.items() if count}
    if (ended.state, urls) != ("finished", {"done": site.pages}):
        yield f"The run is {ended.state}, and its URLs are {urls}."
    yield from each_once(site, "The hub's items", all_items(fleet.api, TASK))
    added = (one.item if one.change == "added" else asdict(one) for one in _changes(fleet, run))
    yield from each_once(site, "The hub's changes", added)
    yield from each_once(site, "The output's rows", _output_rows(fleet))


def each_once(site: Site, what: str, items: Iterable[dict[str, Any]]) -> Iterator[str]:
    """The items must be those of the site's pages, with the same values, and none may repeat."""
    seen, wrong, repeated, example = bytearray(site.pages), 0, 0, None
    for item in items:
        if (number := site.number_of(item)) is None:
            wrong, example = wrong + 1, item
        elif seen[number]:
            repeated, example = repeated + 1, item
        else:
            seen[number] = 1
    if missing := seen.count(0):
        yield f"{what} lack {missing:,} pages, such as number {seen.index(0)}."
    if wrong or repeated:
        yield f"{what} have {wrong:,} wrong and {repeated:,} repeated, such as {example}."


def flat_memory(samples: dict[Process, list[float]]) -> Iterator[str]:
    """Work moves among the processes of a role, so each is compared with the largest of them."""
    for process in samples:
        if process.role in FLAT_ROLES:
            early = max(max(samples[one][EARLY]) for one in samples if one.role == process.role)
            if (late := max(samples[process][LATE])) > early + MOST_GROWTH:
                yield f"{process.name} has grown from {early:.0f} to {late:.0f} MB."


def clean_logs(processes: list[Process]) -> Iterator[str]:
    for process in processes:
        if "Traceback" in process.log.read_text(errors="replace"):
            yield f"{process.log.name} has a traceback."


def _changes(fleet: Fleet, run: int) -> Iterator[Change]:
    after = 0
    while batch := fleet.api.changes(TASK, after=after, run=run):
        yield from batch
        after = batch[-1].seq


def _output_rows(fleet: Fleet) -> Iterator[dict[str, Any]]:
    """Each row's item. If its columns say something else, the whole row, which no page has."""
    with psycopg.connect(fleet.postgres.url("output")) as output, output.cursor("rows") as rows:
        rows.itersize = 5000
        for item, *columns in rows.execute(f"SELECT _item, name, port, text FROM {TASK}"):
            fields = dict(zip(("name", "port", "text"), columns, strict=True))
            yield item if item == item | fields else {"_item": item, **fields}
