"""Chooses which alarms an `accept` ends, and which of the held values it may apply."""

from functools import cache
from typing import Any

from crawlerhub.errors import UsageError
from crawlerhub.hub.drift import alarms, measures, removal_alarms
from crawlerhub.hub.drift.measures import Measure
from crawlerhub.hub.items import store
from crawlerhub.hub.items.blanks import blank_names, field_defaults
from crawlerhub.hub.items.held import Held
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.protocol.drift import Accepted, Alarm


def end_alarms(run: LockedRun, names: list[str] | None) -> Accepted:
    """End the alarms with these names, or all, but none whose rules have been edited since.

    Such an edit may be a repair, and only a run or a re-extraction can tell.
    """
    tx, standing = run.tx, alarms.standing(run.tx, run.dataset)
    known = [alarm.name for alarm in standing]
    if unknown := [name for name in names or () if name not in known]:
        hint = f"Its alarms are: {', '.join(known)}" if known else "It has none"
        raise UsageError(
            f"{run.task} has no alarm {unknown[0]!r}, so nothing was accepted. {hint}."
        )
    wanted = [alarm for alarm in standing if names is None or alarm.name in names]
    signatures = alarms.signatures(tx, run.dataset)
    edited = [
        alarm.name
        for alarm in wanted
        if measures.is_edited(run.rule, Measure.of(alarm), signatures[alarm.name])
    ]
    ended = [alarm for alarm in wanted if alarm.name not in edited]
    alarms.accept(tx, run.dataset, ended)
    _end_removals(run, ended, [alarm for alarm in standing if alarm not in ended])
    left = [alarm.for_clients() for alarm in alarms.standing(tx, run.dataset)]
    return Accepted([alarm.for_clients() for alarm in ended], standing=left, edited=edited)


def _end_removals(run: LockedRun, ended: list[Alarm], left: list[Alarm]) -> None:
    """Accept the removals that were named, and those whose causes were."""
    removals = removal_alarms.read(run.tx, run.dataset)
    for one in removals:
        follows = one.is_explained(ended) and not one.is_explained(left)
        follows = follows and one.signature == measures.items_source(run.rule.bundle)
        if follows or one.as_alarm() in ended:
            one.alarm = None
    removal_alarms.save(run.tx, run.dataset, removals)


def release_values(
    run: LockedRun, named: list[list[str]], only_named: bool, pages: list[str]
) -> bool:
    """Apply a batch of held values. `named` has the page type and field of each accepted alarm."""
    return store.release_values(run, _Guard(run, named, only_named), pages)


class _Guard:
    """Keeps the old values of the fields that an `accept` does not cover.

    With `only_named`, no field is emptied unless its alarm has been accepted.
    """

    def __init__(self, run: LockedRun, named: list[list[str]], only_named: bool) -> None:
        self._run, self._only_named = run, only_named
        self._named = {(page, name) for page, name in named}
        self._is_edited = cache(self._compare)

    def __call__(self, page: str, old: dict[str, Any], new: Held) -> dict[str, Any]:
        defaults = field_defaults(self._run.rule, page)
        blank = blank_names(new.data, defaults) | (old.keys() - new.data.keys())
        emptied = blank - blank_names(old, defaults)
        return {
            name: value
            for name, value in old.items()
            if (page, name) not in self._named and value != new.data.get(name)
            if (self._only_named and name in emptied) or self._is_edited(page, name, new.version)
        }

    def _compare(self, page: str, name: str, version: int) -> bool:
        """Whether the rules now read a field in another way than a version did."""
        run, measure = self._run, Measure(page, "field", name)
        if version == run.version or name == "_url":
            return False
        return measures.is_edited(
            run.rule, measure, measures.signature(run.rule_of(version), measure)
        )
