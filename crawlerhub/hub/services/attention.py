"""Hands each `notify` output what needs attention, which its next notice then says."""

from functools import partial
from typing import TypedDict

from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.queries.health import facts
from crawlerhub.hub.queries.health.judge import Judge
from crawlerhub.hub.state.context import HubContext

# These kinds often pass by themselves, so they are worth a notice only after this many seconds.
PATIENCE = 30
_PASSING = {
    "declined",
    "blocked",
    "no_worker",
    "output",
    "rule_error",
    "rule_gone",
    "rule_outdated",
}


class _Listener(TypedDict):
    dataset: int
    concerns: str


class Attention:
    def __init__(self, context: HubContext, patience: float = PATIENCE) -> None:
        self._context, self._patience = context, patience
        # By dataset and kind, this is when a concern that still stands was first seen.
        self._seen: dict[tuple[int, str], float] = {}

    def update(self, task: str | None = None) -> None:
        """Judge one task, or all. An output is written to only when the kinds of concern change."""
        database, now = self._context.database, self._context.clock()
        listeners, current = database.read(partial(self._read, task))
        self._seen = {
            (dataset, kind): min(self._seen.get((dataset, kind), now), now)
            for dataset, concerns in current.items()
            for kind in concerns
        }
        for row in listeners:
            if (dataset := row["dataset"]) not in current:
                continue
            known = parse(row["concerns"])
            lasting = {
                kind: sentences
                for kind, sentences in current[dataset].items()
                if kind in known
                or kind not in _PASSING
                or now - self._seen[dataset, kind] >= self._patience
            }
            if lasting.keys() != known.keys():
                database.write(partial(_store, dataset, dump(lasting)))

    def _read(
        self, task: str | None, tx: Tx
    ) -> tuple[list[_Listener], dict[int, dict[str, list[str]]]]:
        """The outputs that send notices, and by dataset and kind the sentences for them."""
        sql = "SELECT DISTINCT dataset, concerns FROM outputs WHERE active = 1 AND run IS NOT NULL"
        if not (listeners := tx.all(_Listener, sql)):
            return [], {}
        judge, wanted = Judge(self._context, tx), {row["dataset"] for row in listeners}
        current: dict[int, dict[str, list[str]]] = {}
        for found in facts.read(tx, task):
            if not (ours := sorted(wanted & {one.row["id"] for one in found.datasets})):
                continue
            current |= {dataset: {} for dataset in ours}
            for concern in judge.concerns(found):
                # What concerns the whole task is said once, by its oldest dataset.
                if concern.needs_attention and (dataset := concern.dataset or ours[0]) in wanted:
                    current[dataset].setdefault(concern.kind, []).append(concern.sentence)
        return listeners, current


def _store(dataset: int, concerns: str, tx: Tx) -> None:
    tx.run(
        "UPDATE outputs SET concerns = ? WHERE dataset = ? AND run IS NOT NULL", concerns, dataset
    )
