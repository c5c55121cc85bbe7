"""Judges a task's health: its rule file, its schedule, its runs and its outputs."""

from collections.abc import Iterator
from functools import partial

from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.queries.health.concerns import Concern, ended
from crawlerhub.hub.queries.health.facts import DatasetFacts, QueueRow, RunFacts, TaskFacts, TaskRow
from crawlerhub.hub.queries.health.results import Results
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.files import rule_copies
from crawlerhub.hub.state.servers import is_served
from crawlerhub.hub.state.work import Work
from crawlerhub.hub.url_library import workers
from crawlerhub.protocol.messages import DECLINED
from crawlerhub.rules.schema.schedule import next_after
from crawlerhub.text import counted, duration, params_text

# These are in seconds.
LATE = 60  # A schedule is overdue this long after its time.
STALLED = 600  # A run is overdue if it has finished no URL for this long.
ROLLBACK_SHOWN = 3 * 86_400
# A run may never end after this many new pages in a row, or this many past its last item.
LONG_CHAIN, BARREN_CHAIN = 2000, 200


class Judge:
    """Judges tasks at one moment."""

    def __init__(self, context: HubContext, tx: Tx) -> None:
        self._context, self._tx, self._now = context, tx, context.clock()
        self._served = is_served(tx, self._now)
        self._outdated = rule_copies.outdated(tx, self._now)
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
            yield Concern("rule_error", f"{kept}: {ended(task['error'])}")
        elif task["refusal"]:
            yield Concern("refused", f"Its last run could not start: {ended(task['refusal'])}")
        if folders := self._outdated.get(task["id"]):
            unused = f"Its rule file in {', '.join(folders.values())} is not used"
            yield Concern("rule_outdated", f"{unused}, as version {version} is newer. Update it.")
        if task["undid_rollback"] and self._now - task["created"] < ROLLBACK_SHOWN:
            undone = f"An edit of its rule file has undone the rollback in version {version - 1}"
            yield Concern("rollback", f"{undone}. Check that version {version} is what you want.")

    def _of_schedule(self, task: TaskFacts) -> Iterator[Concern]:
        due, error = task.row["due"], task.row["schedule_error"]
        default = task.default
        run = default.latest if default else None
        if due is None or (default and default.row["paused"]):
            return
        if run and run.row["state"] == "paused":
            return
        if error:
            yield Concern("overdue", f"Its schedule cannot start a run: {ended(error)}")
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
            rule = partial(self._context.rules.plain, self._tx, task["id"], task["version"])
            yield from Results(dataset, latest, rule).concerns()
            if dataset.queue and latest.row["state"] == "running":
                yield from self._of_running(task, dataset, latest, dataset.queue)
        for output in dataset.outputs:
            if output.last_set_aside:
                lead = f"It has set aside {counted(output.set_aside, 'change')} for {output.name}"
                cause = ended(output.last_set_aside[0].reason)
                advice = f"See `crawlerhub outputs {task['id']}`"
                yield Concern("set_aside", f"{lead}: {cause} {advice}.")
            if output.error:
                cause = ended(output.error)
                yield Concern("output", f"It cannot deliver to {output.name}: {cause}")
            elif output.waiting and not self._served and self._has_rested(dataset):
                changes = f"It has yet to deliver {counted(output.waiting, 'change')}"
                yield Concern("output", f"{changes} to {output.name}, and no hub is serving.")

    def _has_rested(self, dataset: DatasetFacts) -> bool:
        """Whether its crawl has had the time to deliver, which it does once the run has ended."""
        end = dataset.latest and dataset.latest.row["ended"]
        return bool(end and self._now - end > LATE)

    def _of_running(
        self, task: TaskRow, dataset: DatasetFacts, run: RunFacts, queue: QueueRow
    ) -> Iterator[Concern]:
        name, waiting = f"Run {run.row['id']}", self._waiting(queue)
        still = self._now - max(run.row["started"], run.progress.advanced)
        work = Work.parse(run.row["work"])
        if chain := self._endless(task, dataset, run):
            advice = "If that is meant, set `scope.max_pages`. If not, stop it and narrow its links"
            yield Concern("endless", f"{name} has followed {chain}, and may never end. {advice}.")
        if work.steps and (work.starting or work.state):
            yield self._of_steps(name, work)
        elif declined := queue["declined"]:
            cause = ended(declined.removeprefix(DECLINED))
            yield Concern("declined", f"A worker cannot run it: {cause}")
        elif self._taken.isdisjoint({None, run.row["id"]}):
            advice = "Start one with `crawlerhub worker`"
            yield Concern("no_worker", f"{name} has no worker. {advice}.")
        elif host := queue["refuser"]:
            yield Concern(
                "blocked", f"{_named(host)} is refusing our requests, and is left to rest."
            )
        elif still > max(STALLED, 3 * queue["delay"]):
            why = waiting or (queue["put_off"] and f"Its last try: {ended(queue['put_off'])}")
            stalled = f"{name} has finished no URL for {duration(still)}."
            yield Concern("overdue", f"{stalled} {why}" if why else stalled)
        elif overrun := self._overrun(task, dataset, run):
            yield Concern("overdue", f"{name} {overrun}, and holds up its schedule.")
        elif waiting:
            yield Concern("waiting", waiting)

    def _of_steps(self, name: str, work: Work) -> Concern:
        kind, doing = ("ending", "ending") if work.state else ("seeding", "queueing its start URLs")
        if self._now - work.saved > work.seconds + LATE:
            advice = (
                "The hub's log says why" if self._served else "Any crawl or `serve` goes on with it"
            )
            return Concern("overdue", f"{name} has stood still while {doing}. {advice}.")
        return Concern(kind, f"{name} is {doing}.")

    def _endless(self, task: TaskRow, dataset: DatasetFacts, run: RunFacts) -> str | None:
        """The chain of links that suggests a trap, such as a calendar's "next month"."""
        hops, barren = run.progress.hops, run.progress.hops - run.progress.item_hops
        if hops < LONG_CHAIN and barren < BARREN_CHAIN:
            return None
        if dataset.full and hops <= 2 * dataset.full.progress.hops:
            return None
        if self._context.rules.plain(self._tx, task["id"], task["version"]).spec.scope.max_pages:
            return None
        chain = f"a chain of {hops:,} new pages"
        return f"{chain}, the last {barren:,} without an item" if barren >= BARREN_CHAIN else chain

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


def _named(host: str) -> str:
    return host.removesuffix(":80").removesuffix(":443")
