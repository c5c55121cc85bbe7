"""What all calls on one hub share: its database, clock and caches."""

from collections.abc import Callable
from dataclasses import dataclass, field

from crawlerhub.hub.db.database import Database
from crawlerhub.hub.state.versions import Rules

Sighting = tuple[int, int, str, str]  # run, version, page type, URL as written


@dataclass
class Context:
    """What every part of one hub shares."""

    database: Database
    clock: Callable[[], float]
    lease_seconds: float
    rules: Rules = field(default_factory=Rules)
    known: dict[Sighting, int] = field(default_factory=dict)  # links dealt with, and how deep
