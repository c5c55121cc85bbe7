"""What workers and commands may ask of a hub.

Every call blocks. Where a call takes `params`, they name a dataset of the task (the params that
were overridden), and None means the dataset that was used last.

A list that takes `after` is bounded in bytes too, so only an empty one is the end.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, TypeVar

from crawlerhub.errors import UsageError
from crawlerhub.protocol.drift import Accepted
from crawlerhub.protocol.messages import (
    Action,
    Added,
    Ask,
    Change,
    Controlled,
    Files,
    Grant,
    Job,
    LogEntry,
    LogLine,
    ManyAction,
    Origin,
    Params,
    Reextracted,
    ReextractedPage,
    Report,
    Run,
    SetAside,
    Status,
    StoredItem,
    StoredPage,
    Url,
    UrlHistory,
    UrlState,
    Version,
    WorkerStatus,
)
from crawlerhub.rules import Bundle, Link, absolute

F = TypeVar("F", bound=Callable[..., Any])


class Route(NamedTuple):
    method: str
    path: str
    summary: str
    for_workers: bool = False  # The worker token may make this call.

    @property
    def repeatable(self) -> bool:
        """Whether making the call twice does no more than making it once."""
        return self.method == "GET" or self.for_workers


def _route(method: str, path: str, summary: str, for_workers: bool = False) -> Callable[[F], F]:
    """Say where the HTTP API offers a call."""

    def attach(call: F) -> F:
        vars(call)["route"] = Route(method, path, summary, for_workers)
        return call

    return attach


class Hub(Protocol):
    """All that a worker needs."""

    # Calls are quick and local, so a worker makes them on its event loop, with no `Ask.wait`.
    inline: bool

    @_route("POST", "/tasks/{task}/runs", "Start a run")
    def start(self, task: str, params: Params | None = None) -> int:
        """Join the dataset's unfinished run, or create one with its start URLs. Gives its id."""

    @_route("GET", "/runs/{run}/job", "Read a run's rules", for_workers=True)
    def job(self, run: int, version: int | None = None) -> Job:
        """The rules of a run: the newest version, or the one that a lease names."""

    @_route("POST", "/leases", "Lease URLs", for_workers=True)
    def lease(self, ask: Ask) -> Grant: ...

    @_route("POST", "/reports", "Report pages", for_workers=True)
    def report(self, worker: str, reports: list[Report]) -> list[bool]:
        """Store each page whole. False marks a stale or repeated report, which changes nothing."""

    @_route("POST", "/runs/{run}/log", "Add to a run's log", for_workers=True)
    def log(self, run: int, worker: str, entries: list[LogEntry]) -> None:
        """Store a worker's warnings and errors. A repeated entry changes nothing."""

    @_route("POST", "/runs/{run}/refusal", "Check a URL against a run's scope", for_workers=True)
    def refusal(self, run: int, url: str) -> str | None:
        """Why the run's scope keeps out a URL, such as a redirect's target."""

    @_route("GET", "/runs/{run}", "Show a run", for_workers=True)
    def run(self, run: int) -> Run: ...

    @_route("GET", "/tasks/{task}/items", "List its items")
    def items(
        self,
        task: str,
        params: Params | None = None,
        after: int = 0,
        limit: int = 1000,
        run: int | None = None,
    ) -> list[StoredItem]:
        """The items with ids above `after`: current ones, or as they stood after `run`."""

    def close(self) -> None: ...


