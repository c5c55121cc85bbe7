"""Counts what a removal would take from each page type, and judges whether that is too much."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import HasId, chunks
from crawlerhub.hub.drift import measures
from crawlerhub.hub.drift.windows import window
from crawlerhub.hub.items import removal
from crawlerhub.hub.items.held import Held
from crawlerhub.hub.state import datasets, versions
from crawlerhub.hub.state.locked_run import LockedRun

EXAMPLES = 20
# A removal is a mass removal if it leaves at most this share of a type's items,
_SHARE = 1 / 2
# and the type shrinks by at least so many items, or by the second number if none is left.
_FEWEST, _FEWEST_OF_ALL = 10, 5

_ITEMS = "FROM items i JOIN urls u ON u.id = i.url"


class _PageCount(TypedDict):
    page: str
    n: int


class _Group(TypedDict):
    added_in: int
    n: int
    going: int
    not_found: int
    unconfirmed: int


class _Child(TypedDict):
    id: int
    parent: int | None


class _HeldColumn(TypedDict):
    id: int
    held: str


def is_mass_removal(before: int, left: int) -> bool:
    return left <= _SHARE * before and before - left >= (_FEWEST if left else _FEWEST_OF_ALL)


@dataclass
class Loss:
    """What would become of one page type's items."""

    before: int  # It had this many, less those that are meant to go.
    lost: int  # So many would go that are not meant to.
    left: int  # So many would stay, the new ones among them.
    unconfirmed: int  # So many of those stay only because their page could not be read.

    @property
    def is_massive(self) -> bool:
        return is_mass_removal(min(self.before, self.left + self.lost), self.left)


class Losses:
    """The removals that a run's end would make, going by the URLs that the run `evidence` saw."""

    def __init__(self, run: LockedRun, evidence: int) -> None:
        self.run, self.evidence = run, evidence
        self._dataset = datasets.read(run.tx, run.dataset)
        self._going = f"{_ITEMS} WHERE i.dataset = ? AND {removal.has_gone(evidence)}"

    @cached_property
    def follow_an_edit(self) -> bool:
        """Whether the last complete run had other rules for which items there are."""
        run, sql = self.run, "SELECT MAX(number) FROM versions WHERE task = ? AND created <= ?"
        version = run.tx.value(sql, run.task, self._dataset["last_run"] or run.started)
        earlier = versions.bundle(run.tx, run.task, version)
        return measures.items_source(earlier) != measures.items_source(run.rule.bundle)

    def suspects(self) -> list[str]:
        """The page types that would lose enough items to be worth counting."""
        sql = f"SELECT i.page, COUNT(*) AS n {self._going} GROUP BY i.page"
        rows = self.run.tx.all(_PageCount, sql, self.run.dataset)
        return [row["page"] for row in rows if row["n"] >= _FEWEST_OF_ALL]

    def examples(self, page: str) -> list[int]:
        sql = f"SELECT i.id {self._going} AND i.page = ? ORDER BY i.id LIMIT {EXAMPLES}"
        return self.run.tx.column(sql, self.run.dataset, page)

    def of(self, page: str, reextracted: bool = False, alarm: int | None = None) -> Loss:
        """Count a type's items, or only those of the pages that the run has `reextracted`.

        `alarm` is the run since which a removal has been held back.
        """
        run, groups = self.run, self._groups(page, reextracted)
        total, going, not_found, unconfirmed = (
            sum(group[column] for group in groups)
            for column in ("n", "going", "not_found", "unconfirmed")
        )
        sizes = Counter({group["added_in"]: group["n"] for group in groups})
        del sizes[run.id]
        if alarm and page not in run.rule.pages:
            # Undoing the renaming of a type takes away only what the new name has added.
            sizes = Counter({added: size for added, size in sizes.items() if added < alarm})
        moved, unwanted = self._moved(page), 0 if reextracted else self._unwanted[page]
        follows_clock = window(run.rule, page).narrows and not self.follow_an_edit
        lost = not_found if follows_clock else going - unwanted - moved
        sql = "SELECT COUNT(*) FROM newcomers WHERE dataset = ? AND page = ? AND run = ?"
        left = total - going + moved + run.tx.value(sql, run.dataset, page, run.id)
        # Runs that removed nothing have piled up their items, so the largest lot counts and not the
        # sum. Otherwise a list that is replaced every day would seem to shrink.
        before = max(sizes.values(), default=0) - (going - moved - lost)
        return Loss(before, lost, left, unconfirmed)

    def _groups(self, page: str, reextracted: bool) -> list[_Group]:
        """Count the items by the run that added them since the last complete one, or else as 0.

        What a partial crawl adds is no replacement for anything, and so counts under 0 as well.
        """
        run, gone = self.run, removal.has_gone(self.evidence)
        conditions = {
            "going": gone,
            "not_found": f"u.gone = 1 AND u.removed = 0 AND u.run >= {self.evidence}",
            "unconfirmed": f"NOT {gone} AND (u.state <> 'done' OR i.missing = 1)",
        }
        counts = (f"COUNT(*) FILTER (WHERE {test}) AS {name}" for name, test in conditions.items())
        stored = f"JOIN snapshots s ON s.url = u.id AND s.run = {run.id}" * reextracted
        return run.tx.all(
            _Group,
            f"SELECT COALESCE(r.id, 0) AS added_in, COUNT(*) AS n, {', '.join(counts)}"
            f" {_ITEMS} {stored} LEFT JOIN changes c ON c.dataset = i.dataset AND c.item = i.id"
            " AND c.change = 'added' AND c.run > ?"
            " LEFT JOIN runs r ON r.id = c.run AND (r.partial = 0 OR r.served = 0)"
            " WHERE i.dataset = ? AND i.page = ? GROUP BY r.id",
            *(self._dataset["complete"], run.dataset, page),
        )

    @cached_property
    def _unwanted(self) -> Counter[str]:
        """By page type, how many items go because a user has removed a URL."""
        gone, counts = removal.has_gone(self.evidence), Counter[str]()
        sql = f"SELECT i.page, COUNT(*) AS n {_ITEMS} WHERE {gone} AND i.url IN ({{}})"
        for ids in self._removed_urls():
            rows = self.run.tx.among(_PageCount, sql + " GROUP BY i.page", ids)
            counts.update({row["page"]: row["n"] for row in rows})
        return counts

    def _removed_urls(self) -> Iterator[list[int]]:
        """The URLs that a user has removed, and the unreached ones that were found through them."""
        run, source = self.run, "FROM urls WHERE dataset = ? AND removed ="
        below = f"SELECT id, parent {source} 0 AND run < ? AND key IN ({{}})"
        for roots in run.tx.scan(HasId, f"SELECT id {source} 1 AND id", run.dataset):
            waiting = [[row["id"] for row in roots]]
            while waiting:
                yield (ids := waiting.pop())
                keys, parents = removal.linked_keys(run, ids), set(ids)
                linked = run.tx.by_keys(_Child, below, keys, run.dataset, self.evidence)
                # Each URL has one parent, so none is met twice.
                waiting += chunks(row["id"] for row in linked if row["parent"] in parents)

    def _moved(self, page: str) -> int:
        """How many items have left their page for another, where their new values are held."""
        run, sql = self.run, f"SELECT i.id, i.held {self._going} AND i.page = ?"
        batches = run.tx.scan(
            _HeldColumn, sql + " AND i.held IS NOT NULL AND i.id", run.dataset, page
        )
        return sum(Held(*parse(row["held"])).run == run.id for rows in batches for row in rows)
