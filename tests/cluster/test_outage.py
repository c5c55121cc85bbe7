"""The fault that the storm leaves out: no hub is left at all."""

import threading

from crawlerhub.protocol.calls import all_items
from tests.cluster.servers import ended
from tests.crawl.helpers import rule, titles
from tests.programs import wait_for
from tests.sites import page


def test_a_worker_keeps_its_pages_until_its_only_hub_is_back(project, served, site):
    killed, paths = threading.Event(), [f"/p/{number}" for number in range(20)]
    site["/"] = page("/", *paths)
    site["/p/*"] = lambda hit: killed.wait(60) and page(hit.path)
    project.rule("shop", rule(site.url, concurrency=4))
    hub, worker = served.start(), served.worker()
    hub.start("shop", None)
    wait_for(lambda: len(site.hits()) == 5, "four pages to be in flight")

    served.kill()
    killed.set()
    wait_for(lambda: "Waiting for the hub" in worker.err)
    served.start()

    assert ended(hub, "shop").state == "finished"
    assert titles(all_items(hub, "shop")) == sorted(["/", *paths])
    assert sorted(hit.path for hit in site.hits()) == sorted(["/", *paths])
    assert "Traceback" not in served.process.err + worker.err
