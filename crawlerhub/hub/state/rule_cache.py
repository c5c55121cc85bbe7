"""Loads rule versions for a dataset and a clock, and keeps what it has loaded."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypedDict

from cachetools import LRUCache

from crawlerhub.errors import RuleError
from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state import versions
from crawlerhub.rules import Bundle, Clock, Rule, load
from crawlerhub.rules.files.includes import ENDINGS

# The cache is bounded in bytes, so that it holds the rules of many thousand ordinary tasks.
_BUDGET = 256 * 2**20
# A loaded rule takes about this many bytes, and this many more for each character of its YAML.
_BYTES, _BYTES_PER_CHARACTER = 30_000, 45
# Rules that use the clock are loaded for each run. A dataset keeps those of this many clocks.
_CLOCKS = 3

# These are the task, the version's digest and the dataset's params, or None for the version as it
# was published.
_Key = tuple[str, str, str | None]
# A rule that does not use the clock is kept under None. The one that was used last comes last.
_ByClock = dict[Clock | None, Rule]


class _Version(TypedDict):
    digest: str
    created: float


class RuleCache:
    """Loaded rules by their digest, as a rolled-back transaction frees a version's number."""

    def __init__(self) -> None:
        self._rules: LRUCache[_Key, _ByClock] = LRUCache(_BUDGET, _size)
        self._lock = threading.Lock()

    def check(self, new: Bundle, now: float) -> None:
        """Raise unless a rule that is about to be published loads."""
        rule = load(new, None, Clock(now))
        with self._lock:
            self._rules[new.task, new.digest, None] = {None: rule}

    def plain(self, tx: Tx, task: str, version: int) -> Rule:
        """A version with no overrides, for what does not depend on the clock.

        It is loaded as it was when it was published, since it may not load at another time.
        """
        return self._plain(tx, task, version)[1]

    def get(self, tx: Tx, task: str, version: int, params: str, clock: Clock) -> Rule:
        """The rules for a dataset. Overrides of params that the version lacks have no effect."""
        digest, plain = self._plain(tx, task, version)
        if params == "{}" and not plain.uses_clock:
            return plain
        when = clock if plain.uses_clock else None
        return self._kept((task, digest, params), when, lambda: _load(plain, params, clock))

    def named(self, rule: Rule, task: str) -> Rule:
        """The rule as it reads under another name."""
        if rule.task == task:
            return rule
        key = f"{rule.task} as {task}", rule.bundle.digest, dump(rule.overridden)
        bundle, when = replace(rule.bundle, task=task), rule.clock if rule.uses_clock else None
        return self._kept(key, when, lambda: load(bundle, rule.overridden, rule.clock))

    def _plain(self, tx: Tx, task: str, version: int) -> tuple[str, Rule]:
        sql = "SELECT digest, created FROM versions WHERE task = ? AND number = ?"
        if (row := tx.one(_Version, sql, task, version)) is None:
            raise versions.no_such_version(tx, task, version)
        digest, clock = row["digest"], Clock(row["created"])
        files = partial(versions.bundle, tx, task, version)
        return digest, self._kept((task, digest, None), None, lambda: load(files(), None, clock))

    def _kept(self, key: _Key, clock: Clock | None, make: Callable[[], Rule]) -> Rule:
        with self._lock:
            kept = self._rules.get(key, {})
            if rule := kept.pop(clock, None):
                kept[clock] = rule
                return rule
        rule = make()
        with self._lock:
            rules = [*self._rules.get(key, {}).items(), (clock, rule)]
            self._rules[key] = dict(rules[-_CLOCKS:])
        return rule


def _size(rules: _ByClock) -> int:
    """An estimate in bytes. A list of URLs or a stylesheet is kept as its text."""
    files = next(iter(rules.values())).bundle.files
    texts = sum(
        len(text) * (_BYTES_PER_CHARACTER if path.lower().endswith(ENDINGS) else 1)
        for path, text in files.items()
    )
    return min(len(rules) * (_BYTES + texts), _BUDGET // 2)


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
