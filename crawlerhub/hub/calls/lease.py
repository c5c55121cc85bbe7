"""Leases ready URLs to a worker, taking runs and hosts in turn."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import TypedDict

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.calls.runs import close
from crawlerhub.hub.db.columns import link_of, parse, signature
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import LibraryUrl, QueuedUrl
from crawlerhub.hub.items import stored_pages
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import discovery, queue, workers
from crawlerhub.hub.url_library.politeness import Host, Limits, resting
from crawlerhub.hub.url_library.revisit import DueUrls
from crawlerhub.protocol.messages import (
    DECLINED,
    MAX_BATCH,
    TRAP_LINKS,
    Ask,
    Grant,
    Lease,
    Report,
    Validators,
)
from crawlerhub.rules import Link
from crawlerhub.rules.schema.models import Fetch

# One lane is read for each lease that is wanted, and this many more as some hosts are busy.
_SPARE_LANES = 32
# A worker asks again after this many seconds: when ready URLs wait for their host, when a running
# run has none ready, and when nothing is running.
_CONTENDED, _EXPECTING, _IDLE = 0.1, 0.25, 0.5
# Once the worker that holds a run's session has declined a page, this is put before its id. The run
# then has no living holder, and for so many seconds only other workers may take it.
_GAVE_UP, _OTHERS_FIRST = "declined by ", 3.0

_RUNS = (
    "SELECT id, dataset, served, CASE WHEN leasing = 0 THEN 0 WHEN"
    " EXISTS (SELECT 1 FROM lanes l WHERE l.run = r.id AND l.wake <= ?) OR"
    " EXISTS (SELECT 1 FROM queue q WHERE q.run = r.id AND q.due > 0 AND q.due <= ?)"
    " THEN 1 ELSE 0 END AS ready FROM runs r WHERE ended IS NULL AND state = 'running'"
)


class _RunningRun(TypedDict):
    id: int
    dataset: int
    served: float
    ready: int


class _ReadyLane(TypedDict):
    host: str
    wake: float
    answered: str | None


class _Held(TypedDict):
    dataset: int


class _Parent(TypedDict):
    id: int
    url: str
    digest: str | None
    echoes: int


def lease(context: HubContext, ask: Ask) -> Grant:
    """Serve each run in a transaction of its own, so that none holds two datasets' locks."""

    def check_in(tx: Tx) -> tuple[list[str], bool, dict[str, float], list[_RunningRun]]:
        now = context.clock()
        recalled, suspect = workers.check_in(tx, ask, now, context.lease_seconds)
        if ask.run is None:
            running = tx.all(_RunningRun, _RUNS, now, now)
        else:
            running = tx.all(_RunningRun, _RUNS + " AND id = ?", now, now, ask.run)
        return recalled, suspect, resting(tx, now) if ask.held else {}, running

    recalled, has_suspect, rests, running = context.database.write(check_in)
    ready = sorted((run for run in running if run["ready"]), key=lambda run: run["served"])
    grant = Grant([], recalled, None, _CONTENDED if ready else _EXPECTING if running else _IDLE)
    grant.resting = rests
    shares = _Shares(ask, ready)
    for place, run in enumerate([] if ask.leaving else ready):
        left = min(ask.limit, MAX_BATCH) - len(grant.leases)
        quota = max(-(-left // (len(ready) - place)), shares.owed(run["id"], len(grant.leases)))
        if quota <= 0:
            continue
        work = partial(_serve, context, run, ask, quota, has_suspect)
        try:
            leaser = context.write_unless_locked(run["dataset"], work)
        except NotFoundError:  # The dataset has just been deleted.
            continue
        if leaser:
            grant.leases += leaser.leases
            has_suspect = leaser.has_suspect
            if leaser.due_urls.settled:
                grant.retry_in = 0
    if ask.run is not None:
        sql = "SELECT state FROM runs WHERE id = ?"
        # A run that no longer exists had finished, or has been deleted with its dataset.
        grant.state = context.database.read(lambda tx: tx.value(sql, ask.run)) or "finished"
    return grant


class _Shares:
    """The leases that each run is owed of a worker's capacity, whatever the others hold."""

    def __init__(self, ask: Ask, ready: list[_RunningRun]) -> None:
        self._loads = dict(ask.loads)
        runs = len(self._loads.keys() | {run["id"] for run in ready})
        self._share = max(ask.capacity // max(runs, 1), 1)
        within = sum(min(load, self._share) for load in self._loads.values())
        self._spare = min(ask.capacity - within, MAX_BATCH - len(ask.held))

    def owed(self, run: int, granted: int) -> int:
        return min(self._share - self._loads.get(run, 0), self._spare - granted)


def free_declined(context: HubContext, worker: str, reports: list[Report]) -> None:
    """Let other workers have the sessions of the runs that this worker cannot run."""
    urls = [
        queue.url_of(report.token)
        for report in reports
        if report.outcome == "deferred" and (report.reason or "").startswith(DECLINED)
    ]

    def write(tx: Tx) -> None:
        sql = "SELECT DISTINCT r.dataset FROM queue q JOIN runs r ON r.id = q.run"
        found = tx.among(_Held, sql + " WHERE r.holder = ? AND q.url IN ({})", urls, worker)
        for dataset in sorted(row["dataset"] for row in found):
            run = LockedRun.open_unless_ending(context, tx, dataset)
            if run and run.holder == worker:
                run.holder, run.served = _GAVE_UP + worker, run.now
                run.save()

    if urls:
        with suppress(NotFoundError):
            context.database.write(write)


def _serve(
    context: HubContext, ready: _RunningRun, ask: Ask, quota: int, has_suspect: bool, tx: Tx
) -> "_Leaser | None":
    run = LockedRun.open_unless_ending(context, tx, ready["dataset"])
    if run is None or run.id != ready["id"] or run.state != "running" or not run.leasing:
        return None
    queue.promote(run)
    leaser = _Leaser(run, ask.worker.id, has_suspect)
    claimed = {host for claim, host in ask.claims or () if claim == run.id}
    # A full worker has pulled no offers from Redis.
    leaser.serve(quota, None if ask.claims is None or not ask.limit else claimed)
    close(run)
    return leaser


class _Leaser:
    """Makes the leases that one worker gets from one run."""

    def __init__(self, run: LockedRun, worker: str, has_suspect: bool) -> None:
        self.run, self.worker, self.has_suspect = run, worker, has_suspect
        self.due_urls = DueUrls(run)
        self.leases: list[Lease] = []
        self._nonce = os.urandom(6).hex()

    def serve(self, quota: int, claimed: Iterable[str] | None) -> None:
        run, tx = self.run, self.run.tx
        if run.rule.sticky:
            if run.holder not in (None, self.worker) and workers.is_alive(tx, run.holder):
                return
            if run.holder == _GAVE_UP + self.worker and run.now < run.served + _OTHERS_FIRST:
                return
            run.holder = self.worker
        if (most := run.rule.spec.scope.max_pages) is not None:
            sql = "SELECT COUNT(*) FROM queue WHERE run = ? AND due > 0 AND token IS NOT NULL"
            quota = min(quota, most - run.progress.fetched - tx.value(sql, run.id))
        sql, count = "SELECT * FROM lanes WHERE run = ? AND wake <= ?", max(quota, 0) + _SPARE_LANES
        if claimed is None:
            lanes = tx.all(_ReadyLane, sql + " ORDER BY wake LIMIT ?", run.id, run.now, count)
        else:
            lanes = tx.among(_ReadyLane, sql + " AND host IN ({})", claimed, run.id, run.now)
            lanes = sorted(lanes, key=lambda lane: lane["wake"])[:count]
        for place, lane in enumerate(lanes):
            left = quota - len(self.leases)
            if left <= 0 or self.due_urls.spent:
                break
            if host := Host.lock(tx, lane["host"], run.now, wait=False):
                self._serve_host(host, lane["answered"], left, left // (len(lanes) - place))
                host.save()
                tx.run(
                    "UPDATE lanes SET wake = CASE WHEN EXISTS (SELECT 1 FROM queue q WHERE"
                    " q.run = lanes.run AND q.host = lanes.host AND q.due = 0)"
                    " THEN CAST(? AS DOUBLE PRECISION) END WHERE host = ? AND run = ?",
                    *(host.wake, host.name, run.id),
                )
        if self.leases:
            run.served = run.now

    def _serve_host(self, host: Host, answered: str | None, most: int, fair: int) -> None:
        run, worker = self.run, self.worker
        head = self.due_urls.ready(host.name, 1, not self.has_suspect)
        if not head:
            return
        fetch = self._fetch(head[0])
        own = Limits(fetch.delay, fetch.concurrency)
        limits = host.limits(run.id, own, fetch.robots)
        slots, room = host.share(worker, limits)
        # A host gets a fair share of the quota, or enough to fill its slots, so that many hosts are
        # fetched in parallel.
        count = min(room, most, max(fair, slots))
        if count <= 0:
            return
        alike = takewhile(
            lambda row: (self._fetch(row).delay, self._fetch(row).concurrency) == own,
            self.due_urls.ready(host.name, count, not self.has_suspect),
        )
        rows = [row for row in alike if self._may_hold(row)]
        if not rows:
            return
        starts = host.grant(worker, limits, slots, len(rows))
        served = Link(*parse(answered)) if answered else None
        for row, wait in zip(rows, starts, strict=True):
            self.leases.append(lease := self._lease(row, wait, limits.delay, slots))
            lease.answered, lease.probe = served, host.refusing
        self._add_referers(rows)
        run.tx.run_among(
            "UPDATE queue SET token = ?, worker = ?, due = ?, version = ?, started = 0"
            " WHERE url IN ({})",
            (row["id"] for row in rows),
            *(self._nonce, worker, run.now + run.context.lease_seconds, run.version),
        )

    def _fetch(self, row: QueuedUrl) -> Fetch:
        rule = self.run.rule
        return rule.fetch_for(row["page"]) if row["page"] else rule.spec.fetch

    def _may_hold(self, row: QueuedUrl) -> bool:
        if row["expiries"] < queue.SUSPECT:
            return True
        had, self.has_suspect = self.has_suspect, True
        return not had

    def _lease(self, row: QueuedUrl, wait: float, delay: float, slots: int) -> Lease:
        run = self.run
        token = queue.token(row["id"], self._nonce)
        lease = Lease(token, run.id, run.version, link_of(row), row["host"], wait, delay, slots)
        lease.attempts = row["attempts"]
        lease.keep = stored_pages.wanted(run, row)
        if row["signature"] and row["signature"] == signature(run.rule, row):
            lease.watched = row["watched"]
            if row["final_url"]:
                lease.redirected = self._validators_at(row["final_url"], row)
            else:
                lease.etag, lease.last_modified = row["etag"], row["last_modified"]
                lease.checksum = row["checksum"]
        return lease

    def _validators_at(self, url: str, row: QueuedUrl) -> Validators | None:
        """Those of the page that the row's URL has led to, if it was read as the row's would be."""
        run, pages = self.run, list[LibraryUrl]([row])
        if not (row["etag"] or row["last_modified"]):  # They are stored with the page's items.
            key = run.rule.key(link_of(row).answered_at(url))
            pages = discovery.lookup(run.tx, run.dataset, [key])
        for page in pages:
            same = (page["final_url"] or page["url"], page["signature"]) == (url, row["signature"])
            if same and (page["etag"] or page["last_modified"]):
                return Validators(url, page["etag"], page["last_modified"])
        return None

    def _add_referers(self, rows: list[QueuedUrl]) -> None:
        parents = {row["parent"] for row in rows} - {None}
        sql = "SELECT id, url, digest, echoes FROM urls WHERE id IN ({})"
        found = {parent["id"]: parent for parent in self.run.tx.among(_Parent, sql, parents)}
        for row, lease in zip(rows, self.leases[-len(rows) :], strict=True):
            if parent := found.get(row["parent"] or 0):
                lease.referer = parent["url"]
                lease.trap = parent["digest"] if parent["echoes"] + 1 >= TRAP_LINKS else None
