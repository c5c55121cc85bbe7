"""Reads tasks, runs and URLs for people and programs."""

from functools import partial

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.calls import urls as library
from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Row, Tx
from crawlerhub.hub.drift import alarms
from crawlerhub.hub.outputs import cursors
from crawlerhub.hub.state import datasets, versions
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.protocol.messages import Params, Run, Status, Url, UrlHistory, UrlState

_LONGEST_PATH = 200
_URL = (
    "SELECT u.id, u.url, u.page, u.depth, u.added, u.fetched, COALESCE(q.run, u.run) AS run,"
    " CASE WHEN q.url IS NULL THEN u.state WHEN q.token IS NULL THEN 'pending' ELSE 'leased' END"
    " AS state, CASE WHEN q.url IS NULL THEN u.reason ELSE q.reason END AS reason,"
    " COALESCE(q.attempts, u.attempts) AS attempts, COALESCE(q.expiries, u.expiries) AS expiries,"
    " (SELECT p.url FROM urls p WHERE p.id = u.parent) AS parent"
)
URLS = _URL + " FROM urls u LEFT JOIN queue q ON q.url = u.id"
_QUEUED = _URL + " FROM queue q CROSS JOIN urls u WHERE u.id = q.url AND q.run = ?"


def run_row(tx: Tx, run: int) -> Row:
    row = tx.one("SELECT * FROM runs WHERE id = ?", run)
    if row is None and 0 < run < (tx.value("SELECT MAX(id) FROM runs") or 0):
        raise NotFoundError(
            f"Run {run} is no longer kept: it changed nothing, or is past its task's `retention`."
        )
    if row is None:
        raise NotFoundError(f"The hub has no run {run}.")
    return row


def run(tx: Tx, row: Row) -> Run:
    dataset, progress = datasets.read(tx, row["dataset"]), RunProgress.parse(row["book"])
    sql = "SELECT COUNT(*) FROM queue WHERE run = ? AND due > 0 AND token IS NOT NULL"
    leased = 0 if row["ended"] else tx.value(sql, row["id"])
    return Run(
        id=row["id"],
        task=dataset["task"],
        params=parse(dataset["params"]),
        state=row["state"],
        reason=row["reason"],
        partial=bool(row["partial"]),
        started=row["started"],
        ended=row["ended"],
        urls=_counts(progress, leased),
        items=dataset["items"],
        stats=progress.stats,
        alarms=[one for one in alarms.alarms(tx, row["dataset"]) if one.run <= row["id"]],
    )


def runs(tx: Tx, task: str, limit: int) -> list[Run]:
    versions.current(tx, task)
    sql = "SELECT r.* FROM runs r JOIN datasets d ON d.id = r.dataset WHERE d.task = ? AND idle = 0"
    return [run(tx, row) for row in tx.all(sql + " ORDER BY r.id DESC LIMIT ?", task, limit)]


def status(tx: Tx, task: str, params: Params | None) -> Status:
    dataset = datasets.find(tx, task, params)
    [about] = tx.all("SELECT version, error FROM tasks WHERE id = ?", task)
    answer = Status(task, about["version"], {}, 0, _counts(RunProgress(), 0), None, about["error"])
    answer.next_run = schedules.next_run(tx, task)
    if dataset:
        answer.params, answer.items = parse(dataset["params"]), dataset["items"]
        answer.outputs = cursors.statuses(tx, dataset)
        if latest := datasets.latest_run(tx, dataset["id"]):
            answer.run = run(tx, latest)
            answer.urls = dict(answer.run.urls)
        answer.urls["pending"] += dataset["waiting"]
    return answer


def urls(tx: Tx, dataset: int, state: UrlState | None, after: int, limit: int) -> list[Url]:
    """Rows come from the queue and from the library, by whichever index holds that state."""
    active, rows = datasets.unfinished_run(tx, dataset), []
    if active and state in ("pending", "leased"):
        leased = "q.due > 0 AND q.token IS NOT NULL" if state == "leased" else "q.token IS NULL"
        sql = f"{_QUEUED} AND {leased} AND q.url > ? ORDER BY q.url LIMIT ?"
        rows = tx.all(sql, active["id"], after, limit)
    elif state is None:
        sql = URLS + " WHERE u.dataset = ? AND u.id > ? ORDER BY u.id LIMIT ?"
        rows = tx.all(sql, dataset, after, limit)
    else:
        sql = URLS + " WHERE u.dataset = ? AND u.state = ? AND q.url IS NULL AND u.id > ?"
        rows = tx.all(sql + " ORDER BY u.id LIMIT ?", dataset, state, after, limit)
    return [url_of(row) for row in rows]


def url_of(row: Row) -> Url:
    return Url(**{**row, "added": bool(row["added"])})


def story(context: HubContext, tx: Tx, dataset: int, url: str) -> UrlHistory:
    rule = library.rule_of(context, tx, dataset)
    known = library.rows_for(tx, dataset, rule, [url])
    if not known:
        added = partial(datasets.has_added_host, tx, dataset)
        return UrlHistory(
            [], [], rule.refusal(library.checked_url(url), added) or _sampled(tx, dataset, url)
        )
    rows = tx.among(URLS + " WHERE u.id IN ({}) ORDER BY u.id", (row["id"] for row in known))
    path: dict[int, str] = {}
    step = rows[0]["id"]
    while step is not None and step not in path and len(path) < _LONGEST_PATH:
        if (row := tx.one("SELECT url, parent FROM urls WHERE id = ?", step)) is None:
            break  # retention has dropped it
        path[step], step = row["url"], row["parent"]
    return UrlHistory([url_of(row) for row in rows], list(path.values())[::-1], None)


def _sampled(tx: Tx, dataset: int, url: str) -> str | None:
    """A reason that depends on the path to a link is known only for the run's samples."""
    latest = datasets.latest_run(tx, dataset)
    stats = (RunProgress.parse(latest["book"]) if latest else RunProgress()).stats
    return next((why for why in stats.outside if url in stats.samples.get(why, ())), None)


def _counts(progress: RunProgress, leased: int) -> dict[UrlState, int]:
    urls = progress.urls
    return {
        "pending": urls["pending"] - leased,
        "leased": leased,
        "done": urls["done"],
        "failed": urls["failed"],
        "skipped": urls["skipped"],
    }
