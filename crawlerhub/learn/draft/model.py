"""A draft: a rule's text, the sample pages of its page types, and the steps to undo."""

import secrets
from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from crawlerhub.errors import CrawlerhubError, RuleError, UsageError
from crawlerhub.extract import Page
from crawlerhub.learn.draft import edits
from crawlerhub.learn.draft.sample import Sample
from crawlerhub.learn.repair.apply import merged, rewritten
from crawlerhub.rules import Bundle, Rule, load

MOST_SAMPLES = 6  # A page type has at most this many.
_UNDOS = 50


@dataclass(frozen=True)
class State:
    """All that Undo brings back."""

    text: str  # It still holds the unticked parts, so that they return as they were written.
    unticked: list[list[str]] = field(default_factory=list)  # Each is a type, a kind and a name.
    samples: dict[str, list[str]] = field(default_factory=dict)  # These are the names of pages.
    showing: str = ""  # This is a page type.
    number: int = 0  # Of that type's samples, this one is shown.
    doubts: list[str] = field(default_factory=list)
    api_rule: str | None = None


@dataclass(frozen=True)
class Selection:
    numbers: list[int] = field(default_factory=list)
    # These two are None until the user has chosen.
    piece: str | None = None  # This part of the element's text is wanted.
    has_heading: bool | None = None  # The first of a list is no member of it.


class Draft:
    def __init__(
        self,
        state: State,
        pages: MutableMapping[str, Page],
        bundle_of: Callable[[str], Bundle],
        params: dict[str, str] | None = None,
    ) -> None:
        """`bundle_of` gives the rule's text together with the files that it names."""
        self.state, self.pages, self.params = state, pages, params or {}
        self.selection = Selection()
        self.undos: list[State] = []
        self._bundle_of = lru_cache(bundle_of)
        self._loaded = lru_cache(self._load)
        self._samples: dict[str, Sample] = {}

    @property
    def rule(self) -> Rule:
        """The rule with its unticked parts."""
        return self._loaded(self.state.text)

    def _load(self, text: str) -> Rule:
        rule = load(self._bundle_of(text))
        kept = {name: value for name, value in self.params.items() if name in rule.params}
        return load(rule.bundle, kept) if kept else rule

    def data(self) -> dict[str, Any]:
        """A copy of the rule as it is written, with what it inherits, for passing to `edit`."""
        data: dict[str, Any] = merged(self.rule.bundle)
        return data

    def edit(self, data: dict[str, Any]) -> None:
        self.change(text=self._written(data))
        self.change(unticked=[part for part in self.state.unticked if part[0] in data["pages"]])

    def result(self) -> Rule:
        """The rule that would be saved."""
        if not self.state.unticked:
            return self.rule
        data = self.data()
        for page_type, kind, name in self.state.unticked:
            edits.remove(data, page_type, kind, name)
        return self._loaded(self._written(data))

    def _written(self, data: dict[str, Any]) -> str:
        try:
            bundle = rewritten(self.rule.bundle, data, "this place", "Use the editor for this.")
            self._loaded(text := bundle.files[bundle.main])
        except RuleError as error:
            advice = "Save the task, and use the editor for this"
            raise UsageError(f"The rule would not hold: {error.problem}. {advice}.") from None
        except CrawlerhubError as error:
            raise UsageError(str(error)) from None
        return text

    def change(self, **parts: Any) -> None:
        self.state = replace(self.state, **parts)

    def is_ticked(self, kind: str, name: str) -> bool:
        return [self.showing, kind, name] not in self.state.unticked

    def tick(self, kind: str, name: str, is_ticked: bool = True) -> None:
        part = [self.showing, kind, name]
        others = [one for one in self.state.unticked if one != part]
        self.change(unticked=others if is_ticked else [*others, part])

    @property
    def showing(self) -> str:
        types = self.rule.pages
        return self.state.showing if self.state.showing in types else next(iter(types))

    def show(self, page_type: str, number: int = 0) -> None:
        if page_type not in self.rule.pages:
            raise UsageError(f"The rule has no page type {page_type}.")
        self.change(showing=page_type, number=number)
        self.selection = Selection()

    def page_names(self, page_type: str) -> list[str]:
        return self.state.samples.get(page_type, [])

    def pages_of(self, page_type: str) -> list[Page]:
        return [self.pages[name] for name in self.page_names(page_type)]

    def set_pages(self, page_type: str, pages: Sequence[Page], kept: Sequence[str] = ()) -> None:
        """Make these a type's samples, after those that are kept. The oldest make room."""
        new = {
            secrets.token_hex(6): replace(page, link=page.link._replace(page=page_type))
            for page in pages
        }
        self.pages.update(new)
        self.change(samples=self.state.samples | {page_type: [*kept, *new][-MOST_SAMPLES:]})

    def sample(self, name: str) -> Sample:
        if name not in self._samples:
            self._samples[name] = Sample(self.pages[name], self.rule)
        return self._samples[name]

    @property
    def shown_name(self) -> str | None:
        names = self.page_names(self.showing)
        return names[min(self.state.number, len(names) - 1)] if names else None

    @property
    def shown(self) -> Sample | None:
        return self.sample(name) if (name := self.shown_name) else None

    @property
    def samples(self) -> list[Sample]:
        """Those samples of the shown type that can be clicked, the shown one first."""
        names = sorted(self.page_names(self.showing), key=lambda name: name != self.shown_name)
        return [sample for sample in map(self.sample, names) if not sample.obstacle]

    def remember(self, before: State) -> None:
        """Let Undo return to an earlier state, if the rule or its samples have changed since."""
        now = self.state
        if (before.text, before.unticked, before.samples) != (now.text, now.unticked, now.samples):
            self.undos = [*self.undos, before][-_UNDOS:]

    def undo(self) -> None:
        if self.undos:
            self.state, self.selection = self.undos.pop(), Selection()
