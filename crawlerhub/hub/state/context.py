"""What all calls on one hub share: its database, clock and caches."""

from collections.abc import Callable
from dataclasses import dataclass, field

from crawlerhub.hub.db.database import Database, Tx
from crawlerhub.hub.db.rows import VersionedDataset
from crawlerhub.hub.state.versions import RuleCache
from crawlerhub.rules import Rule

# These are the run, the rule version, the page type and the URL as written.
SeenLink = tuple[int, int, str, str]


@dataclass
class HubContext:
    """The parts of a hub that outlive a transaction."""

    database: Database
    clock: Callable[[], float]
    lease_seconds: float
    rules: RuleCache = field(default_factory=RuleCache)
    # This caches the links that were already dealt with, each with its depth, to save looking them
    # up.
    known: dict[SeenLink, int] = field(default_factory=dict)

    def rule_of(self, tx: Tx, dataset: VersionedDataset) -> Rule:
        """The dataset's current rules, with its params filled in."""
        return self.rules.get(tx, dataset["task"], dataset["version"], dataset["params"])
