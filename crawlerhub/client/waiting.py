"""Waits for the workers of a remote hub to finish a run."""

import time

from crawlerhub.errors import UnavailableError
from crawlerhub.protocol.calls import ManagedHub
from crawlerhub.protocol.messages import Run

# All in seconds.
PATIENCE = 10.0  # Workers that leave a run alone this long are bound to others, or cannot run it.
OUTAGE = 60.0  # The hub may be away this long, as for a restart.
_LONGEST_PAUSE = 1.0


def wait_for_workers(hub: ManagedHub, run: int) -> bool:
    """True when the run has ended. False as soon as it is plain that no worker will fetch it."""
    began = answered = busy = time.monotonic()
    settled_before = _settled(hub.run(run))
    while True:
        try:
            found, workers = hub.run(run), hub.workers()
        except UnavailableError:
            if time.monotonic() - answered > OUTAGE:
                raise
            busy = time.monotonic()
        else:
            answered = time.monotonic()
            if found.ended is not None:
                return True
            if found.state == "paused" or found.urls.get("leased"):
                busy = answered
            elif not workers or (_settled(found) == settled_before and answered - busy > PATIENCE):
                return False
        time.sleep(min(0.05 + (time.monotonic() - began) / 10, _LONGEST_PAUSE))


def _settled(run: Run) -> int:
    return sum(count for state, count in run.urls.items() if state not in ("pending", "leased"))
