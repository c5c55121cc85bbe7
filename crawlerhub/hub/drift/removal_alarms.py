"""Keeps the alarms that hold back a mass removal.

Each is a row of `baselines` with the kind "removal". It compares the items that a page type would
be left with to those that it has, so no edit of the rules resets it. An accepted one stays, with no
alarm, until its items have been removed.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import BaselineRow
from crawlerhub.hub.drift import measures
from crawlerhub.hub.drift.losses import Losses, is_mass_removal
from crawlerhub.hub.drift.windows import targets
from crawlerhub.hub.items import removal
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.locked_run import LockedRun, Write
from crawlerhub.protocol.drift import Alarm
from crawlerhub.rules import Rule


@dataclass
class HeldRemoval:
    page: str
    signature: str
    before: int
    alarm: int | None  # This run raised the alarm. It is None once that has been accepted.
    left: int
    evidence: int  # The items that this run did not reach would go.
    examples: list[int]
    # These alarms were raised with it and explain it. While one stands, it speaks for both.
    causes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, row: BaselineRow) -> "HeldRemoval":
        return cls(
            row["page"], row["signature"], parse(row["usual"]), row["alarm"], *parse(row["low"])
        )

    def as_alarm(self) -> Alarm:
        run = self.alarm or 0
        return Alarm(self.page, "removal", "", self.before, self.left, run, examples=self.examples)

    def is_explained(self, standing: Iterable[Alarm]) -> bool:
        return any(alarm.name in self.causes for alarm in standing)


def read(tx: Tx, dataset: int) -> list[HeldRemoval]:
    sql = "SELECT * FROM baselines WHERE dataset = ? AND kind = 'removal' ORDER BY page"
    return [HeldRemoval.of(row) for row in tx.all(BaselineRow, sql, dataset)]


def save(tx: Tx, dataset: int, removals: Collection[HeldRemoval]) -> None:
    tx.run("DELETE FROM baselines WHERE dataset = ? AND kind = 'removal'", dataset)
    rows = [
        (
            *(dataset, one.page, one.signature, dump(one.before)),
            *(dump([one.left, one.evidence, one.examples, one.causes]), one.alarm),
        )
        for one in removals
    ]
    tx.many("INSERT INTO baselines VALUES (?, ?, 'removal', '', ?, ?, ?, ?)", rows)


def check(run: LockedRun, others: list[Alarm]) -> tuple[bool, Write | None]:
    """Whether any alarm stands after a run, and the write that raises or ends them.

    `others` are the alarms of other kinds.
    """
    tx, stored = run.tx, run.progress.stored
    known = {one.page: one for one in read(tx, run.dataset)}
    if not stored and not (removal.is_evidence(run) and run.progress.urls["done"]):
        return any(one.alarm for one in known.values()), None
    if not known and removal.has_only_new_items(run):
        return False, None
    evidence = run.id
    if stored:
        complete = datasets.read(tx, run.dataset)["complete"]
        evidence = max([complete, *(one.evidence for one in known.values())])
    judge = _Judge(Losses(run, evidence), stored, known, others)
    pages = {*judge.losses.suspects(), *known} - {*removal.lasting(run.rule)}
    held = [one for page in sorted(pages) if (one := judge.held_removal(page))]
    return any(one.alarm for one in held), lambda run: save(run.tx, run.dataset, held)


@dataclass
class _Judge:
    losses: Losses
    stored: bool
    known: dict[str, HeldRemoval]
    others: list[Alarm]

    def held_removal(self, page: str) -> HeldRemoval | None:
        run, old = self.losses.run, self.known.get(page)
        since = min((one.alarm for one in self.known.values() if one.alarm), default=None)
        loss = self.losses.of(page, alarm=since)
        # A re-extraction may have read only a sample, and can take no items but those.
        in_sample = self.stored and self.losses.of(page, True, since).is_massive
        if not in_sample and not (loss.is_massive and (old or not self.stored)):
            # Pages that now fail in another way have not given their items back.
            unproven = is_mass_removal(loss.before, loss.left - loss.unconfirmed)
            return old if old and old.alarm and unproven else None
        new = HeldRemoval(
            *(page, measures.items_source(run.rule.bundle), loss.before, run.id),
            *(loss.left, self.losses.evidence, self.losses.examples(page)),
        )
        if old is None or is_mass_removal(old.left, loss.left):
            # What an edit has broken raises no other alarm, so those would tell only a part.
            others = [] if self.losses.follow_an_edit else self.others
            raised = (alarm for alarm in others if alarm.run == run.id)
            new.causes = [alarm.name for alarm in raised if page in _starved(run.rule, alarm)]
        elif not old.alarm or not old.causes or old.is_explained(self.others):
            new.alarm, new.causes = old.alarm, old.causes
        return new


def _starved(rule: Rule, alarm: Alarm) -> list[str]:
    """The page types that lose items through what an alarm has noticed."""
    if alarm.kind == "field":
        return []
    if alarm.kind == "items":
        return [alarm.page]
    pages = [alarm.measure or alarm.page]
    for page in pages:
        pages += {*targets(page, rule.pages[page])} - {*pages}
    return pages
