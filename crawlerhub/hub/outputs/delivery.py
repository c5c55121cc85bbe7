"""Finds the outputs that are behind, and gives each a turn on a thread of the pool."""

import logging
import time
from functools import partial
from pathlib import Path

from crawlerhub.errors import CrawlerhubError, NotFoundError, RuleError
from crawlerhub.hub.db.rows import OutputRow
from crawlerhub.hub.outputs import claims, cursors, restore_signs
from crawlerhub.hub.outputs.folders import Folder
from crawlerhub.hub.outputs.pool import Pool
from crawlerhub.hub.outputs.turn import Turn
from crawlerhub.hub.state.context import HubContext

logger = logging.getLogger(__name__)

# These are in seconds.
_SLOW = 2  # A target that takes longer than this over a batch is slow.
_TURN = 2  # After this long, an output makes way for those that wait for a thread.
_ADOPTING = 0.5  # One dispatch spends this long on new rules, so that claims are renewed in time.


class Deliveries:
    """Starts and stops the delivery threads. Only one thread may call it."""

    def __init__(self, context: HubContext, folder: Path) -> None:
        self._context, self._folder = context, Folder(context, folder)
        self._pool = Pool(self._work)
        self._claimed: dict[str | None, OutputRow] = {}
        self._unfit: set[tuple[int, int]] = set()  # These datasets do not fit these rule versions.
        self._renewed = 0.0
        self._is_serving = self._is_stopping = False

    def dispatch(self) -> None:
        """Queue every output that is behind, unless it is claimed or backing off."""
        self._is_serving = True
        self._keep_claims()
        self._folder.serve()
        restore_signs.notice(self._context)
        self._adopt()
        now = self._context.clock()
        behind = self._context.database.read(partial(cursors.unrested, now=now))
        self._offer([cursor for cursor in behind if claims.is_due(cursor, now)])

    def deliver(self, dataset: int) -> None:
        """Give each of a dataset's outputs one try, and wait for them all."""
        database, now = self._context.database, self._context.clock()
        restore_signs.notice(self._context)
        database.write(partial(cursors.adopt, self._context, dataset=dataset))
        behind = database.read(partial(cursors.behind, dataset=dataset))
        self._offer([one for one in behind if one["token"] is None or claims.is_due(one, now)])
        while not self.wait(claims.seconds(self._context) / 8):
            self._keep_claims()

    def wait(self, seconds: float) -> bool:
        """Whether all deliveries have ended within that time."""
        return self._pool.wait(seconds)

    def stop(self, seconds: float) -> None:
        """Wait at most `seconds` for the batches in flight.

        One that takes longer is sent again later.
        """
        self._is_stopping = True
        self._pool.offer([])
        self.wait(seconds)

    def _offer(self, due: list[OutputRow]) -> None:
        self._pool.offer(self._folder.deliverable(due))

    def _adopt(self) -> None:
        database, deadline = self._context.database, time.monotonic() + _ADOPTING
        outdated = database.read(cursors.outdated)
        self._unfit.intersection_update(outdated)
        for dataset, version in outdated:
            if (dataset, version) not in self._unfit and time.monotonic() < deadline:
                try:
                    database.write(partial(cursors.adopt, self._context, dataset=dataset))
                except (RuleError, NotFoundError):
                    # Its params do not fit the newest rules, or it has gone.
                    self._unfit.add((dataset, version))

    def _keep_claims(self) -> None:
        now = self._context.clock()
        if abs(now - self._renewed) > claims.seconds(self._context) / 4:
            if held := self._claimed.copy().values():
                self._context.database.write(partial(claims.renew, self._context, held))
            self._renewed = now

    def _work(self, cursor: OutputRow) -> bool:
        """Give an output its turn, and say whether its target was slow."""
        claimed, is_slow = None, False
        try:
            if claimed := self._context.database.write(partial(claims.take, self._context, cursor)):
                self._claimed[claimed["token"]] = claimed
                is_slow = self._take_turn(Turn(self._context, self._folder, claimed))
        except (NotFoundError, claims.ClaimLostError):
            pass  # The dataset has been deleted, or another hub delivers now.
        except CrawlerhubError as error:
            logger.warning("Delivery to %s is interrupted: %s", cursor["label"], error)
        finally:
            if claimed:
                del self._claimed[claimed["token"]]
        return is_slow

    def _take_turn(self, turn: Turn) -> bool:
        began = last = time.monotonic()
        is_slow = False
        while not self._is_stopping and turn.deliver_batch():
            now = time.monotonic()
            is_slow, last = now - last > _SLOW, now
            if self._is_serving and self._pool.is_crowded and now - began > _TURN:
                break
        turn.end()
        return is_slow
