"""Where the caller wants a page to be read. By default, the extractor chooses and waits."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Protocol

from crawlerhub.extract.base.result import PageError


class Trial:
    """An attempt to read a page at once, by a caller that has other work, such as a worker."""

    failed = False  # The page needs longer, and whatever has come of the attempt is void.
    bars_lxml = False  # lxml might take long over a query on this page, and cannot be interrupted.

    def give_up(self) -> PageError:
        self.failed = True
        return PageError("it must be read in a child process")


class Child(Protocol):
    def prepare(self, function: Callable[..., Any], *arguments: Any) -> None: ...

    def call(
        self, cpu: float, clock: float, function: Callable[..., Any], *arguments: Any
    ) -> Any: ...


TRIAL: ContextVar[Trial | None] = ContextVar("trial", default=None)
CHILD: ContextVar[Child | None] = ContextVar("child", default=None)  # It reads every page.


def check_lxml_allowed() -> None:
    """Give up a trial in which lxml may not run a query."""
    if (trial := TRIAL.get()) and trial.bars_lxml:
        raise trial.give_up()
