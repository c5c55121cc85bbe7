"""Names every step, and takes as many of a run's steps as one transaction may."""

from collections.abc import Callable
from functools import partial

from crawlerhub.hub.calls.steps import ending, seeding
from crawlerhub.hub.calls.steps.seeding import StartLinks
from crawlerhub.hub.drift import acceptance, alarms, expect
from crawlerhub.hub.items import held, removal, store
from crawlerhub.hub.state import batches
from crawlerhub.hub.state.locked_run import LockedRun, Write
from crawlerhub.hub.url_library import added_urls, queue, refusals

# A stored run may hold these names and their arguments, so they are part of the database's format.

# Each of these does one batch, and gives True if it has more to do.
_BATCHED: dict[str, Callable[..., bool | None]] = {
    "retype_added": added_urls.retype,
    "queue_added": added_urls.enqueue,
    "queue_hook_links": seeding.queue_hook_links,
    "give_up": refusals.give_up,
    "skip_capped": queue.cap,
    "drop_leases": partial(batches.delete, table="queue", condition="AND due > 0"),
    "drop_lanes": partial(batches.delete, table="lanes"),
    "drop_queue": queue.clear,
    "drop_hook_links": partial(batches.delete, table="hook_links"),
    "make_watched_due": queue.make_watched_due,
    "plan_checks": ending.plan_checks,
    "count_items": expect.count_items,
    "count_new_items": expect.count_new_items,
    "mark_unread": removal.mark_unread,
    "keep_below_marked": removal.keep_below_marked,
    "forget_values": held.forget_values,
    "forget_new_items": held.forget_new_items,
    "make_due": alarms.make_due,
    "release_values": store.release_values,
    "release_accepted": acceptance.release_values,
    "release_new_items": store.release_new_items,
    "mark_past": removal.mark_past,
    "remove_gone": removal.remove_gone,
    "remove_type": removal.remove_type,
    "remove_missing": removal.remove_missing,
    "note_complete": removal.note_complete,
}
# Each of these may read the whole dataset, so it writes only through the function that it gives.
_READING: dict[str, Callable[..., Write | None]] = {
    "judge_run": ending.judge_run,
    "compare": ending.compare,
    "make_sample_due": alarms.make_sample_due,
    "judge_removal": ending.judge_removal,
}


def advance(run: LockedRun, kept: list[StartLinks] | None = None) -> None:
    """Take steps until one has more to do, or would read too much while others wait.

    A caller that comes back for further batches passes the same `kept` each time.
    """
    while run.work.steps:
        name, *arguments = run.work.steps[0]
        if name in _READING:
            if not batches.is_small(run):
                return
            if write := read(run):
                write(run)
            continue
        if name == "queue_start":
            more = seeding.queue_start(run, [] if kept is None else kept)
        else:
            more = bool(_BATCHED[name](run, *arguments))
        if more:
            return
        _pass(run)


def is_reading(run: LockedRun) -> bool:
    return bool(run.work.steps) and run.work.steps[0][0] in _READING


def read(run: LockedRun) -> Write | None:
    """Take a reading step, which needs no lock."""
    name, *arguments = run.work.steps[0]
    write = _READING[name](run, *arguments)
    _pass(run)
    return write


def _pass(run: LockedRun) -> None:
    del run.work.steps[0]
    run.work.after = 0
