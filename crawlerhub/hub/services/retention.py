"""Forgets what is past a task's `retention`, so that the database of a steady task stops growing.

Changes go oldest first and only after their run, so a run that is still listed has its whole
history. Each step is a short transaction, and a crawl goes on between them.
"""

import math
from functools import partial
from typing import TypedDict

from crawlerhub.hub.db import sized
from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import CHUNK, Tx
from crawlerhub.hub.db.rows import HostRow
from crawlerhub.hub.outputs import cursors
from crawlerhub.hub.state import datasets, leftovers
from crawlerhub.hub.state.clock import trusted_now
from crawlerhub.hub.state.context import HubContext

LAST_RUNS = 3  # This many of the newest runs are kept whatever their age.
UNEVENTFUL_RUNS = 100  # A run that changed no item is kept only while it is among this many newest.
_DAY = 86_400
_CHANGES_AT_ONCE = 5000


class _Change(TypedDict):
    seq: int
    run: int
    data: str
    before: str | None


def prune(context: HubContext, dataset: int) -> None:
    def read(tx: Tx) -> tuple[float, float]:
        row = datasets.read(tx, dataset)
        rule = context.rule_of(tx, row)
        return rule.spec.retention, row["swept"]

    database, now = context.database, trusted_now(context)
    age, swept = database.read(read)
    if age == math.inf:
        return
    write = context.pacer.write
    database.write(partial(cursors.adopt, context, dataset=dataset))
    while runs := database.read(partial(_expired_runs, dataset, now - age)):
        write(partial(leftovers.drop_runs, ids=runs))
    while write(partial(_drop_changes, dataset)):
        pass
    # This reads every URL row and host, so it is done seldom.
    if now - swept >= min(age, _DAY):
        after: int | None = 0
        while after is not None:
            after = write(partial(_drop_urls, dataset, now - age, after))
        name: str | None = ""
        while name is not None:
            name = write(partial(_drop_hosts, now - _DAY, name))
        database.write(
            lambda tx: tx.run("UPDATE datasets SET swept = ? WHERE id = ?", now, dataset)
        )


def _expired_runs(dataset: int, cutoff: float, tx: Tx) -> list[int]:
    sql = "SELECT id FROM runs WHERE dataset = ? AND idle = 0 ORDER BY id DESC LIMIT ?"
    newest = tx.column(sql, dataset, UNEVENTFUL_RUNS)
    if len(newest) <= LAST_RUNS:
        return []
    # The last run that had changes is kept, because the `changes` command shows it by default.
    sql = "SELECT run FROM changes WHERE dataset = ? ORDER BY seq DESC LIMIT 1"
    shown = tx.value(sql, dataset) or 0
    sql = "SELECT MIN(run) FROM outputs WHERE dataset = ? AND active = 1"
    noticed = tx.value(sql, dataset)
    sql = f"SELECT MAX(id) FROM runs WHERE dataset = ? AND idle = 0 AND {datasets.FULL}"
    judged = tx.value(sql, dataset) or 0
    return tx.column(
        "SELECT id FROM runs r WHERE dataset = ? AND idle = 0 AND id < ? AND id <= ?"
        " AND id NOT IN (?, ?)"
        " AND (ended < ? OR (id < ? AND NOT EXISTS (SELECT 1 FROM changes c WHERE c.run = r.id)))"
        f" ORDER BY id LIMIT {CHUNK}",
        *(dataset, newest[LAST_RUNS - 1], newest[0] if noticed is None else noticed, shown),
        *(judged, cutoff, newest[-1]),
    )


def _drop_changes(dataset: int, tx: Tx) -> bool:
    """Delete some changes from before the oldest run that every output has had. False if none."""
    seq = datasets.lock(tx, dataset)["seq"]
    needed = tx.value("SELECT MIN(seq) FROM outputs WHERE dataset = ? AND active = 1", dataset)
    first_run = tx.value("SELECT MIN(id) FROM runs WHERE dataset = ? AND idle = 0", dataset) or 0
    sql = "SELECT seq, run, data, before FROM changes WHERE dataset = ? AND seq <= ? ORDER BY seq"
    params = (dataset, seq if needed is None else needed)
    oldest_run = tx.value("SELECT run FROM changes WHERE dataset = ? ORDER BY seq LIMIT 1", dataset)
    if oldest_run is None or oldest_run >= first_run:
        return False
    oldest = sized.read(tx, _Change, sql, *params, limit=_CHANGES_AT_ONCE, large=["data", "before"])
    last = max((row["seq"] for row in oldest.rows if row["run"] < first_run), default=None)
    if last is None:
        return False
    tx.run("DELETE FROM changes WHERE dataset = ? AND seq <= ?", dataset, last)
    # The cursor of a removed output now points at deleted changes. Without it, the output starts
    # again with a copy of the items if it comes back.
    tx.run("DELETE FROM outputs WHERE dataset = ? AND active = 0 AND seq < ?", dataset, last)
    return True


def _drop_urls(dataset: int, cutoff: float, after: int, tx: Tx) -> int | None:
    """Delete URLs with no item that neither a recent run nor the last complete one reached.

    It looks at one batch, and gives the id after which to go on.
    """
    complete = datasets.lock(tx, dataset)["complete"]
    sql = "SELECT MIN(id) FROM runs WHERE dataset = ? AND COALESCE(ended, ?) >= ?"
    horizon = min(tx.value(sql, dataset, cutoff, cutoff) or complete, complete)
    sql = f"SELECT id FROM urls WHERE dataset = ? AND id > ? ORDER BY id LIMIT {CHUNK}"
    last: int | None = tx.value(f"SELECT MAX(id) FROM ({sql}) batch", dataset, after)
    dropped = tx.column(
        "DELETE FROM urls WHERE dataset = ? AND id > ? AND id <= ? AND added = 0 AND removed = 0"
        " AND run < ? AND ABS(kept) < ? AND COALESCE(fetched, 0) < ?"
        " AND NOT EXISTS (SELECT 1 FROM items i WHERE i.url = urls.id)"
        " AND NOT EXISTS (SELECT 1 FROM queue q WHERE q.url = urls.id) RETURNING id",
        *(dataset, after, last or 0, horizon, horizon, cutoff),
    )
    tx.run_among("DELETE FROM snapshots WHERE url IN ({})", dropped)
    return last


def _drop_hosts(cutoff: float, after: str, tx: Tx) -> str | None:
    """Delete a batch of hosts that have long been idle: their rows hold only their recent pace."""
    rows = tx.all(HostRow, f"SELECT * FROM hosts WHERE name > ? ORDER BY name LIMIT {CHUNK}", after)
    tx.many(
        "DELETE FROM hosts WHERE name = ? AND pace = ?"
        " AND NOT EXISTS (SELECT 1 FROM lanes l WHERE l.host = hosts.name)",
        [
            (row["name"], row["pace"])
            for row in rows
            if max(parse(row["pace"]).get("active", 0), row["rest_until"]) < cutoff
        ],
    )
    return rows[-1]["name"] if rows else None
