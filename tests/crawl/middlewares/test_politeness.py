"""Delay, concurrency and Retry-After, measured at the server."""

import time
from email.utils import formatdate

import pytest
from scrapy.http import Response

from crawlerhub.crawl.state.failures import retry_after
from crawlerhub.rules import RuleFolder
from tests.crawl.helpers import gaps, rule, shop, titles
from tests.programs import wait_for
from tests.sites import Reply, page, redirect

DELAY = 0.3


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.usefixtures("handler")
def test_workers_together_keep_each_hosts_limits(project, sites, count):
    paced, narrow, busy = sites(), sites(), sites()
    expected = {"paced": shop(paced, 6), "narrow": shop(narrow, 60), "busy": shop(busy, 12)}
    # The host must not pass to the next worker between the two requests for a page.
    paced["/p/*"] = lambda hit: redirect(hit.path.replace("/p/", "/q/"))
    paced["/q/*"] = lambda hit: page(hit.path[3:])
    narrow["/p/*"] = lambda hit: Reply(page(hit.path[3:]), delay=0.15)
    busy["/p/2"] = [Reply(status=429, headers={"Retry-After": "3"}), page("2")]
    project.rule("paced", rule(paced.url, delay=DELAY))
    project.rule("narrow", rule(narrow.url, concurrency=3))
    project.rule("busy", rule(busy.url, concurrency=1))
    with project.hub() as hub:
        for number in range(count):
            project.start_crawl(None, "-s", f"USER_AGENT=worker{number}")
        wait_for(lambda: len(hub.workers()) == count, "the workers")
        for task in expected:
            hub.publish(RuleFolder(project.folder / "rules").read(task))
        runs = [hub.start(task, {}) for task in expected]
        wait_for(lambda: all(hub.run(run).state == "finished" for run in runs), "the runs")

    assert {task: titles(project.items(task)) for task in expected} == expected
    # On a busy machine the site may note a request late, which shortens the gap to the next.
    assert min(gaps(paced.log)) > DELAY / 2
    assert paced.log[-1].time - paced.log[0].time > DELAY * (len(paced.log) - 1.5)
    assert max(hit.concurrent for hit in narrow.log) == 3
    assert gaps(busy.log)[busy.log.index(busy.hits("/p/2")[0])] >= 3
    assert len(narrow.hits()) == 61
    assert len({hit.headers["User-Agent"] for hit in narrow.log}) >= min(count, 2)


@pytest.mark.usefixtures("handler")
def test_a_request_that_is_held_up_does_not_shorten_the_gap_to_the_next(project, site):
    shop(site, 3)
    project.settings(f"""
        import asyncio

        class Late:
            async def process_request(self, request):
                await asyncio.sleep({DELAY} * request.url.endswith("/p/1"))

        DOWNLOADER_MIDDLEWARES = {{"mine.Late": 999}}
    """)
    project.rule("paced", rule(site.url, delay=DELAY))
    project.crawl("paced")
    assert len(site.hits()) == 4
    assert min(gaps(site.log)) > DELAY / 2


@pytest.mark.usefixtures("handler")
def test_a_page_that_hangs_does_not_keep_its_host_from_the_next_worker(project, site):
    site["/stuck"], site["/p/*"] = Reply(delay=600), page("quick")
    project.rule("stuck", rule(f"{site.url}/stuck", delay=DELAY, timeout=600))
    project.rule("quick", rule(f"{site.url}/p/1", delay=DELAY))
    project.start_crawl("stuck")
    wait_for(site.hits, "the request that hangs")
    project.crawl("quick")
    assert titles(project.items("quick")) == ["quick"]


@pytest.mark.usefixtures("handler")
def test_a_host_that_hangs_starves_no_other(project, sites):
    hanging, quick = sites(), sites()
    hanging["/*"] = Reply(delay=600)
    expected = shop(quick, 50)
    project.rule("both", rule(f"{hanging.url}/{{1..500}}", quick.url, timeout=600))
    project.start_crawl("both", "-s", "CONCURRENT_REQUESTS=8")
    wait_for(lambda: len(quick.hits()) == len(expected), "the quick host")
    assert len(hanging.hits()) <= 4


@pytest.mark.parametrize(
    ("status", "header", "seconds"),
    [
        (429, "3", 3),
        (503, "1.5", 1.5),
        (429, "9" * 400, 3600),
        (429, "-1", 0),
        (429, "soon", 0),
        (429, "²", 0),
        (429, "Wed, 21 Oct 2015 07:28:00 GMT", 0),
        (200, "3", 0),
    ],
)
def test_retry_after_is_read_within_bounds(status, header, seconds):
    response = Response("http://a.example", status, {"Retry-After": header.encode("latin-1")})
    assert retry_after(response) == seconds


def test_retry_after_may_be_a_date():
    headers = {"Retry-After": formatdate(time.time() + 600, usegmt=True)}
    assert 500 < retry_after(Response("http://a.example", 503, headers)) <= 600
