"""Adds, removes and retries URLs at a user's request."""

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import runs
from crawlerhub.hub.calls.runs import close
from crawlerhub.hub.db import sized
from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import LibraryUrl
from crawlerhub.hub.state import batches, datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.hub.url_library import added_urls, discovery, queue
from crawlerhub.protocol.messages import MAX_BATCH, Added
from crawlerhub.rules import Link, Rule, absolute
from crawlerhub.rules.scope import OTHER_HOST


def add(context: HubContext, tx: Tx, dataset: int, links: list[Link], start: bool) -> Added:
    rule, result = context.rule_of(tx, datasets.read(tx, dataset)), Added()
    found: dict[str, Link] = {}
    for link in links:
        try:
            link = _checked_link(rule, link)
        except ValueError as error:
            result.rejected.append((link.url, str(error)))
        else:
            found.setdefault(rule.key(link), link)
    if not found:
        return result
    if len(found) > MAX_BATCH // 2:
        tx.expect_bulk()
    added_urls.widen_scope(tx, dataset, [link.url for link in found.values()])
    run = LockedRun.open(context, tx, dataset)
    if run is None and start:
        run = runs.create(context, tx, dataset, partial=True)
    known, entries = added_urls.mark(tx, dataset, run.id if run else None, found)
    result.new = len(entries) + sum(row["removed"] for row in known)
    result.known = len(links) - len(result.rejected) - result.new
    if run:
        queue.enqueue(run, entries)
        queue.requeue(run, (row for row in known if row["removed"] or not run.has_seen(row)))
        close(run)
    else:
        sql = "UPDATE urls SET state = 'pending', reason = NULL, run = NULL WHERE id IN ({})"
        tx.run_among(sql, (row["id"] for row in known if row["removed"]))
        tx.run("UPDATE datasets SET waiting = waiting + ? WHERE id = ?", result.new, dataset)
    return result


def remove(context: HubContext, tx: Tx, dataset: int, urls: list[str]) -> int:
    run = LockedRun.open(context, tx, dataset)
    rows = discovery.rows_for(tx, dataset, context.rule_of(tx, datasets.read(tx, dataset)), urls)
    rows = [row for row in rows if not row["removed"]]
    waiting = sum(row["run"] is None and row["queued"] is None for row in rows)
    sql = "UPDATE datasets SET waiting = CASE WHEN waiting > ? THEN waiting - ? ELSE 0 END"
    tx.run(sql + " WHERE id = ?", waiting, waiting, dataset)
    idle = [row for row in rows if not row["queued"]]
    if run:
        queued = [row for row in rows if row["queued"]]
        queue.settle(run, [queue.Ending(row, "skipped", discovery.REMOVED) for row in queued])
        _count_as_removed(run.id, run.progress, idle)
    elif latest := datasets.latest_run(tx, dataset):
        progress = RunProgress.parse(latest["book"])
        _count_as_removed(latest["id"], progress, idle)
        tx.run("UPDATE runs SET book = ? WHERE id = ?", dump(progress), latest["id"])
    tx.run_among(
        "UPDATE urls SET removed = 1, added = 0, state = 'skipped', reason = ?, again = NULL,"
        " signature = NULL WHERE id IN ({})",
        (row["id"] for row in rows),
        discovery.REMOVED,
    )
    if run:
        close(run)
    return len(rows)


def _count_as_removed(run: int, progress: RunProgress, rows: list[LibraryUrl]) -> None:
    for row in rows:
        if not progress.forget(run, row):
            continue
        if row["run"] == run:
            progress.count("skipped", discovery.REMOVED, row["url"])
        else:
            progress.earlier["skipped"] += 1


def retry(context: HubContext, tx: Tx, dataset: int, urls: list[str]) -> int:
    rule = context.rule_of(tx, datasets.lock(tx, dataset))
    return _retry(context, tx, dataset, discovery.rows_for(tx, dataset, rule, urls))


def retry_failed(context: HubContext, dataset: int, after: int, tx: Tx) -> tuple[int, int | None]:
    """Retry a batch of failed URLs. Gives their number, and the id after which more may follow."""
    datasets.lock(tx, dataset)
    sql = queue.LIBRARY + " WHERE u.dataset = ? AND u.state = 'failed' AND u.id > ? ORDER BY u.id"
    large = ("url", "carry", "extra")
    rows, more = sized.read(tx, LibraryUrl, sql, dataset, after, limit=batches.ROWS, large=large)
    return _retry(context, tx, dataset, rows), rows[-1]["id"] if more else None


def _retry(context: HubContext, tx: Tx, dataset: int, found: list[LibraryUrl]) -> int:
    rows = [row for row in found if not row["removed"] and row["queued"] is None]
    if not rows or (run := runs.reopen(context, tx, dataset)) is None:
        return 0
    ended = sum(row["run"] == run.id and row["state"] != "skipped" for row in rows)
    run.progress.fetched = max(run.progress.fetched - ended, 0)
    tx.run_among("UPDATE urls SET signature = NULL WHERE id IN ({})", (row["id"] for row in rows))
    count = queue.requeue(run, rows)
    close(run)
    return count


def _checked_link(rule: Rule, link: Link) -> Link:
    url = absolute(link.url)
    if link.page and link.page not in rule.pages:
        raise UsageError(
            f"{rule.task} has no page type {link.page!r}. Its types: {', '.join(rule.pages)}."
        )
    if link.extra and (link.extra.get("secrets") or "${" in link.extra.get("userinfo", "")):
        raise ValueError("only a rule file may name a secret")
    if rule.spec.scope.hosts and rule.refusal(url) == OTHER_HOST:
        raise ValueError("its host is not in scope.hosts")
    return discovery.typed(rule, link if url == link.url else link._replace(url=url))
