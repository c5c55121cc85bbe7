"""The errors that crawlerhub shows as one message, with no traceback."""


class CrawlerhubError(Exception):
    """The root of every error that crawlerhub raises on purpose."""

    exit_status = 1


class UsageError(CrawlerhubError):
    """A bad call: the message says what to do instead."""

    exit_status = 2


class NotFoundError(UsageError):
    """The task, run, version or URL that was named does not exist."""


class RuleError(UsageError):
    """A bad rule file."""

    def __init__(self, problem: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(problem, file, line)
        self.problem, self.file, self.line = problem, file, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.problem}" if place else self.problem


class StorageError(CrawlerhubError):
    """The hub's database cannot be used until someone acts, as when the disk is full."""


class UnavailableError(CrawlerhubError):
    """The hub or its database does not answer. The same call may work later."""
