"""Starts, pauses, resumes and stops runs."""

import shlex

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls.finish import close
from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.db.database import Row, Tx
from crawlerhub.hub.outputs import cursors
from crawlerhub.hub.state import datasets, versions
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.state.run_stats import RunStats
from crawlerhub.hub.url_library import added_urls, discovery, queue
from crawlerhub.protocol.messages import Action
from crawlerhub.rules import load
from crawlerhub.rules.templates import as_text
from crawlerhub.text import dataset_name

OUTDATED = "read before the rule was edited, and due again in the next run"


def start(context: HubContext, tx: Tx, dataset: int) -> int:
    """Join the unfinished run, or create one together with its start and added URLs."""
    ledger = LockedRun.open(context, tx, dataset)
    if ledger is None:
        ledger = create(context, tx, dataset, partial=False)
        added_urls.retype(ledger)
        queue.enqueue_added(ledger)
        discovery.seed(ledger)
        if not ledger.book.urls["pending"]:
            raise UsageError(
                f"{ledger.task} has no URL to start from. Give its rule a `start`, "
                f"or run: crawlerhub add {ledger.task} URL"
            )
        tx.run("UPDATE datasets SET waiting = 0 WHERE id = ?", dataset)
        close(ledger)
    return ledger.id


def create(context: HubContext, tx: Tx, dataset: int, partial: bool) -> LockedRun:
    """An empty run, for a caller that holds the dataset's lock and queues its URLs."""
    cursors.adopt(context, tx, dataset)
    run = tx.one(
        "INSERT INTO runs (dataset, state, partial, started, book)"
        " VALUES (?, 'running', ?, ?, ?) RETURNING *",
        *(dataset, int(partial), context.clock(), dump(RunStats())),
    )
    return LockedRun(context, tx, datasets.read(tx, dataset), run)


def reopen(context: HubContext, tx: Tx, dataset: int) -> LockedRun | None:
    """The latest run, made unfinished if it had ended. None if there has been no run."""
    locked = datasets.lock(tx, dataset)
    run = datasets.latest_run(tx, dataset)
    if run is None:
        return None
    ledger = LockedRun(context, tx, locked, run)
    if ledger.state == "stopped":
        # Its queue has gone, so it can never be complete.
        return create(context, tx, dataset, partial=True)
    if not ledger.unfinished:
        ledger.state, ledger.reason = "running", None
    return ledger


def adopt_rules(context: HubContext, tx: Tx, task: str) -> None:
    """Give unfinished runs the start URLs and limits of a new version."""
    sql = "SELECT dataset FROM runs r JOIN datasets d ON d.id = r.dataset"
    for row in tx.all(sql + " WHERE r.ended IS NULL AND d.task = ? ORDER BY dataset", task):
        if ledger := LockedRun.open(context, tx, row["dataset"]):
            cursors.adopt(context, tx, ledger.dataset)
            if not ledger.partial:
                discovery.seed(ledger)
            _note_outdated(ledger)
            close(ledger)


def _note_outdated(ledger: LockedRun) -> None:
    """Say in the summary that the run's items come from two versions of the rules."""
    book, new, old = ledger.book, ledger.rule, ledger.rule_of(ledger.version - 1)
    edited = [
        page
        for page, tally in book.stats.types.items()
        if tally.pages and page in old.pages
        if page not in new.pages or new.signature(page) != old.signature(page)
    ]
    count = sum(book.tally(page).pages for page in edited)
    if count > book.stats.notes.get(OUTDATED, 0):
        book.stats.notes[OUTDATED] = count


def none_unfinished(tx: Tx, task: str, dataset: Row | None, action: Action) -> UsageError:
    """The run that was meant may belong to another dataset than the one used last."""
    name = dataset_name(task, parse(dataset["params"]) if dataset else {})
    message = f"{name} has no unfinished run to {action}."
    sql = "SELECT d.params FROM runs r JOIN datasets d ON d.id = r.dataset WHERE r.ended IS NULL"
    if other := tx.value(sql + " AND d.task = ? ORDER BY d.used DESC LIMIT 1", task):
        params = parse(other) or load(versions.bundle(tx, task)).params
        words = ["crawlerhub", action, task]
        for param, value in params.items():
            parts = value if isinstance(value, list) else [value]
            words += ["-a", f"{param}={','.join(map(as_text, parts))}"]
        message += f" Another dataset has one: {shlex.join(words)}"
    return UsageError(message)


def control(ledger: LockedRun, action: Action) -> None:
    if action == "stop":
        ledger.state = "stopped"
        queue.clear(ledger)
        # The links of a watched page may not all have been followed: its next poll must do so.
        ledger.tx.run(
            "UPDATE urls SET signature = NULL"
            " WHERE dataset = ? AND state = 'done' AND run = ? AND watched IS NOT NULL"
            " AND kept <> ?",
            *(ledger.dataset, ledger.id, -ledger.id),
        )
    else:
        ledger.state = "paused" if action == "pause" else "running"
    close(ledger)
