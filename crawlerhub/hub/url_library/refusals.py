"""Rests a host that refuses us, and fails its URLs when resting does not help."""

from collections.abc import Mapping, Sequence

from crawlerhub.hub.db.columns import dump, line, link_of
from crawlerhub.hub.db.rows import LibraryUrl, QueuedUrl
from crawlerhub.hub.state import batches
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import queue
from crawlerhub.hub.url_library.politeness import Host
from crawlerhub.protocol.messages import Report

RESTED = "a host refused us, and was left to rest"
GAVE_UP = "the host kept refusing us"
MOST_RESTS = 6
_FIRST_PAUSE = 3.0  # Unless the rule names a pause, each rest is twice as long as the last.
_LAST_PLACE = -2_000_000  # This priority is below any that a rule can give.
_LONGEST_LINK = 2000  # Every lease repeats the link to a page that has answered.

Pages = Sequence[tuple[QueuedUrl, Report]]


def record(run: LockedRun, host: Host, pages: Pages, hosts: Mapping[str, Host]) -> None:
    """Act on the reports of a host's pages. `hosts` has every host that they name, locked."""
    refused = [(row, one) for row, one in pages if one.refused_by]
    # Another URL probes the host, in case these are refused for their own sake.
    run.tx.run_among(
        "UPDATE queue SET priority = CASE WHEN priority > ? THEN ? ELSE priority - 1 END"
        " WHERE url IN ({})",
        (row["id"] for row, _ in refused),
        *(_LAST_PLACE, _LAST_PLACE),
    )
    host.note_forbidden(
        [row["id"] for row, one in pages if one.outcome == "failed" and one.status == 403]
    )
    # Requests that were under way when the rest began tell nothing new.
    outdated = host.refusing and not host.probed
    if refused or outdated:
        _try_again(run, host.take_forbidden())
    if outdated:
        return
    if refused:
        _rest(run, host, *refused[0], hosts)
    elif any(one.status and one.outcome != "deferred" for _, one in pages):
        host.relent()
        run.tx.run(
            "UPDATE lanes SET rests = 0, answered = COALESCE(?, answered)"
            " WHERE host = ? AND run = ?",
            *(_served(pages), host.name, run.id),
        )


def failure(run: LockedRun) -> str | None:
    """Why the run has failed, if it has given up on a host."""
    if not run.progress.urls["failed"]:
        return None
    sql = "SELECT reason FROM urls WHERE dataset = ? AND state = 'failed' AND run = ?"
    reason: str | None = run.tx.value(
        sql + " AND reason LIKE ? LIMIT 1", run.dataset, run.id, f"{GAVE_UP}:%"
    )
    return reason


def _try_again(run: LockedRun, urls: list[int]) -> None:
    """Queue the first 403s of a streak, which failed before it showed itself as a refusal."""
    sql = queue.LIBRARY + " WHERE u.run = ? AND u.state = 'failed' AND u.id IN ({})"
    run.progress.fetched -= queue.requeue(run, run.tx.among(LibraryUrl, sql, set(urls), run.id))


def _served(pages: Pages) -> str | None:
    """The link to the last page that the host has served at its own URL, as JSON."""
    for row, one in reversed(pages):
        if one.outcome in ("done", "unchanged", "quiet") and one.status and not one.final_url:
            link = dump(link_of(row))
            return link if len(link) <= _LONGEST_LINK else None
    return None


def _rest(
    run: LockedRun, host: Host, row: QueuedUrl, report: Report, hosts: Mapping[str, Host]
) -> None:
    tx, lane = run.tx, (host.name, run.id)
    rests = tx.value("SELECT rests FROM lanes WHERE host = ? AND run = ?", *lane) or 0
    # A page that needs an answer from another host cannot be read while that one rests.
    refuser = hosts[line(report.refused_by or "")]
    blocked = run.rule.fetch_for(row["page"]).blocked
    if rests >= MOST_RESTS:
        reason = line(f"{GAVE_UP}: {refuser.name}, after {rests} rests ({report.reason})")
        if not any(step[:2] == ["give_up", host.name] for step in run.work.steps):
            run.work.add("give_up", host.name, reason)
        pause = 0.0
    else:
        tx.run("UPDATE lanes SET rests = rests + 1 WHERE host = ? AND run = ?", *lane)
        run.progress.note(run.progress.stats.notes, RESTED, f"{row['url']} ({report.reason})")
        pause = blocked.pause if blocked and blocked.pause is not None else _FIRST_PAUSE * 2**rests
    for resting in (host, refuser):
        resting.rest_after_refusal(max(pause, report.rest))


def give_up(run: LockedRun, host: str, reason: str) -> bool:
    """Fail a batch of a host's URLs, which keeps their items and lets the other hosts finish."""
    run.progress.eventful = True
    # Each of the two has an index of its own.
    for waiting in ("q.due > 0", "q.due = 0"):
        sql = f"{queue.QUEUED} AND q.run = ? AND q.host = ? AND {waiting} LIMIT ?"
        rows = run.tx.all(LibraryUrl, sql, run.id, host, batches.ROWS)
        queue.settle(run, [queue.Ending(row, "failed", reason, again=run.now) for row in rows])
        if len(rows) == batches.ROWS:
            return True
    return False
