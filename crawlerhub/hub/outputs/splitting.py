"""Sends a batch in smaller and smaller parts, until each change is taken or found unstorable.

A target that refuses everything looks just like one that refuses a bad value. So a change counts as
unstorable only if the target refuses it, takes another one, and then refuses it again.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from crawlerhub.hub.outputs.batches import Step
from crawlerhub.hub.outputs.targets.base import TooLargeError, UnstorableError

# Web servers' limits begin at about this many bytes, so "too large" needs no proof past it.
_PLAINLY_LARGE = 100_000


class Outcome(NamedTuple):
    steps: list[Step]
    refusal: UnstorableError | None = None  # With this, there is one step, and it was not taken.


class Splitter:
    def __init__(self, send: Callable[[list[Step]], None]) -> None:
        self._send = send
        self._too_large = math.inf  # A batch of this many bytes has been refused.

    def outcomes(
        self, steps: list[Step], probes: Callable[[Step, list[Step]], Iterable[Step]]
    ) -> Iterator[Outcome]:
        """Send the steps in order. An error that concerns the whole target is raised.

        `probes` gives other changes to try, for a refused step and the steps behind it.
        """
        parts, done = [steps] if steps else [], 0
        while parts:
            part = parts.pop()
            size = sum(step.size for step in part)
            if len(part) == 1 or size < self._too_large:
                refusal = self._refusal(part)
                if refusal is None or len(part) == 1:
                    done += len(part)
                    if refusal:
                        refusal = self._judge(part[0], refusal, probes(part[0], steps[done:]))
                    yield Outcome(part, refusal)
                    continue
                if isinstance(refusal, TooLargeError):
                    self._too_large = size
            parts += part[len(part) // 2 :], part[: len(part) // 2]

    def _judge(
        self, step: Step, refusal: UnstorableError, probes: Iterable[Step]
    ) -> UnstorableError | None:
        """Why a refused change cannot be stored, or None if it has been taken after all."""
        if not (isinstance(refusal, TooLargeError) and step.size >= _PLAINLY_LARGE):
            if all(self._refusal([probe]) for probe in probes):
                raise refusal
            if not self._refusal([step]):
                return None
        if isinstance(refusal, TooLargeError) and step.record["before"]:
            return self._refusal([_trimmed(step)])
        return refusal

    def _refusal(self, steps: list[Step]) -> UnstorableError | None:
        try:
            self._send(steps)
        except UnstorableError as error:
            # A new error is made, because this one's traceback keeps copies of the batch alive.
            return type(error)(str(error))
        return None


def _trimmed(step: Step) -> Step:
    """A change without its old values, which would keep an item that has shrunk from arriving."""
    record = step.record.copy()
    record["before"], record["trimmed"] = None, True
    if record["change"] == "removed":
        record["item"] = {}
    return step._replace(record=record)
