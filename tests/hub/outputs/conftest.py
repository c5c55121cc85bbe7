"""A hub on SQLite whose outputs a test delivers by hand."""

from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.services.runner import after_crawl
from tests.hub.driver import Driver, bundle, done


class Sender(Driver):
    def __init__(self, hub, clock, folder):
        super().__init__(hub, clock)
        self.folder = folder

    def send(self, outputs, *items, params=None, **rule):
        """Crawl a page that holds these items, deliver, and give the first output's status."""
        self.clock.now += 1
        if params is not None:
            self.hub.publish(bundle(outputs=outputs, params={"city": "A"}))
            run = self.hub.start("shop", params)
        else:
            run = self.start(outputs=outputs, **rule)
        self.work(run, {"/": done("/all"), "/all": done(items=items)})
        after_crawl(self.hub, run, self.folder)
        return next(iter(self.hub.status("shop").outputs), None)


@pytest.fixture
def sender(tmp_path, clock):
    with closing(open_local_hub(Config(db=f"sqlite:///{tmp_path}/own/hub.db"))) as hub:
        hub.context.clock = clock
        yield Sender(hub, clock, tmp_path)
