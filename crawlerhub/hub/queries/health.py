"""Judges a task's health. Commands, the API, metrics, notices and the dashboard all show this."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.queries.facts import DatasetFacts, QueueRow, RunFacts, TaskFacts, TaskRow
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.servers import is_served
from crawlerhub.hub.url_library import workers
from crawlerhub.protocol.messages import DECLINED
from crawlerhub.rules import Rule
from crawlerhub.rules.schema.schedule import next_after
from crawlerhub.text import counted, duration, empty_fields, params_text

Level = Literal["bad", "warn", "note"]
# Each kind of concern with its level and title, the gravest first. A note needs no attention.
KINDS: dict[str, tuple[Level, str]] = {
    "unloaded": ("bad", "Rule file is not loaded"),
    "rule_error": ("bad", "Rule file has an error"),
    "rule_gone": ("bad", "Rule file has gone"),
    "failed": ("bad", "Run failed"),
    "removal": ("bad", "Mass removal held back"),
    "drift": ("bad", "Drift"),
    "declined": ("bad", "A worker cannot run it"),
    "failed_urls": ("bad", "Many URLs failed"),
    "no_items": ("bad", "No items"),
    "blocked": ("warn", "Blocked"),
    "no_worker": ("warn", "No worker"),
    "overdue": ("warn", "Overdue"),
    "output": ("warn", "An output is stuck"),
    "rollback": ("warn", "Rollback undone"),
    "waiting": ("note", "Waiting for its host"),
    "stopped": ("note", "Stopped early"),
    "few_failed_urls": ("note", "A few URLs failed"),
    "empty_fields": ("note", "Empty fields"),
}
_RANKS = {kind: rank for rank, kind in enumerate(KINDS)}

# These are in seconds.
LATE = 60  # A schedule is overdue this long after its time.
STALLED = 600  # A run is overdue if it has finished no URL for this long.
ROLLBACK_SHOWN = 3 * 86_400


class Concern(NamedTuple):
    kind: str
    sentence: str
    dataset: int | None = None  # None means that it concerns the whole task.

    @property
    def level(self) -> Level:
        return KINDS[self.kind][0]

    @property
    def title(self) -> str:
        return KINDS[self.kind][1]

    @property
    def rank(self) -> int:
        return _RANKS[self.kind]

    @property
    def needs_attention(self) -> bool:
        return self.level != "note"


def has_many_failures(done: int, failed: int) -> bool:
    """Whether more URLs have failed than the odd broken link of any site explains."""
    return failed > 0 and failed / (done + failed) >= (0.01 if failed >= 3 else 0.1)


class Judge:
    """Judges tasks at one moment."""

    def __init__(self, context: HubContext, tx: Tx) -> None:
        self._context, self._tx, self._now = context, tx, context.clock()
        self._served = is_served(tx, self._now)
        self._taken = workers.runs_taken(tx, self._now, context.lease_seconds)

    def concerns(self, task: TaskFacts) -> list[Concern]:
        """All that there is to say of a task and its datasets, the gravest first."""
        found = [*self._of_rules(task.row), *self._of_schedule(task)]
        for dataset in task.datasets:
            named = f"With {params_text(dataset.params)}: " if dataset.params else ""
            for kind, sentence, _ in self._of_dataset(task.row, dataset):
                found.append(Concern(kind, named + sentence, dataset.row["id"]))
        return sorted(found, key=lambda concern: concern.rank)

    def _of_rules(self, task: TaskRow) -> Iterator[Concern]:
        version = task["version"]
        if task["gone"]:
            advice = "Put it back, or rename or delete the task"
            yield Concern("rule_gone", f"Its rule file has gone, so no schedule runs. {advice}.")
        elif task["error"]:
            kept = f"Its rule file has an error, so version {version} stays in use"
            yield Concern("rule_error", f"{kept}: {_ended(task['error'])}")
        if task["undid_rollback"] and self._now - task["created"] < ROLLBACK_SHOWN:
            undone = f"An edit of its rule file has undone the rollback in version {version - 1}"
            yield Concern("rollback", f"{undone}. Check that version {version} is what you want.")

    def _of_schedule(self, task: TaskFacts) -> Iterator[Concern]:
        due, error = task.row["due"], task.row["schedule_error"]
        default = next((one for one in task.datasets if not one.params), None)
        run = default.latest if default else None
        if due is None or (default and default.row["paused"]):
            return
        if run and run.row["state"] == "paused":
            return
        if error:
            yield Concern("overdue", f"Its schedule cannot start a run: {_ended(error)}")
        elif self._now - due > LATE:
            cause = "" if self._served else ", and no hub is serving. Start `crawlerhub serve`"
            yield Concern("overdue", f"A run was due {duration(self._now - due)} ago{cause}.")

    def _of_dataset(self, task: TaskRow, dataset: DatasetFacts) -> Iterator[Concern]:
        edited = dataset.latest and task["created"] > dataset.latest.row["started"]
        advice = " The rules have changed since. Start a run to see whether that fixes it."
        for alarm in dataset.alarms:
            kind = "removal" if alarm.is_removal else "drift"
            lead = "Its page type" if alarm.is_removal else "Its pages have drifted:"
            yield Concern(kind, f"{lead} {alarm}.{advice if edited else ''}")
        if latest := dataset.latest:
            yield from self._of_results(task, dataset, latest)
            if dataset.queue and latest.row["state"] == "running":
                yield from self._of_running(task, dataset, latest, dataset.queue)
        for output in dataset.outputs:
            if output.error:
                cause = _ended(output.error)
                yield Concern("output", f"It cannot deliver to {output.name}: {cause}")
            elif output.waiting and not self._served and self._has_rested(dataset):
                changes = f"It has yet to deliver {counted(output.waiting, 'change')}"
                yield Concern("output", f"{changes} to {output.name}, and no hub is serving.")

    def _has_rested(self, dataset: DatasetFacts) -> bool:
        """Whether its crawl has had the time to deliver, which it does once the run has ended."""
        ended = dataset.latest and dataset.latest.row["ended"]
        return bool(ended and self._now - ended > LATE)

    def _of_results(
        self, task: TaskRow, dataset: DatasetFacts, latest: RunFacts
    ) -> Iterator[Concern]:
        # A dataset that has only added URLs may never have had a full run.
        row, progress = dataset.full or latest
        if row["state"] == "failed" and (dataset.full or not progress.dataset_urls()["done"]):
            yield Concern("failed", f"Run {row['id']} failed: {_ended(row['reason'] or '')}")
            return
        failures = self._failures(task, dataset, latest)
        if failures:
            yield failures
        if latest.row["state"] == "stopped" and (left := latest.progress.urls["pending"]):
            stopped = f"Run {latest.row['id']} was stopped"
            yield Concern("stopped", f"{stopped}, with {counted(left, 'URL')} not fetched.")
        if row["state"] != "finished" or dataset.alarms or (failures and failures.needs_attention):
            return
        stats = progress.stats
        read = stats.unchanged or any(tally.items for tally in stats.types.values())
        # Skipped pages keep their items, which would grow stale in silence.
        starved = stats.skipped and not read
        is_empty = not dataset.row["items"] and not dataset.queue
        if (starved or is_empty) and _should_give_items(self._rule(task)):
            skips = f", and skipped {counted(progress.urls['skipped'], 'URL')}" * bool(
                stats.skipped
            )
            yield Concern(
                "no_items", f"Run {row['id']} gave no item{skips}{_most_often(stats.skipped)}."
            )
        # A re-extraction may have filled them since.
        tallies = () if latest.progress.stored else stats.types.items()
        if empty := [name for page, tally in tallies for name in empty_fields(page, tally)]:
            names = ", ".join(empty)
            yield Concern("empty_fields", f"No item of run {row['id']} has a value for {names}.")

    def _failures(self, task: TaskRow, dataset: DatasetFacts, latest: RunFacts) -> Concern | None:
        """The failed URLs of the latest runs, or of the last full one until another has ended."""
        runs = [latest]
        if (full := dataset.full) and full.row["id"] != (latest.progress.since or latest.row["id"]):
            runs.append(full)
        few = None
        for _, progress in runs:
            urls = progress.dataset_urls()
            if not (failed := urls["failed"]):
                continue
            # URLs that have yet to be fetched count as good, so that early failures raise no alarm.
            good = urls["done"] + urls["pending"] * (failed < 10)
            why = _most_often(progress.stats.failed or (full.progress.stats.failed if full else {}))
            sentence = f"{failed:,} of {counted(urls['done'] + failed, 'URL')} failed{why}."
            if has_many_failures(good, failed) and not self._is_allowed(task, good, failed):
                return Concern("failed_urls", sentence)
            few = few or Concern("few_failed_urls", sentence)
        return few

    def _is_allowed(self, task: TaskRow, done: int, failed: int) -> bool:
        expect = self._rule(task).spec.expect
        return bool(expect and failed / (done + failed) <= (expect.max_failed or 0))

    def _of_running(
        self, task: TaskRow, dataset: DatasetFacts, run: RunFacts, queue: QueueRow
    ) -> Iterator[Concern]:
        name, waiting = f"Run {run.row['id']}", self._waiting(queue)
        still = self._now - max(run.row["started"], run.progress.advanced)
        if declined := queue["declined"]:
            cause = _ended(declined.removeprefix(DECLINED))
            yield Concern("declined", f"A worker cannot run it: {cause}")
        elif self._taken.isdisjoint({None, run.row["id"]}):
            advice = "Start one with `crawlerhub worker`"
            yield Concern("no_worker", f"{name} has no worker. {advice}.")
        elif host := queue["refuser"]:
            yield Concern(
                "blocked", f"{_named(host)} is refusing our requests, and is left to rest."
            )
        elif still > max(STALLED, 3 * queue["delay"]):
            why = waiting or (queue["put_off"] and f"Its last try: {_ended(queue['put_off'])}")
            stalled = f"{name} has finished no URL for {duration(still)}."
            yield Concern("overdue", f"{stalled} {why}" if why else stalled)
        elif overrun := self._overrun(task, dataset, run):
            yield Concern("overdue", f"{name} {overrun}, and holds up its schedule.")
        elif waiting:
            yield Concern("waiting", waiting)

    def _waiting(self, queue: QueueRow) -> str | None:
        host, rest = _named(queue["host"] or ""), (queue["rest_until"] or 0) - self._now
        if rest > 0:
            return f"It waits {duration(rest)} more, as {host} has asked for a rest."
        if other := queue["neighbour"]:
            limits = "They take turns, under the stricter delay and concurrency"
            return f"It shares the host {host} with {other}. {limits}."
        return None

    def _overrun(self, task: TaskRow, dataset: DatasetFacts, run: RunFacts) -> str | None:
        """How much longer than the last a scheduled run has taken, if the next is already due."""
        if not task["schedule"] or dataset.params or not dataset.full:
            return None
        took, usual = self._took(run), self._took(dataset.full)
        if took < max(STALLED, 2 * usual):
            return None
        if next_after(task["schedule"], run.row["started"], task["timezone"]) > self._now:
            return None
        return f"has taken {duration(took)}, where the last took {duration(usual)}"

    def _took(self, run: RunFacts) -> float:
        return (run.row["ended"] or self._now) - run.row["started"] - run.progress.gap

    def _rule(self, task: TaskRow) -> Rule:
        """Loading a rule is slow, so it is asked for only where a task looks unwell."""
        return self._context.rules.plain(self._tx, task["id"], task["version"])


def _should_give_items(rule: Rule) -> bool:
    """A `where` or the clock may rightly leave nothing, and some rules only follow links."""
    pages = rule.pages.values()
    picks = rule.uses_clock or any(page.where is not None for page in pages)
    return not picks and any(page.fields or page.xslt or page.extractor for page in pages)


def _most_often(reasons: dict[str, int]) -> str:
    return f" (most often: {max(reasons, key=reasons.__getitem__)})" if reasons else ""


def _named(host: str) -> str:
    return host.removesuffix(":80").removesuffix(":443")


def _ended(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