class ManagedHub(Hub, Protocol):
    """The further calls that commands and the API need."""

    @_route("POST", "/tasks", "Publish a rule file")
    def publish(self, bundle: Bundle, origin: Origin = "file") -> int:
        """Make a rule the current version, and give its number.

        A file that equals its last import changes nothing, so a restart undoes no rollback.
        """

    @_route("GET", "/tasks/{task}/rules", "Read a version of its rules")
    def bundle(self, task: str, version: int | None = None) -> Bundle: ...

    @_route("GET", "/tasks/{task}/versions", "List its versions")
    def history(self, task: str) -> list[Version]: ...

    @_route("POST", "/tasks/{task}/rollback", "Restore a version")
    def rollback(self, task: str, version: int | None = None) -> int:
        """Publish an earlier version again, by default the one before the current."""

    @_route("GET", "/tasks", "List the tasks")
    def tasks(self, tag: str | None = None, attention: bool | None = None) -> list[Status]:
        """All tasks, or those that have one of the tags in `tag`, parted by commas.

        With `attention`, only those that need it. These include rule files that have never loaded,
        as tasks with the version 0.
        """

    @_route("GET", "/tasks/{task}", "Show a task")
    def status(self, task: str, params: Params | None = None) -> Status: ...

    @_route("POST", "/tasks/{task}/rename", "Rename a task")
    def rename(self, task: str, name: str) -> Files:
        """Rename a task and its file in the hub's folder. Its history and outputs go on."""

    @_route("POST", "/tasks/{task}/delete", "Delete a task or a dataset")
    def delete(self, task: str, params: Params | None = None) -> Files:
        """Delete a task with all its data and its file in the hub's folder.

        With `params`, only that dataset goes. Outputs keep what they have delivered.
        """

    @_route("GET", "/tasks/{task}/runs", "List its runs")
    def runs(self, task: str, limit: int = 50) -> list[Run]:
        """The runs of all the task's datasets, the newest first."""

    @_route("GET", "/tasks/{task}/logs", "Read a run's log")
    def logs(
        self, task: str, params: Params | None = None, run: int | None = None, after: int = 0
    ) -> list[LogLine]:
        """The lines with numbers above `after`, of `run` or else of the dataset's latest run."""

    @_route("POST", "/tasks/{task}/run/{action}", "Pause, resume or stop its run")
    def control(self, task: str, action: Action, params: Params | None = None) -> Run: ...

    @_route("POST", "/runs/{action}", "Start, pause, resume or stop many tasks")
    def control_many(
        self,
        action: ManyAction,
        tasks: list[str] | None = None,
        tag: str | None = None,
        all: bool = False,
        params: Params | None = None,
    ) -> list[Controlled]:
        """Act on the tasks that are named or tagged, or on all. One's error stops no other.

        Without `params`, `start` takes each task's defaults, and the others all its datasets.
        """

    @_route("POST", "/tasks/{task}/urls", "Add URLs")
    def add(
        self,
        task: str,
        links: list[Link],
        params: Params | None = None,
        start: bool | None = None,
    ) -> Added:
        """Add URLs that seed every run. They join an unfinished run, or `start` a partial one.

        By default they start one if `crawlerhub serve` is running.
        """

    @_route("POST", "/tasks/{task}/urls/remove", "Remove URLs")
    def remove(self, task: str, urls: list[str], params: Params | None = None) -> int:
        """Keep URLs out of this and later runs, until they are added again."""

    @_route("POST", "/tasks/{task}/urls/retry", "Retry URLs")
    def retry(self, task: str, urls: list[str] | None = None, params: Params | None = None) -> int:
        """Make the given URLs, or all failed ones, pending again in the latest run."""

    @_route("GET", "/tasks/{task}/urls", "List its URLs")
    def urls(
        self,
        task: str,
        params: Params | None = None,
        state: UrlState | None = None,
        after: int = 0,
        limit: int = 1000,
    ) -> list[Url]: ...

    @_route("GET", "/tasks/{task}/urls/why", "Explain a URL")
    def why(self, task: str, url: str, params: Params | None = None) -> UrlHistory: ...

    @_route("GET", "/tasks/{task}/changes", "List its changes")
    def changes(
        self,
        task: str,
        params: Params | None = None,
        after: int = 0,
        limit: int = 1000,
        run: int | None = None,
    ) -> list[Change]:
        """The changes with `seq` above `after`, of `run` or else of the last run with any."""

    @_route("GET", "/tasks/{task}/outputs/set-aside", "List what its outputs have set aside")
    def set_aside(
        self, task: str, params: Params | None = None, offset: int = 0, limit: int = 1000
    ) -> list[SetAside]:
        """The items whose last change a target cannot store, less the first `offset` of them."""

    @_route("POST", "/tasks/{task}/outputs/resend", "Send again what was set aside")
    def resend(self, task: str, params: Params | None = None) -> int:
        """Queue all that the dataset's outputs have set aside for delivery, and count it."""

    @_route("POST", "/tasks/{task}/outputs/release", "Free its outputs' files")
    def release(self, task: str, params: Params | None = None) -> int:
        """Let another hub begin anew the files whose folder no hub serves, and count them."""

    @_route("GET", "/workers", "List the workers")
    def workers(self) -> list[WorkerStatus]: ...

    @_route("GET", "/tasks/{task}/pages", "List its stored pages")
    def stored(
        self, task: str, params: Params | None = None, after: int = 0, limit: int = 20
    ) -> list[StoredPage]:
        """Stored pages with ids above `after`. Large pages come fewer at a time."""

    @_route("POST", "/tasks/{task}/reextract", "Update items from stored pages")
    def reextract(
        self,
        task: str,
        pages: list[ReextractedPage],
        params: Params | None = None,
        run: int | None = None,
        last: bool = True,
    ) -> Reextracted:
        """Update the items of stored pages. The first call makes the run that later ones name."""

    @_route("POST", "/tasks/{task}/accept", "Accept its drift")
    def accept(
        self, task: str, params: Params | None = None, alarms: list[str] | None = None
    ) -> Accepted:
        """End the alarms with these names, or all.

        What they have held back is applied, and becomes the baseline.
        """


# The workers' calls come first, because they are the most frequent and routes are tried in order.
ROUTES: dict[str, Route] = {
    name: call.route
    for protocol in (Hub, ManagedHub)
    for name, call in vars(protocol).items()
    if hasattr(call, "route")
}
PART = Route("POST", "/parts/{digest}/{number}", "Send a part of a large body", for_workers=True)


def all_items(
    hub: Hub, task: str, params: Params | None = None, run: int | None = None
) -> Iterator[dict[str, Any]]:
    """A dataset's items, a batch in memory at a time."""
    after = 0
    while batch := hub.items(task, params, after, run=run):
        yield from (item.data for item in batch)
        after = batch[-1].id


def all_stored(hub: ManagedHub, task: str, params: Params | None = None) -> Iterator[StoredPage]:
    """A dataset's stored pages, a batch in memory at a time."""
    after = 0
    while batch := hub.stored(task, params, after):
        yield from batch
        after = batch[-1].id


def checked_url(url: str) -> str:
    """A URL in the form that the hub keeps, or UsageError."""
    try:
        return absolute(url)
    except ValueError as error:
        raise UsageError(f"{url[:200]!r} is no URL to crawl: {error}.") from error
