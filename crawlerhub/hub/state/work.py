"""What is left of a run's seeding or ending, which is stored as JSON in the column `runs.work`."""

from dataclasses import dataclass, field
from typing import Any

from crawlerhub.errors import UnavailableError
from crawlerhub.hub.db.columns import parse
from crawlerhub.protocol.messages import RunState


class RunEnding(UnavailableError):
    """A dataset takes no other change while its run is ending."""

    def __init__(self, task: str, run: int) -> None:
        super().__init__(f"Run {run} of {task} is ending. Try again once it has.")
        self.run = run


@dataclass(slots=True)
class Work:
    # Each step is a name and its arguments. The first is under way.
    steps: list[list[Any]] = field(default_factory=list)
    after: int = 0  # The first step has got this far, which is mostly the id of a row.
    found: dict[str, Any] = field(default_factory=dict)  # A step leaves these for a later one.
    starting: bool = False  # The run is getting its first URLs.
    # Once the run is ending, this is the state that it will have, with the reason and, if it had
    # ended before, the time.
    state: RunState | None = None
    reason: str | None = None
    ended: float | None = None
    version: int | None = None  # It ends under these rules, whatever is published meanwhile.
    # The others leave the work to this process for so many seconds after it has last saved.
    owner: str | None = None
    saved: float = 0
    seconds: float = 0

    @classmethod
    def parse(cls, text: str | None) -> "Work":
        return cls(**parse(text) or {})

    def add(self, name: str, *arguments: Any) -> None:
        self.steps.append([name, *arguments])

    def is_free_for(self, owner: str, now: float) -> bool:
        return self.owner in (None, owner) or abs(now - self.saved) >= self.seconds
