"""The lines of a run's log."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["WARNING", "ERROR", "CRITICAL"]

LONGEST_LINE = 8000  # A line has at most this many characters, with its traceback.
# A log keeps its first lines and its newest. Each part has at most this many lines and bytes.
PART_LINES, PART_BYTES = 500, 250_000


@dataclass(slots=True)
class LogEntry:
    """A warning or an error, as a worker sends it."""

    at: float  # It grows with each entry of a worker, which tells a repeated one.
    level: Level
    source: str  # This is the logger's name.
    message: str
    url: str | None = None  # The worker was working on this page.
    skipped: int = 0  # The worker had no room for this many entries just before this one.


@dataclass(slots=True)
class LogLine:
    """A warning or an error, as the hub keeps it."""

    run: int
    number: int  # A run's lines count from 1, so a gap shows how many were dropped.
    at: float
    worker: str
    level: Level
    source: str
    message: str
    url: str | None
