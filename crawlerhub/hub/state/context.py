"""What all calls on one hub share: its database, clock and caches."""

from collections.abc import Callable
from dataclasses import dataclass, field

from crawlerhub.hub.db.database import Database
from crawlerhub.hub.state.versions import RuleCache

SeenLink = tuple[int, int, str, str]  # run, version, page type, URL as written


@dataclass
class HubContext:
    """What every part of one hub shares."""

    database: Database
    clock: Callable[[], float]
    lease_seconds: float
    rules: RuleCache = field(default_factory=RuleCache)
    known: dict[SeenLink, int] = field(default_factory=dict)  # links dealt with, and how deep
