"""Delivers to each output that is behind from a thread of its own, so that none delays another.

A thread claims its cursor, as several processes may share the database. It moves the cursor only
after the target has taken a batch, and holds no transaction while it waits for the target.
"""

import logging
import os
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from crawlerhub.errors import CrawlerhubError, NotFoundError, RuleError
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import OutputRow
from crawlerhub.hub.outputs import batches, cursors, notices
from crawlerhub.hub.outputs.targets.base import Target
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.url_library.workers import is_dead
from crawlerhub.protocol.messages import this_machine

logger = logging.getLogger(__name__)

LONGEST_BACK_OFF = 30


class Deliveries:
    """Starts and stops the delivery threads. Only one thread may call it."""

    def __init__(self, context: HubContext, folder: Path) -> None:
        self._context, self._folder = context, folder
        self._threads: dict[tuple[int, str], _DeliveryThread] = {}

    def dispatch(self) -> None:
        """Start a thread for every output that is behind, unless it is claimed or backing off."""
        database, now = self._context.database, self._context.clock()
        for dataset in database.read(cursors.outdated):
            # A dataset is passed over if its params do not fit the newest rules, or it has gone.
            with suppress(RuleError, NotFoundError):
                database.write(partial(cursors.adopt, self._context, dataset=dataset))
        self._keep_claims()
        for cursor in database.read(cursors.behind):
            if cursor["due"] <= now or self._abandoned(cursor):
                self._send(cursor)

    def deliver(self, dataset: int) -> None:
        """Give each of a dataset's outputs one try, and wait for them all."""
        database, now = self._context.database, self._context.clock()
        database.write(partial(cursors.adopt, self._context, dataset=dataset))
        for cursor in database.read(partial(cursors.behind, dataset=dataset)):
            if cursor["token"] is None or cursor["due"] <= now or self._abandoned(cursor):
                self._send(cursor)
        while self._threads:
            next(iter(self._threads.values())).join(self._context.lease_seconds / 6)
            self._keep_claims()

    def stop(self, seconds: float) -> None:
        """Wait at most `seconds` for the batches in flight.

        One that takes longer is sent again later.
        """
        deadline = time.monotonic() + seconds
        for thread in self._threads.values():
            thread.stopping = True
        for thread in self._threads.values():
            thread.join(max(deadline - time.monotonic(), 0))

    def _abandoned(self, cursor: OutputRow) -> bool:
        held_here = cursor["token"] is not None and cursor["machine"] == this_machine()
        return held_here and cursor["pid"] is not None and is_dead(cursor["pid"])

    def _send(self, cursor: OutputRow) -> None:
        if (name := (cursor["dataset"], cursor["id"])) in self._threads:
            return
        context = self._context
        claim = partial(
            cursors.update,
            cursor=cursor,
            token=os.urandom(8).hex(),
            machine=this_machine(),
            pid=os.getpid(),
            due=context.clock() + context.lease_seconds,
        )
        if claimed := context.database.write(claim):
            self._threads[name] = _DeliveryThread(context, self._folder, claimed)
            self._threads[name].start()

    def _keep_claims(self) -> None:
        self._threads = {
            name: thread for name, thread in self._threads.items() if thread.is_alive()
        }
        for thread in self._threads.values():
            thread.renew()


class _DeliveryThread(threading.Thread):
    def __init__(self, context: HubContext, folder: Path, cursor: OutputRow) -> None:
        super().__init__(name="delivery", daemon=True)
        self.stopping = False
        self._context, self._folder, self._cursor = context, folder, cursor
        self._renewed = context.clock()

    def run(self) -> None:
        try:
            while self._deliver_batch():
                pass
        except NotFoundError:
            pass  # The dataset has been deleted.
        except CrawlerhubError as error:
            logger.warning("Delivery to %s is interrupted: %s", self._cursor["label"], error)

    def renew(self) -> None:
        now, seconds = self._context.clock(), self._context.lease_seconds
        if now - self._renewed > seconds / 3:
            self._renewed = now
            self._context.database.write(
                partial(cursors.update, cursor=self._cursor, due=now + seconds)
            )

    def _deliver_batch(self) -> bool:
        """Deliver one batch, and say whether to go on."""
        job = None if self.stopping else self._context.database.read(self._read_batch)
        if job is None:
            self._update(token=None, due=0)
            return False
        target, (content, position) = job
        if content:
            try:
                target.send(content)
            except Exception as error:
                self._back_off(target, target.explain(error))
                return False
            if self._cursor["error"]:
                logger.info("%s: %s works again", target.dataset, self._cursor["label"])
            delivered = self._cursor["delivered"] + len(content)
            position |= {"delivered": delivered, "sent": self._context.clock()}
        return self._update(**position, failures=0, error=None)

    def _read_batch(self, tx: Tx) -> tuple[Target, batches.Batch] | None:
        dataset = datasets.read(tx, self._cursor["dataset"])
        rule = cursors.rule_of(self._context, tx, dataset)
        outputs = {output.identity(rule.values): output for output in rule.spec.outputs}
        if (output := outputs.get(self._cursor["id"])) is None:
            return None
        if output.notify is None:
            batch = batches.next_batch(tx, dataset, self._cursor, output, rule.task)
        else:
            batch = notices.next_batch(tx, dataset, self._cursor, output)
        items = partial(batches.current_items, self._context.database, dataset["id"], output)
        return batch and (Target(output, rule, self._folder, items), batch)

    def _back_off(self, target: Target, error: str) -> None:
        cursor = self._cursor
        if error != cursor["error"]:
            logger.warning("%s: %s will be tried again: %s", target.dataset, cursor["label"], error)
        due = self._context.clock() + min(2 ** min(cursor["failures"], 10), LONGEST_BACK_OFF)
        self._update(token=None, due=due, failures=cursor["failures"] + 1, error=error)

    def _update(self, **values: Any) -> bool:
        """Change the cursor. Gives False if another process has claimed it meanwhile."""
        moved = self._context.database.write(partial(cursors.update, cursor=self._cursor, **values))
        if moved and moved["token"]:
            self._cursor = moved
        return moved is not None
