"""Compares each run with the baselines of healthy ones, and keeps the alarms.

While an alarm stands, emptied values stay held and nothing is removed. The pages of its type are
due in every run, so a 304 can neither hide a collapse nor pass for a recovery.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import BaselineRow
from crawlerhub.hub.drift import measures, removal_alarms, significance
from crawlerhub.hub.drift.measures import Counts, Measure
from crawlerhub.hub.drift.windows import window
from crawlerhub.hub.items import held
from crawlerhub.hub.items.blanks import field_defaults
from crawlerhub.hub.items.stored_pages import SAMPLE
from crawlerhub.hub.state import batches
from crawlerhub.hub.state.locked_run import LockedRun, Write
from crawlerhub.hub.url_library.revisit import NOT_DUE
from crawlerhub.protocol.drift import Alarm, alarm_name

# A baseline that is built from small runs stands for at most this many pages or items.
_MEMORY = 200
_MEASURED = "baselines WHERE dataset = ? AND kind <> 'removal'"
_SEEN = "dataset = ? AND state = 'done' AND run = ? AND page = ?"


class _UnreadCount(TypedDict):
    page: str
    reason: str
    n: int


@dataclass
class _Baseline:
    signature: str
    usual: Counts
    # These counts raised the alarm. Without an alarm, low counts add up here until they are enough
    # to judge by.
    low: Counts
    alarm: int | None = None  # This is the run that raised the alarm, if one stands.

    @classmethod
    def of(cls, row: BaselineRow) -> "_Baseline":
        usual, low = Counts(*parse(row["usual"])), Counts(*parse(row["low"]))
        return cls(row["signature"], usual, low, row["alarm"])


def standing(tx: Tx, dataset: int) -> list[Alarm]:
    rows = _alarmed_rows(tx, dataset)
    measured = _of_measures(rows)
    removals = [removal_alarms.HeldRemoval.of(row) for row in rows if row["kind"] == "removal"]
    for alarm in measured:
        alarm.examples = [n for one in removals if one.is_explained([alarm]) for n in one.examples]
    return measured + [one.as_alarm() for one in removals if not one.is_explained(measured)]


def signatures(tx: Tx, dataset: int) -> dict[str, str]:
    """By the name of an alarm, the signature of the rules under which it was last seen."""
    rows = _alarmed_rows(tx, dataset)
    return {alarm_name(row["page"], row["kind"], row["name"]): row["signature"] for row in rows}


def _alarmed_rows(tx: Tx, dataset: int) -> list[BaselineRow]:
    sql = "SELECT * FROM baselines WHERE dataset = ? AND alarm IS NOT NULL"
    return tx.all(BaselineRow, sql + " ORDER BY page, kind, name", dataset)


def _of_measures(rows: list[BaselineRow]) -> list[Alarm]:
    found = [(row, _Baseline.of(row)) for row in rows if row["kind"] != "removal"]
    return [
        Alarm(row["page"], row["kind"], row["name"], one.usual.rate, one.low.rate, one.alarm)
        for row, one in found
        if one.alarm is not None
    ]


def of_measures(tx: Tx, dataset: int) -> list[Alarm]:
    """The standing alarms, but for those of removals."""
    return _of_measures(_alarmed_rows(tx, dataset))


def make_due(run: LockedRun, page: str) -> bool:
    """Have the next run extract afresh the pages of a type that this run has read."""
    sql = f"UPDATE urls SET signature = NULL WHERE {_SEEN} AND reason IS NULL AND id"
    return batches.change(run, batches.urls_in("done"), sql, run.dataset, run.id, page)[1]


def make_sample_due(run: LockedRun, page: str) -> Write:
    """Do the same for some that it has not read, whose good values show `repair` what to seek."""
    sql = f"SELECT id FROM urls WHERE {_SEEN} AND reason = ? ORDER BY id DESC LIMIT {SAMPLE}"
    ids = run.tx.column(sql, run.dataset, run.id, page, NOT_DUE)
    return lambda run: run.tx.run_among("UPDATE urls SET signature = NULL WHERE id IN ({})", ids)


def accept(tx: Tx, dataset: int, ended: list[Alarm]) -> None:
    """Make the counts that raised these alarms the usual ones."""
    tx.many(
        "UPDATE baselines SET usual = low, low = ?, alarm = NULL"
        " WHERE dataset = ? AND page = ? AND kind = ? AND name = ?",
        [(dump(Counts()), dataset, *Measure.of(one)) for one in ended if not one.is_removal],
    )


class Comparison:
    """Works out the baselines and alarms that a run leaves. Only `save` writes."""

    def __init__(self, run: LockedRun) -> None:
        self.run, self.stored = run, run.progress.stored
        rows = run.tx.all(BaselineRow, f"SELECT * FROM {_MEASURED}", run.dataset)
        self.baselines = {Measure(r["page"], r["kind"], r["name"]): _Baseline.of(r) for r in rows}
        self.readings = measures.readings(run)
        # These counts go into the baselines if the run proves healthy.
        self._usable: dict[Measure, Counts] = {}
        # This is set when the held values may stem from a fault that has since been fixed.
        self.outdated = self.stored
        self._signatures = {
            measure: measures.signature(run.rule, measure)
            for measure in dict.fromkeys([*self.baselines, *self.readings])
        }
        self.edited = {
            measure
            for measure, baseline in self.baselines.items()
            if baseline.signature != self._signatures[measure]
        }
        self._had_lost_pages = any(r["alarm"] and r["kind"] != "field" for r in rows)

    def conclude(self) -> dict[str, bool]:
        """Gives the page types that have an alarm, each with whether this run has raised one."""
        run = self.run
        for measure in self._signatures:
            self._check_measure(measure)
        alarmed = {measure.page for measure, one in self.baselines.items() if one.alarm}
        for measure, counts in self._usable.items():
            baseline = self.baselines[measure]
            is_healthy = not alarmed and not self.stored
            if run.state == "finished" and (is_healthy or not baseline.usual.base):
                baseline.usual = self._blend(measure, baseline.usual, counts)
        raised = {measure.page for measure, one in self.baselines.items() if one.alarm == run.id}
        return {page: page in raised for page in sorted(alarmed)}

    def _check_measure(self, measure: Measure) -> None:
        signature = self._signatures[measure]
        baseline, now = self.baselines.get(measure), self.readings.get(measure)
        edited = measure in self.edited
        field_has_gone = now is None and measure.kind == "field" and self._has_items(measure.page)
        if field_has_gone and measures.is_carried(self.run.rule, measure):
            return  # No page of this run was reached by the link that carries it.
        is_column = measures.is_listed_column(self.run, measure)
        if signature is None or is_column or (edited and field_has_gone):
            self.outdated |= self.baselines.pop(measure, None) is not None
            return
        if field_has_gone:
            now = Counts(self.run.progress.stats.types[measure.page].items)
        if now is None:
            return
        self.outdated |= edited
        # An edit starts a new baseline, unless it gives nothing at all, as a mistyped one does.
        is_meant = self._may_be_empty(measure)
        if baseline is None or (edited and (now.amount or (is_meant and not baseline.alarm))):
            baseline = self.baselines[measure] = _Baseline(signature, Counts(), Counts())
        baseline.signature = signature
        self._compare(measure, baseline, now)

    def _may_be_empty(self, measure: Measure) -> bool:
        """Whether an edit may have dropped `required` from a field that the site has lost."""
        changes_items = Measure(measure.page, "items") in self.edited
        return measure.kind == "field" and (self._had_lost_pages or changes_items)

    def _compare(self, measure: Measure, baseline: _Baseline, now: Counts) -> None:
        usual, whole = baseline.usual, self._is_whole(measure)
        if measure.kind != "field" and window(self.run.rule, measure.page).dated and usual.some:
            # A shorter span of dates holds less, so it only counts whether a page gives anything.
            now = now._replace(amount=now.some * usual.amount / usual.some)
        now = now.plus(usual.times(self._unchanged(measure) / usual.base)) if usual.base else now
        if not whole and not baseline.alarm and not self.stored and significance.is_low(usual, now):
            now = now.plus(baseline.low)
        if not significance.is_low(usual, now):
            self.outdated |= baseline.alarm is not None
            baseline.alarm, baseline.low = None, Counts()
            self._usable[measure] = now
        elif baseline.alarm:
            baseline.low = now if whole else baseline.low
        elif self._has_collapsed(measure, usual, now, whole):
            baseline.alarm, baseline.low = self.run.id, now
        elif whole or now.base >= _MEMORY:
            baseline.low, self._usable[measure] = Counts(), now
        elif not self.stored:
            baseline.low = now

    def _has_collapsed(self, measure: Measure, usual: Counts, now: Counts, whole: bool) -> bool:
        if self.stored and not held.at_stake(self.run, measure.page):
            # Stored pages are no fair sample, so they raise an alarm only to protect items.
            return False
        if not whole:
            return significance.in_sample(usual, now)
        if measure.kind == "field":
            always_there = measure.name not in field_defaults(self.run.rule, measure.page)
            return significance.in_whole_run(usual, now, always_there)
        rule, page = self.run.rule, measure.page
        filtered = measure.kind == "items" and rule.pages[page].where is not None
        # Rows that a moving `where` has left out are counted all the same.
        filtered &= "items" not in window(rule, page).filtered
        return significance.in_whole_run(usual, now, not filtered) or significance.of_amount(
            usual, now
        )

    def _blend(self, measure: Measure, usual: Counts, now: Counts) -> Counts:
        both = usual.plus(now)
        if usual.base and self._is_whole(measure):
            return both.times(1 / 2)
        return both.times(min(1, max(usual.base, now.base, _MEMORY) / both.base))

    def _has_items(self, page: str) -> bool:
        tally = self.run.progress.stats.types.get(page)
        return bool(tally and tally.items)

    def _is_whole(self, measure: Measure) -> bool:
        """Whether the run has asked the site about all that earlier runs did, and not a sample."""
        page, own = measure.page, window(self.run.rule, measure.page)
        if measure.kind == "field":
            # A window's few new items are a sample, but known items that lose a value are not.
            if own.narrows and not held.has_values(self.run, page):
                return False
        elif own.below and not own.dated:
            return False
        if self.stored:
            usual = self.baselines.get(Measure(page, "items"))
            return bool(usual and self.run.progress.stats.types[page].pages >= usual.usual.base)
        return not self.run.partial and (page, NOT_DUE) not in self._unread

    def _unchanged(self, measure: Measure) -> float:
        """How many pages, or items of them, the site says are unchanged.

        They count as normal ones.
        """
        pages = self._unread.get((measure.page, "unchanged"), 0)
        rows = self.baselines.get(Measure(measure.page, "items"))
        return pages * rows.usual.rate if measure.kind == "field" and rows else pages

    @cached_property
    def _unread(self) -> dict[tuple[str, str], int]:
        """How many pages the run has finished without extracting them, by page type and reason."""
        run = self.run
        if not run.progress.stats.unchanged:
            return {}
        rows = run.tx.all(
            _UnreadCount,
            "SELECT page, reason, COUNT(*) AS n FROM urls WHERE dataset = ? AND state = 'done'"
            " AND run = ? AND reason IN ('unchanged', ?) GROUP BY page, reason",
            *(run.dataset, run.id, NOT_DUE),
        )
        return {(row["page"], row["reason"]): row["n"] for row in rows}

    def save(self, run: LockedRun) -> None:
        tx, dataset = run.tx, run.dataset
        tx.run(f"DELETE FROM {_MEASURED}", dataset)
        tx.many(
            "INSERT INTO baselines VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (dataset, *measure, one.signature, dump(one.usual), dump(one.low), one.alarm)
                for measure, one in self.baselines.items()
            ],
        )
