"""The commands, as methods.

Whatever loads the user's code, or a secret, runs in a child process. So Scrapy, which runs once in
a process, can run again and from any thread, and a client leaves nothing behind for another.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

from crawlerhub.cli.connect import existing_hub, hub_with
from crawlerhub.cli.datasets import changes_of, dataset_of
from crawlerhub.client import steps
from crawlerhub.client.child import call_in_child
from crawlerhub.client.waiting import wait_for_workers
from crawlerhub.config import SQLITE
from crawlerhub.connect import review_rule_files
from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.protocol.calls import ManagedHub, all_items
from crawlerhub.protocol.messages import Params
from crawlerhub.protocol.messages.sizes import in_batches
from crawlerhub.rules import Link
from crawlerhub.rules.base.templates import as_text
from crawlerhub.text import status_json

T = TypeVar("T")
Json = dict[str, Any]
Overrides = Mapping[str, Any] | None


class Client:
    """A hub: the one that the commands would use in this folder, or the one that is named.

    `params` override a task's params, and name its dataset. Without them, `run` takes the defaults
    and the other methods take the dataset that was used last. Threads may share a client.
    """

    def __init__(
        self,
        *,
        url: str | None = None,
        token: str | None = None,
        rules: str | os.PathLike[str] | None = None,
        db: str | os.PathLike[str] | None = None,
    ) -> None:
        if url and db:
            raise UsageError("Give `url` for a remote hub or `db` for an embedded one, not both.")
        named = {"URL": url, "TOKEN": token, "RULES": rules and Path(rules).expanduser()}
        self._settings = {f"CRAWLERHUB_{name}": str(one) for name, one in named.items() if one}
        if db:
            database = str(db) if "://" in str(db) else f"{SQLITE}{db}"
            self._settings |= {"CRAWLERHUB_DB": database, "CRAWLERHUB_URL": ""}
        self._folder = Path.cwd()
        self._config = config = self._in_child(steps.find_config)
        # Its children keep to this hub, even if the environment or a file names another later.
        self._settings |= {
            "CRAWLERHUB_DB": config.db,
            "CRAWLERHUB_URL": config.url or "",
            "CRAWLERHUB_TOKEN": config.token or "",
        }

    def run(self, task: str, params: Overrides = None) -> Json:
        """Crawl a task, wait for the run's end, and give its status. A failed run raises nothing.

        A remote hub's workers fetch the run. If none takes it up, this machine does.
        """
        overrides = _as_texts(params) or {}
        if not self._config.url:
            return self._status_of(self._in_child(steps.crawl, task, overrides))
        with self._hub() as hub:
            run = hub.start(task, overrides)
            if not wait_for_workers(hub, run):
                try:
                    self._in_child(steps.fetch, run, task, overrides)
                except UsageError:  # A worker with the secret or plug-in may have come meanwhile.
                    if not wait_for_workers(hub, run):
                        raise
        return self._status_of(run)

    def start(self, task: str, params: Overrides = None) -> Json:
        """Start a run for workers to fetch, unless one is unfinished, and give its status."""
        if not self._config.url:  # An embedded hub calls the rule's start hook itself.
            return self._status_of(self._in_child(steps.start, task, _as_texts(params)))
        with self._hub() as hub:
            return self._status_of(hub.start(task, _as_texts(params)))

    def stop(self, task: str, params: Overrides = None) -> Json:
        """End a run early, keeping its items, and give its status."""
        with self._hub() as hub:
            return self._status_of(hub.control(task, "stop", _as_texts(params)).id)

    def status(self, task: str, params: Overrides = None) -> Json:
        """What `crawlerhub status TASK --json` prints."""
        with self._hub() as hub:
            review_rule_files(hub, self._config, task)
            return status_json(hub.status(task, _as_texts(params)))

    def tasks(self) -> list[Json]:
        """The status of every task that the hub knows."""
        try:
            with self._hub() as hub:
                review_rule_files(hub, self._config)
                return [status_json(status) for status in hub.tasks()]
        except NotFoundError:
            return []

    def items(
        self, task: str, params: Overrides = None, *, run: int | None = None
    ) -> Iterator[Json]:
        """The current items, or those after a run, with one batch in memory at a time."""
        return self._stream(all_items, task, params, run)

    def changes(
        self, task: str, params: Overrides = None, *, run: int | None = None
    ) -> Iterator[Json]:
        """`{"change", "item", "before"}` for each change of a run, or of the last with any."""
        return self._stream(changes_of, task, params, run)

    def add(
        self,
        task: str,
        urls: str | Iterable[str],
        params: Overrides = None,
        *,
        page: str = "",
        start: bool | None = None,
    ) -> Json:
        """Add URLs that seed every run. Gives the counts `new` and `known`, and the `rejected`."""
        links = (
            Link(str(url).strip(), page) for url in ([urls] if isinstance(urls, str) else urls)
        )
        result: Json = {"new": 0, "known": 0, "rejected": []}
        with hub_with(task, self._config) as hub:
            for batch in in_batches(links):
                added = hub.add(task, batch, _as_texts(params), start)
                result["new"] += added.new
                result["known"] += added.known
                result["rejected"] += [{"url": url, "reason": why} for url, why in added.rejected]
        return result

    def preview(
        self,
        task: str,
        source: str | os.PathLike[str],
        params: Overrides = None,
        *,
        page: str | None = None,
    ) -> Json:
        """What `crawlerhub try --json` prints for a URL or a saved page. Nothing is stored."""
        place = str(source) if "://" in str(source) else str(Path(source).expanduser().absolute())
        return self._in_child(steps.preview, task, place, _as_texts(params), page)

    def _hub(self) -> AbstractContextManager[ManagedHub]:
        return existing_hub(self._config)

    def _in_child(self, step: Callable[..., T], *arguments: Any) -> T:
        return call_in_child(self._folder, step, self._settings, *arguments)

    def _status_of(self, run: int) -> Json:
        with self._hub() as hub:
            found = hub.run(run)
            return status_json(hub.status(found.task, found.params))

    def _stream(
        self, read: Callable[..., Iterator[Json]], task: str, params: Overrides, run: int | None
    ) -> Iterator[Json]:
        """An unknown task or run is an error now, and not when the first row is asked for."""
        with self._hub() as hub:
            dataset = dataset_of(hub, task, _as_texts(params), run)

        def rows() -> Iterator[Json]:
            with self._hub() as hub:
                yield from read(hub, task, dataset, run)

        return rows()


def _as_texts(params: Overrides) -> Params | None:
    """The params as `-a` would give them."""
    return None if params is None else {name: _as_text(name, params[name]) for name in params}


def _as_text(name: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        parts = [_as_text(name, part) for part in value]
        if any("," in part for part in parts):
            raise UsageError(
                f"A list is sent parted by commas, so no value of `{name}` may hold one."
            )
        return ",".join(parts)
    if value is None or isinstance(value, Mapping | set | bytes):
        kinds = "text, a number, a bool, a date or a list"
        raise UsageError(f"The param `{name}` takes {kinds}, not {type(value).__name__}.")
    if isinstance(value, date):
        return value.isoformat()
    return as_text(value) if isinstance(value, bool) else str(value)
