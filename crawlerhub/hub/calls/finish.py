"""Ends a run when its queue is empty, and gives the verdict on it."""

from crawlerhub.hub.drift import alarms, expect
from crawlerhub.hub.items import removal, store
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import queue

_IDLE_RUNS_LAST = 60  # seconds, in which their workers can still ask how they ended


def close(ledger: LockedRun) -> None:
    """Save a ledger. Every change to a queue ends here, so a run ends with its last URL."""
    book, most = ledger.book, ledger.rule.spec.scope.max_pages
    if ledger.unfinished and most is not None and book.fetched >= most and book.urls["pending"]:
        queue.cap(ledger)
    # A paused run is what holds a schedule, so its end waits for `resume`.
    holding = ledger.state == "paused" and ledger.rule.spec.schedule is not None
    if ledger.unfinished and not book.urls["pending"] and not holding:
        _conclude(ledger)
    ledger.save()


def _conclude(ledger: LockedRun) -> None:
    book = ledger.book
    queue.clear(ledger)
    ledger.state, ledger.reason = "finished", None
    if book.quiet and not book.eventful and _retire_poll(ledger):
        return
    if not book.urls["done"]:
        causes = ", ".join([*book.stats.failed, *book.stats.skipped][:3])
        ledger.state, ledger.reason = "failed", f"no start URL could be read: {causes}"
    elif not ledger.partial and (misses := expect.missed(ledger)):
        ledger.state, ledger.reason = "failed", "; ".join(misses)
    if not alarms.judge(ledger) and ledger.state == "finished":
        store.release(ledger)
        removal.remove_if_complete(ledger)


def _retire_poll(ledger: LockedRun) -> bool:
    """Keep a poll that found nothing out of the run list, unless it ends a spell of failure."""
    tx = ledger.tx
    sql = (
        "SELECT state FROM runs WHERE dataset = ? AND idle = 0 AND id < ? ORDER BY id DESC LIMIT 1"
    )
    if tx.value(sql, ledger.dataset, ledger.id) == "failed":
        return False
    tx.run("UPDATE runs SET idle = 1 WHERE id = ?", ledger.id)
    tx.run("DELETE FROM ticks WHERE run = ?", ledger.id)
    sql = "DELETE FROM runs WHERE dataset = ? AND idle = 1 AND ended < ?"
    tx.run(sql, ledger.dataset, ledger.now - _IDLE_RUNS_LAST)
    return True
