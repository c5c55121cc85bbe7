from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from crawlerhub.client import waiting
from crawlerhub.errors import UnavailableError
from crawlerhub.protocol.client import HttpHub
from tests.hub.driver import bundle
from tests.programs import free_port, wait_for
from tests.web.servers import served

pytestmark = pytest.mark.slow


class Watched(HttpHub):
    answered = missed = 0

    def call(self, name, arguments):
        try:
            result = super().call(name, arguments)
        except UnavailableError:
            self.missed += 1
            raise
        self.answered += 1
        return result


def test_it_waits_through_a_pause_and_a_restart_but_not_for_good(project, monkeypatch):
    port = free_port()
    remote = Watched(f"http://127.0.0.1:{port}")
    with ThreadPoolExecutor() as threads, project.hub() as hub, closing(remote):
        hub.publish(bundle())
        run = hub.start("shop")
        hub.control("shop", "pause")
        with served(hub, port):
            waited = threads.submit(waiting.wait_for_workers, remote, run)
            wait_for(lambda: remote.answered > 3, "a second look at the paused run")
        wait_for(lambda: remote.missed, "a call to fail")
        hub.control("shop", "stop")
        with served(hub, port):
            assert waited.result()
            run, remote.answered = hub.start("shop"), 0
            hub.control("shop", "pause")
            monkeypatch.setattr(waiting, "OUTAGE", 0)
            waited = threads.submit(waiting.wait_for_workers, remote, run)
            wait_for(lambda: remote.answered, "a first look")
        with pytest.raises(UnavailableError):
            waited.result()
