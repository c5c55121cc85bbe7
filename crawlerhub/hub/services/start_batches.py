"""Stores each batch of start URLs from Redis once, however many hubs have read it."""

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import urls
from crawlerhub.hub.db.columns import dump, line, parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.state import datasets, versions
from crawlerhub.protocol.messages import Params
from crawlerhub.rules import Link

Refusals = list[str | None]  # For each link of a batch, this says why it was not added.


class NextBatch:
    """A hub's attempt to store a task's next batch. Make it before reading the batch from Redis.

    It remembers which batch was stored last, and stores nothing once another has been. So a hub
    that was frozen for any length of time adds no batch again, and no other hub waits for it.
    """

    def __init__(self, hub: LocalHub, task: str, params: Params | None, start: bool) -> None:
        def read(tx: Tx) -> str:
            versions.current(tx, task)  # This raises NotFoundError for an unknown task.
            return tx.value("SELECT batch FROM start_batches WHERE task = ?", task) or ""

        self._hub, self._task, self._params, self._start = hub, task, params, start
        self._last = hub.context.database.read(read)

    def store(self, batch: str, links: list[Link]) -> Refusals | None:
        """Gives the refusals, whichever hub has stored the batch, or None if it is not the last."""
        try:
            return self._hub.write(lambda tx: self._store(tx, batch, links, None))
        except UsageError as error:
            cause = line(str(error))
            return self._hub.write(lambda tx: self._store(tx, batch, links, cause))

    def _store(self, tx: Tx, batch: str, links: list[Link], cause: str | None) -> Refusals | None:
        """With a `cause`, every link is refused."""
        is_ours = batch != self._last and tx.run(
            "INSERT INTO start_batches SELECT id, ?, '' FROM tasks WHERE id = ? ON CONFLICT (task)"
            " DO UPDATE SET batch = excluded.batch WHERE start_batches.batch = ?",
            *(batch, self._task, self._last),
        )
        if is_ours:
            refusals = [cause] * len(links) if cause or not links else self._add(tx, links)
            sql = "UPDATE start_batches SET refusals = ? WHERE task = ?"
            tx.run(sql, dump(refusals), self._task)
        sql = "SELECT refusals FROM start_batches WHERE task = ? AND batch = ?"
        stored: Refusals | None = parse(tx.value(sql, self._task, batch))
        return stored

    def _add(self, tx: Tx, links: list[Link]) -> Refusals:
        context = self._hub.context
        dataset = datasets.use(tx, self._task, self._params, context.clock())
        added = urls.add(context, tx, dataset, links, self._start)
        reasons = {url: line(reason) for url, reason in added.rejected}
        return [reasons.get(link.url) for link in links]
