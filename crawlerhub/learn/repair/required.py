"""Finds the `required` values that a site has lost, and edits a rule to do without them.

Accepting such a loss is not enough, because every later item or link would still be withheld.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from crawlerhub.errors import CrawlerhubError, NotFoundError
from crawlerhub.extract import RuleExtractor
from crawlerhub.learn.repair.apply import Path, merged, rewritten
from crawlerhub.learn.repair.propose import MOST_PAGES
from crawlerhub.learn.stored_pages import page_of
from crawlerhub.protocol.calls import ManagedHub, all_stored
from crawlerhub.protocol.drift import Alarm
from crawlerhub.protocol.messages import Run, Stats, Status, Tally
from crawlerhub.rules import Bundle, Rule, is_empty, load
from crawlerhub.rules.schema.models import Follow, Value, ValueSpec
from crawlerhub.rules.schema.types import as_list

Drop = Literal["required", "field"]


@dataclass(frozen=True)
class Required:
    page: str
    field: str
    path: Path  # These keys lead to the mapping that holds it: `fields`, or a link's `carry`.
    to: str | None = None  # For a carried value, this is the type that its link leads to.

    @property
    def name(self) -> str:
        return f"{self.page}.{self.field}"

    @property
    def note(self) -> str:
        """What a run's summary says when the value is missing."""
        outcome = "its link is not followed" if self.to else "its item is withheld"
        return f"{self.field}: required, so {outcome}"

    def explains(self, alarm: Alarm) -> bool:
        if alarm.is_removal:
            return alarm.page == (self.to or self.page)
        own = ("links", self.to) if self.to else ("items", "")
        return (alarm.page, alarm.kind, alarm.measure) == (self.page, *own)

    def is_lost(self, stats: Stats, alarms: Sequence[Alarm]) -> bool:
        """Whether a run has withheld at least as much for this value as its page type gave."""
        tally = stats.types.get(self.page, Tally())
        given = tally.links if self.to else tally.items
        # A note names no page type, and two types may require a field of the same name.
        suffers = given < tally.pages or any(map(self.explains, alarms))
        return suffers and stats.notes.get(self.note, 0) >= (1 if self.to else max(given, 1))


def lost_required(hub: ManagedHub, status: Status, rule: Rule) -> list[Required]:
    """The required values for whose lack the dataset's runs withhold items or links."""
    required = list(_required(rule))
    if status.run is None or not required:
        return []
    alarms, runs = status.run.alarms, _telling_runs(hub, status.run)
    lost = {one for one in required for run in runs if one.is_lost(run.stats, alarms)}
    # Only the first missing field of an item is noted, so the stored pages must show the others.
    pages = {one.page for one in lost if not one.to}
    others = [one for one in required if one.page in pages and not one.to and one not in lost]
    if others:
        with suppress(CrawlerhubError):
            lost.update(_empty_on_stored_pages(hub, status, rule, others))
    return [one for one in required if one in lost]


def _telling_runs(hub: ManagedHub, latest: Run) -> list[Run]:
    """The latest run and, if that has not read every page, those that raised the alarms."""
    runs = [latest]
    if latest.partial or latest.state not in ("finished", "failed"):
        for number in {alarm.run for alarm in latest.alarms} - {latest.id}:
            with suppress(NotFoundError):
                runs.append(hub.run(number))
    return runs


def _empty_on_stored_pages(
    hub: ManagedHub, status: Status, rule: Rule, fields: list[Required]
) -> Iterator[Required]:
    lenient = RuleExtractor(load(without(rule.bundle, _required(rule), "required"), status.params))
    types, items, empty = {one.page for one in fields}, Counter[str](), Counter[Required]()
    stored = all_stored(hub, status.task, status.params)
    for page in islice((p for p in stored if p.current and p.link.page in types), MOST_PAGES):
        own = [one for one in fields if one.page == page.link.page]
        for item in lenient.extract(page_of(page)).items:
            items[page.link.page] += 1
            empty.update(one for one in own if is_empty(item.data.get(one.field, True)))
    return (one for one, count in empty.items() if 2 * count >= items[one.page])


def _required(rule: Rule) -> Iterator[Required]:
    for page, spec in rule.pages.items():
        for name in _required_names(spec.fields):
            yield Required(page, name, ("pages", page, "fields"))
        for number, link in enumerate(spec.follow):
            if isinstance(link, Follow):
                path = ("pages", page, "follow", number, "carry")
                for name in _required_names(link.carry):
                    yield Required(page, name, path, link.to or page)


def _required_names(values: dict[str, ValueSpec]) -> list[str]:
    return [
        name
        for name, spec in values.items()
        if any(isinstance(one, Value) and one.required for one in as_list(spec))
    ]


def without(bundle: Bundle, values: Iterable[Required], drop: Drop) -> Bundle:
    """The bundle in which these values are no longer required, or no longer there."""
    for one in values:
        wanted = merged(bundle)
        holder: Any = wanted
        for step in one.path:
            # A single link counts as a list of one.
            holder = as_list(holder)[step] if isinstance(step, int) else holder[step]
        if drop == "field":
            del holder[one.field]
        else:
            for choice in as_list(holder[one.field]):
                if isinstance(choice, dict):
                    choice.pop("required", None)
        what = "the field" if drop == "field" else "`required`"
        bundle = rewritten(bundle, wanted, one.name, f"Take {what} out by hand.")
    return bundle
