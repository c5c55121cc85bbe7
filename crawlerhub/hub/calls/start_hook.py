"""Calls a rule's `hooks.start` between transactions, and turns what it yields into links.

A hook may take its time, so it must not run while a lock is held. A transaction that needs its
links is rolled back, the hook is called, and the transaction is run again.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, TypeVar

from crawlerhub import plugins
from crawlerhub.errors import UsageError
from crawlerhub.hub.db.database import Database, Tx
from crawlerhub.rules import Clock, Link, Rule
from crawlerhub.rules.base.templates import redact
from crawlerhub.rules.hook_entries import entry_links

T = TypeVar("T")

MOST_LINKS = 100_000  # They are all in memory at once.


class HookResult(NamedTuple):
    rule: Rule
    clock: Clock  # The hook saw the params at this clock, so the run must have it too.
    links: list[Link]

    def is_for(self, rule: Rule) -> bool:
        """False if the rule was edited while the hook ran."""
        return (self.rule.bundle, self.rule.overridden) == (rule.bundle, rule.overridden)


class HookNeeded(Exception):
    """Ends a transaction that cannot start its run before the hook has been called."""

    def __init__(self, rule: Rule, clock: Clock) -> None:
        self.rule, self.clock = rule, clock


def write(
    database: Database, work: Callable[[Tx, HookResult | None], T], modules: Sequence[str] = ()
) -> T:
    """Run a transaction that may start a run. The hook may be in one of the `modules`."""
    result: HookResult | None = None

    def attempt(tx: Tx) -> T:
        return work(tx, result)

    while True:
        try:
            return database.write(attempt)
        except HookNeeded as needed:
            rule, clock = needed.rule, needed.clock
        plugins.load_plugins(modules)
        result = HookResult(rule, clock, _links(rule))


def _links(rule: Rule) -> list[Link]:
    name, links = rule.spec.hooks.start or "", []
    try:
        function = plugins.find("hook", name).function
        for number, entry in enumerate(_entries(function, rule), 1):
            try:
                for link in entry_links(entry, rule):
                    links.append(link)
                    if len(links) > MOST_LINKS:
                        raise ValueError(f"a hook may give at most {MOST_LINKS:,} URLs")
            except ValueError as error:
                raise ValueError(f"entry {number:,}, {repr(entry)[:200]}: {error}") from None
    except ValueError as error:
        problem = f"{rule.task} has not started, because of its start hook `{name}`: {error}"
        raise UsageError(redact(problem)) from error
    return links


def _entries(function: Callable[..., Any], rule: Rule) -> Iterator[Any]:
    try:
        given = function(deepcopy(rule.params))
        yield from [given] if isinstance(given, str | Mapping) else given or ()
    except (Exception, SystemExit) as error:
        raise ValueError(f"it raised {plugins.describe(error)}") from error
