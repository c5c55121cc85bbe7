"""Delivers the batches of one claimed output.

The cursor moves only after the target has taken a change, or the change has been set aside. No
transaction is open while the target is waited for.
"""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import OutputRow
from crawlerhub.hub.outputs import (
    claims,
    cursors,
    notices,
    probes,
    restore_signs,
    restored,
    set_aside,
    unknown_items,
)
from crawlerhub.hub.outputs.batches import Batch, Source, Step
from crawlerhub.hub.outputs.folders import Folder
from crawlerhub.hub.outputs.splitting import Outcome, Splitter
from crawlerhub.hub.outputs.targets.base import DeliveryError, Target
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext

logger = logging.getLogger(__name__)


class Turn:
    # These follow the rules, and so are read again with each batch.
    _source: Source
    _target: Target

    def __init__(self, context: HubContext, folder: Folder, cursor: OutputRow) -> None:
        self._context, self._database = context, context.database
        self._folder, self._cursor = folder, cursor
        self._splitter = Splitter(self._send)
        self._unrecorded: list[Step] = []  # These have been sent since the cursor last moved.
        self._ending: dict[str, Any] = {"due": 0}

    def deliver_batch(self) -> bool:
        """Deliver one batch, and say whether to go on."""
        if (work := self._database.read(self._next_work)) is None:
            return False
        try:
            if (owned := self._folder.own(self._cursor, self._target.file_name)) is None:
                return False
            self._cursor = owned
            work()
        except NotFoundError:
            raise
        except Exception as error:
            # If the claim has been lost, `end` finds that too, and nothing of this is recorded.
            self._back_off(self._target.explain(error))
            return False
        return True

    def end(self) -> None:
        """Give up the claim. If it has been lost, undo what a late batch may have done."""
        cursor, now = self._cursor, self._context.clock()
        try:
            self._database.write(partial(claims.update, cursor=cursor, token=None, **self._ending))
        except claims.ClaimLostError:
            if self._unrecorded and self._target.is_keyed:
                late = self._unrecorded
                self._database.write(lambda tx: set_aside.add_overwritten(tx, cursor, late, now))
            raise
        if (error := self._ending.get("error")) and error != cursor["error"]:
            self._log(logging.WARNING, f"will be tried again: {error}")

    def _next_work(self, tx: Tx) -> Callable[[], None] | None:
        cursor = self._cursor
        dataset = datasets.read(tx, cursor["dataset"])
        rule = cursors.rule_of(self._context, tx, dataset)
        outputs = {output.identity(rule.values): output for output in rule.spec.outputs}
        if (output := outputs.get(cursor["id"])) is None:
            return None
        self._source = source = Source(dataset, output, rule.task, restored.shift(tx))
        self._target = Target(
            output,
            rule,
            self._folder.path,
            partial(source.current_items, self._database),
            partial(self._database.read, partial(claims.confirm, cursor)),
            partial(source.is_latest, self._database),
            f"{rule.task} {dataset['params']} {cursor['id']}",
        )
        if output.notify is not None:
            due = notices.next_batch(tx, dataset, cursor, output)
            return due and partial(self._notify, *due)
        if cursor["unchecked"]:
            return self._check
        if batch := source.next_batch(tx, cursor):
            return partial(self._deliver, batch, is_resent=False)
        batch = set_aside.next_batch(tx, source, cursor)
        return batch and partial(self._deliver, batch, is_resent=True)

    def _notify(self, content: list[notices.Notice], position: dict[str, Any]) -> None:
        if content:
            self._target.send(content)
        self._move(position, len(content))

    def _check(self) -> None:
        unknown_items.delete(self._database, self._source, self._target)
        self._move({"unchecked": 0}, 0, partial(unknown_items.note_checked, self._target))

    def _deliver(self, batch: Batch, is_resent: bool) -> None:
        if batch.steps:
            restore_signs.note_sending(self._context)
        for outcome in self._splitter.outcomes(batch.steps, self._probes):
            self._record(outcome, is_resent)
        if not batch.steps or batch.steps[-1].position != batch.position:
            self._move(batch.position, 0)

    def _send(self, steps: list[Step]) -> None:
        self._unrecorded += steps
        self._target.send([step.record for step in steps])

    def _probes(self, refused: Step, rest: list[Step]) -> Iterator[Step]:
        is_keyed = self._target.is_keyed
        return probes.around(self._database, self._source, self._cursor, refused, rest, is_keyed)

    def _record(self, outcome: Outcome, is_resent: bool) -> None:
        (steps, refusal), cursor, now = outcome, self._cursor, self._context.clock()
        last = steps[-1]
        if refusal is None:
            clear = partial(set_aside.clear, cursor=cursor, steps=steps, is_resent=is_resent)
            self._move(last.position, len(steps), clear)
            return
        reason = self._target.explain(refusal)
        if not self._database.read(partial(set_aside.has_room, cursor=cursor, step=last)):
            raise DeliveryError(f"no more than {set_aside.MOST:,} changes are set aside: {reason}")
        self._move(last.position, 0, lambda tx: set_aside.add(tx, cursor, last, reason, now))
        self._log(logging.WARNING, f"has set the item {last.record['key']!r:.100} aside: {reason}")

    def _move(
        self, position: dict[str, Any], taken: int, also: Callable[[Tx], None] | None = None
    ) -> None:
        cursor, values = self._cursor, position | {"failures": 0, "error": None}
        if taken:
            values |= {"delivered": cursor["delivered"] + taken, "sent": self._context.clock()}

        def write(tx: Tx) -> OutputRow:
            moved = claims.update(tx, cursor, **values)
            if also:
                also(tx)
            return moved

        self._cursor, self._unrecorded = self._database.write(write), []
        if cursor["error"]:
            self._log(logging.INFO, "works again")

    def _back_off(self, error: str) -> None:
        failures = self._cursor["failures"]
        due = self._context.clock() + min(2 ** min(failures, 10), claims.LONGEST_BACK_OFF)
        self._ending = {"due": due, "failures": failures + 1, "error": error}

    def _log(self, level: int, text: str) -> None:
        logger.log(level, "%s: %s %s", self._target.dataset, self._cursor["label"], text)
