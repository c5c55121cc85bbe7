"""What all calls on one hub share: its database, clock and caches."""

from collections.abc import Callable
from dataclasses import dataclass, field

from crawlerhub.hub.db.database import Database, Tx
from crawlerhub.hub.db.rows import VersionedDataset
from crawlerhub.hub.state.versions import RuleCache
from crawlerhub.rules import Rule

SeenLink = tuple[int, int, str, str]  # run, version, page type, URL as written


@dataclass
class HubContext:
    """What every part of one hub shares."""

    database: Database
    clock: Callable[[], float]
    lease_seconds: float
    rules: RuleCache = field(default_factory=RuleCache)
    known: dict[SeenLink, int] = field(default_factory=dict)  # links dealt with, and how deep

    def rule_of(self, tx: Tx, dataset: VersionedDataset) -> Rule:
        """The dataset's current rules, with its params filled in."""
        return self.rules.get(tx, dataset["task"], dataset["version"], dataset["params"])
