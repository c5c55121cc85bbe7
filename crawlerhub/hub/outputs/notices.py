"""Writes the notice about the runs that have ended since the last, and what needs attention."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypedDict

from crawlerhub.hub.db.columns import line, parse
from crawlerhub.hub.db.database import Tx, marks
from crawlerhub.hub.db.rows import ChangeRow, DatasetRow, OutputRow
from crawlerhub.hub.drift import alarms
from crawlerhub.hub.state import datasets
from crawlerhub.rules import is_empty
from crawlerhub.rules.base.templates import as_text
from crawlerhub.rules.schema.outputs import Output
from crawlerhub.text import dataset_name

EXAMPLES = 10
REPEAT_AFTER = 3600  # A task that keeps failing says so again after this many seconds.
_MOST_RUNS = 1000
_SHOWN_FIELDS = 3
# These kinds of concern have an event of their own in `when`.
_EVENTS = {"failed": "failed", "drift": "drift", "removal": "drift"}


class _EndedRun(TypedDict):
    id: int
    state: str
    reason: str | None
    ended: float


class _ChangeCount(TypedDict):
    change: str
    n: int


class Notice(NamedTuple):
    title: str
    body: str
    alarming: bool


def next_batch(
    tx: Tx, dataset: DatasetRow, cursor: OutputRow, output: Output
) -> tuple[list[Notice], dict[str, Any]] | None:
    """The notice, if there is anything to say, and where the cursor stands after it."""
    sql = "SELECT * FROM runs WHERE dataset = ? AND idle = 0 AND id > ? AND ended IS NOT NULL"
    runs = tx.all(_EndedRun, sql + " ORDER BY id LIMIT ?", dataset["id"], cursor["run"], _MOST_RUNS)
    settled = max(_settled(tx, dataset), cursor["seq"])
    if not runs and settled == cursor["seq"] and cursor["concerns"] == cursor["told"]:
        return None
    failure, alarmed = _failure(runs, cursor["alarmed"])
    ended = {run["id"] for run in runs}
    drifted = [str(alarm) for alarm in alarms.standing(tx, dataset["id"]) if alarm.run in ended]
    attention = _new_concerns(cursor, output)
    troubles = {"failed": failure, "drift": drifted[:EXAMPLES], "attention": attention[:EXAMPLES]}
    events: list[str] = [name for name, told in troubles.items() if told and name in output.when]
    heads, lines = events, [text for name in events for text in troubles[name]]
    if "changes" in output.when:
        counts, examples = _changes(tx, dataset["id"], cursor["seq"], settled, output.pages)
        heads, lines = heads + counts, lines + examples
    title = f"{dataset_name(dataset['task'], parse(dataset['params']))}: {', '.join(heads)}"
    notice = Notice(line(title, 200), "\n".join(map(line, lines)), bool(events))
    position = {
        "seq": settled,
        "run": runs[-1]["id"] if runs else cursor["run"],
        "alarmed": alarmed,
        "told": cursor["concerns"],
    }
    return [notice] if heads else [], position


def _new_concerns(cursor: OutputRow, output: Output) -> list[str]:
    """The sentences about what has come to need attention, unless another event says it."""
    told = {*parse(cursor["told"]), *(kind for kind in _EVENTS if _EVENTS[kind] in output.when)}
    concerns = parse(cursor["concerns"])
    return [sentence for kind in concerns if kind not in told for sentence in concerns[kind]]


def _settled(tx: Tx, dataset: DatasetRow) -> int:
    """The last change that does not belong to an unfinished run."""
    run = datasets.unfinished_run(tx, dataset["id"])
    first = run and tx.value("SELECT MIN(seq) FROM changes WHERE run = ?", run["id"])
    return int(first - 1 if first else dataset["seq"])


def _failure(runs: list[_EndedRun], alarmed: float | None) -> tuple[list[str], float | None]:
    """The line about the newest failure to report, and when failure was last reported.

    That time is None once a run has succeeded, so that the next failure is reported at once.
    """
    lines = []
    for run in runs:
        if run["state"] != "failed":
            alarmed = None
        elif alarmed is None or run["ended"] - alarmed >= REPEAT_AFTER:
            lines, alarmed = [f"Run {run['id']} failed: {run['reason']}"], run["ended"]
    return lines, alarmed


def _changes(
    tx: Tx, dataset: int, after: int, last: int, pages: list[str]
) -> tuple[list[str], list[str]]:
    """Counts by kind, and a line for each of the first few."""
    source = "FROM changes WHERE dataset = ? AND seq > ? AND seq <= ?"
    source += f" AND page IN ({marks(pages)})" if pages else ""
    params = (dataset, after, last, *pages)
    counts = tx.all(
        _ChangeCount,
        f"SELECT change, COUNT(*) AS n {source} GROUP BY change ORDER BY change",
        *params,
    )
    first = tx.column(f"SELECT seq {source} ORDER BY seq LIMIT {EXAMPLES}", *params)
    # Items may be large, so they are read one by one.
    sql = "SELECT * FROM changes WHERE dataset = ? AND seq = ?"
    rows = (row for seq in first for row in tx.all(ChangeRow, sql, dataset, seq))
    lines = [f"{row['change']}: {' | '.join(_details(row))}" for row in rows]
    if more := sum(row["n"] for row in counts) - len(first):
        lines.append(f"and {more:,} more")
    return [f"{row['n']:,} {row['change']}" for row in counts], lines


def _details(row: ChangeRow) -> Iterator[str]:
    """The first values of an item, those that have changed, and its URL."""
    item = parse(row["data"])
    before = parse(row["before"]) or item
    fields = [name for name in item if name not in ("_url", "_page")]
    changed = [name for name in fields if item[name] != before.get(name)]
    others = [name for name in fields if name not in changed and not is_empty(item[name])]
    yield from (_short(item[name]) for name in others[: 1 if changed else _SHOWN_FIELDS])
    for name in changed[:_SHOWN_FIELDS]:
        yield f"{name}: {_short(before.get(name))} → {_short(item[name])}"
    if url := item.get("_url"):
        yield str(url)


def _short(value: object) -> str:
    return line(as_text(value), 60) or "(empty)"
