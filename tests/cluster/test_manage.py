"""A rename and a delete under a worker that holds leases, down to what outputs receive."""

import json
import threading

import psycopg

from tests.cluster.servers import ended
from tests.crawl.helpers import rule, shop
from tests.programs import wait_for
from tests.sites import page


def test_on_postgres_a_remote_worker_carries_on_and_outputs_get_no_double_or_removal(
    project, served, sites, postgres, redis
):
    site, other, hook = sites(), sites(), sites()
    shop(site, 4)
    shop(other, 2)
    hook["/"] = ""
    target, gate = postgres.new_database(), threading.Semaphore(0)
    site["/p/0"] = lambda hit: gate.acquire(timeout=60) and page(f"0 in run {hit.nth}")
    keyed = {"page": {"key": "path", "fields": {"path": {"expr": "url"}, "title": "h1"}}}
    keyed["page"]["follow"] = "a"
    outputs = [{"sql": "${secret.TARGET}"}, {"webhook": hook.url}]
    project.rule("shop", rule(site.url, pages=keyed) | {"outputs": outputs})
    project.rule("other", rule(other.url))
    hub = served.start(
        CRAWLERHUB_DB=postgres.new_database(), CRAWLERHUB_SECRET_TARGET=target, REDIS_URL=redis.url
    )
    worker = served.worker()

    def received():
        return [change for hit in hook.hits() for change in json.loads(hit.body)["changes"]]

    def delivered(task):
        ended(hub, task)
        wait_for(lambda: not any(one.waiting for one in hub.status(task).outputs), "the outputs")

    def rows():
        with psycopg.connect(target) as connection:
            return dict(connection.execute("SELECT _id, title FROM shop"))

    hub.start("shop")
    wait_for(lambda: site.hits("/p/0") and len(received()) == 4, "all but the held page")
    redis.client.lpush("crawlerhub:shop:rejected", "old")
    hub.rename("shop", "store")
    gate.release(2)
    assert ended(hub, "store").urls["done"] == len(site.hits()) == 5
    hub.start("store")
    delivered("store")
    assert [change["change"] for change in received()] == ["added"] * 5 + ["changed"]
    assert rows().keys() == {change["id"] for change in received()}
    assert len(rows()) == 5 and "0 in run 2" in rows().values()
    assert redis.client.keys("*:rejected") == [b"crawlerhub:store:rejected"]

    hub.start("store")
    wait_for(lambda: len(site.hits("/p/0")) == 3, "the held page")
    hub.delete("store")
    gate.release()
    hub.start("other")
    assert ended(hub, "other").items == 3
    assert (len(received()), len(rows())) == (6, 5)
    assert [status.task for status in hub.tasks()] == ["other"]
    assert [path.name for path in (project.folder / "rules").iterdir()] == ["other.yaml"]
    assert redis.client.keys("crawlerhub:store:*ed") == []
    assert worker.stop().status == 0
    assert "ERROR" not in worker.err + served.process.err
