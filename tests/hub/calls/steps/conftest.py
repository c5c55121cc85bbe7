"""Hubs whose batches are tiny, and that are killed after each."""

from contextlib import suppress

import pytest

from crawlerhub.hub.local.finisher import Finisher
from crawlerhub.hub.state import batches


class Killed(BaseException):
    pass


class Stepper:
    """Keeps a hub from taking steps unasked. A call that would wait for them is killed instead."""

    def __init__(self, hub, clock, monkeypatch):
        self._hub, self._clock, self._patch = hub, clock, monkeypatch
        monkeypatch.setattr(hub.finisher, "look", lambda: None)

    def killed(self, call, *arguments):
        """Make a call, which must have steps left after its first transaction."""

        def die(run):
            raise Killed

        with self._patch.context() as patch, pytest.raises(Killed):
            patch.setattr(self._hub.finisher, "finish", die)
            call(*arguments)

    def batches(self, run):
        """Let one new process after another take the run further, and yield after each has died."""
        context = self._hub.context
        write, sql = context.pacer.write, "SELECT work FROM runs WHERE id = ?"

        def write_and_die(batch):
            # The batch that leads to a reading step gives True, and that step belongs to it.
            if write(batch) is not True:
                raise Killed
            return True

        while context.database.read(lambda tx: tx.value(sql, run)):
            yield
            self._clock.now += 6
            with self._patch.context() as patch, suppress(Killed):
                patch.setattr(context.pacer, "write", write_and_die)
                Finisher(context, lambda: None).finish(run)


@pytest.fixture(autouse=True)
def tiny_batches(monkeypatch):
    monkeypatch.setattr(batches, "ROWS", 3)


@pytest.fixture
def stepper(local_hub, clock, monkeypatch):
    return Stepper(local_hub, clock, monkeypatch)
