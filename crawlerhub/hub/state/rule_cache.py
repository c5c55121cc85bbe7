"""Loads rule versions for a dataset and a clock, and keeps what it has loaded."""

import threading
from dataclasses import replace
from typing import TypedDict

from cachetools import LRUCache

from crawlerhub.errors import RuleError
from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state import versions
from crawlerhub.rules import Bundle, Clock, Rule, load

_CACHED = 512

# These are the task, the version's digest and the dataset's params.
_Key = tuple[str, str, str]


class _Version(TypedDict):
    digest: str
    created: float


class RuleCache:
    """Loaded rules by their digest, as a rolled-back transaction frees a version's number."""

    def __init__(self) -> None:
        self._rules: LRUCache[_Key, Rule] = LRUCache(_CACHED)
        # Rules that use the clock are loaded for each run, and must not push out the others.
        self._timed: LRUCache[tuple[_Key, Clock], Rule] = LRUCache(_CACHED)
        self._named: LRUCache[tuple[_Key, Clock], Rule] = LRUCache(_CACHED)
        self._lock = threading.Lock()

    def check(self, new: Bundle, now: float) -> None:
        """Raise unless a rule that is about to be published loads."""
        rule = load(new, None, Clock(now))
        with self._lock:
            self._rules[new.task, new.digest, "{}"] = rule

    def plain(self, tx: Tx, task: str, version: int) -> Rule:
        """A version with no overrides, for what does not depend on the clock.

        It is loaded as it was when it was published, since it may not load at another time.
        """
        return self._plain(tx, task, version)[1]

    def get(self, tx: Tx, task: str, version: int, params: str, clock: Clock) -> Rule:
        """The rules for a dataset. Overrides of params that the version lacks have no effect."""
        digest, plain = self._plain(tx, task, version)
        key = task, digest, params
        with self._lock:
            rule = self._timed.get((key, clock)) if plain.uses_clock else self._rules.get(key)
        if rule is None:
            rule = _load(plain, params, clock)
            with self._lock:
                if plain.uses_clock:
                    self._timed[key, clock] = rule
                else:
                    self._rules[key] = rule
        return rule

    def named(self, rule: Rule, task: str) -> Rule:
        """The rule as it reads under another name."""
        if rule.task == task:
            return rule
        key = (task, rule.bundle.digest, dump(rule.overridden)), rule.clock
        with self._lock:
            other = self._named.get(key)
        if other is None:
            other = load(replace(rule.bundle, task=task), rule.overridden, rule.clock)
            with self._lock:
                self._named[key] = other
        return other

    def _plain(self, tx: Tx, task: str, version: int) -> tuple[str, Rule]:
        sql = "SELECT digest, created FROM versions WHERE task = ? AND number = ?"
        if (row := tx.one(_Version, sql, task, version)) is None:
            raise versions.no_such_version(tx, task, version)
        key = task, row["digest"], "{}"
        with self._lock:
            rule = self._rules.get(key)
        if rule is None:
            rule = load(versions.bundle(tx, task, version), None, Clock(row["created"]))
            with self._lock:
                self._rules[key] = rule
        return row["digest"], rule


def _load(plain: Rule, params: str, clock: Clock) -> Rule:
    overrides = {name: text for name, text in parse(params).items() if name in plain.params}
    try:
        return load(plain.bundle, overrides, clock)
    except RuleError as error:
        if not plain.uses_clock:
            raise
        seen = clock.values(plain.setting.timezone)
        when = f"in a run whose `now` is {seen['now']} and `last_run` {seen['last_run'] or 'null'}"
        raise RuleError(f"{error.problem} ({when})", error.file, error.line) from None
