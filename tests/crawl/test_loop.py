"""The worker loses no page, however it is stopped, and shares work with others."""

import json
import resource
import signal
from collections import Counter

from tests.crawl.helpers import rule, shop, titles
from tests.programs import wait_for
from tests.sites import Reply, page

# A hub that is called like a remote one, and is down while the file `down` exists.
DISTANT_HUB = """
    import pathlib
    import crawlerhub.crawl.loop
    from crawlerhub.connect import open_hub
    from crawlerhub.errors import UnavailableError

    class Distant:
        inline = False

        def __init__(self, config):
            self.hub = open_hub(config)
            self.context = self.hub.context

        def __getattr__(self, name):
            def call(*args, **kwargs):
                if name != "close" and pathlib.Path("down").exists():
                    raise UnavailableError("the hub is down")
                return getattr(self.hub, name)(*args, **kwargs)
            return call

    crawlerhub.crawl.loop.open_hub = Distant
"""


def fetched(site, count):
    wait_for(lambda: len(site.log) >= count, f"{count} requests")


def leased(project, task):
    with project.hub() as hub:
        return hub.status(task).urls["leased"]


def test_a_crawl_killed_three_times_has_each_item_once(project, site):
    expected = shop(site, 999)
    site["/p/*"] = lambda hit: Reply(page(hit.path[3:]), delay=0.01)
    project.rule("shop", rule(site.url, concurrency=8))
    for count in (200, 450, 700):
        crawl = project.start_crawl("shop", "-O", "items.jsonl")
        fetched(site, count)
        assert crawl.stop(signal.SIGKILL).status == -signal.SIGKILL
    project.crawl("shop", "-O", "items.jsonl")
    assert titles(project.lines("items.jsonl")) == titles(project.items("shop")) == expected
    assert len(site.hits("/")) == 1


def test_a_stopped_crawl_hands_back_its_leases_and_resumes(project, site):
    expected = shop(site, 150)
    site["/p/*"] = lambda hit: Reply(page(hit.path[3:]), delay=0.05)
    site["/p/3"] = [Reply(page("3"), delay=600), page("3")]
    project.rule("shop", rule(site.url))

    crawl = project.start_crawl("shop", "-O", "items.jsonl")
    fetched(site, 20)
    result = crawl.stop()
    assert (result.status, leased(project, "shop")) == (0, 0)
    assert "ERROR" not in result.err
    assert len(project.lines("items.jsonl")) == len(site.hits()) - 1

    result = project.crawl("shop", "-s", "CLOSESPIDER_ITEMCOUNT=10", "-o", "feed.jsonl")
    assert "ERROR" not in result.err
    assert leased(project, "shop") == 0
    assert 10 <= len(project.lines("feed.jsonl")) < 30

    project.crawl("shop", "-O", "items.jsonl")
    assert titles(project.lines("items.jsonl")) == expected
    assert Counter(hit.path for hit in site.hits() if hit.nth > 1) == {"/p/3": 1}


def test_two_processes_on_one_task_share_the_work(project, site):
    expected = shop(site, 200)

    def slow_until_both_work(hit):
        both = len({seen.headers["User-Agent"] for seen in site.hits()}) == 2
        return Reply(page(hit.path[3:]), delay=0.01 if both else 0.5)

    site["/p/*"] = slow_until_both_work
    project.rule("shop", rule(site.url))
    crawls = {
        name: project.start_crawl("shop", "-s", f"USER_AGENT={name}", "-o", f"{name}.jsonl")
        for name in "ab"
    }
    assert [crawl.wait().status for crawl in crawls.values()] == [0, 0]
    first, second = (project.lines(f"{name}.jsonl") for name in crawls)
    assert first and second
    assert titles(first + second) == expected
    assert len(site.hits()) == 201


def test_a_full_disk_stops_the_crawl_with_a_message_and_it_resumes(project, site):
    expected = shop(site, 300)
    site["/p/*"] = lambda hit: page(hit.path[3:]) + f"<p>{hit.path * 2000}"
    project.rule(
        "shop", rule(site.url, pages={"p": {"fields": {"title": "h1", "text": "p"}, "follow": "a"}})
    )

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))

    result = project.crawl("shop", "-L", "WARNING", status=1, preexec_fn=small_disk)
    assert "disk" in result.err
    assert "Traceback" not in result.err
    project.crawl("shop")
    assert titles(project.items("shop")) == expected


def test_a_paused_run_is_waited_for(project, site):
    expected = shop(site, 40)
    project.rule("shop", rule(site.url, delay=0.05))
    crawl = project.start_crawl("shop")
    fetched(site, 5)
    with project.hub() as hub:
        hub.control("shop", "pause")
        wait_for(lambda: "paused" in crawl.err and not leased(project, "shop"), "the pause")
        assert crawl.running
        assert len(site.hits()) == len(project.items("shop")) < 41
        hub.control("shop", "resume")
    assert crawl.wait().status == 0
    assert titles(project.items("shop")) == expected


def test_a_passive_worker_serves_any_run_and_leaves_what_it_cannot_do(project, site):
    from crawlerhub.rules import RuleFolder

    expected = shop(site, 3)
    project.rule("shop", rule(site.url))
    project.rule("secret", rule(site.url, headers={"X-Key": "${secret.KEY}"}))
    project.rule("plugged", rule(site.url, pages={"page": {"extractor": "absent"}}))
    with project.hub() as hub:
        worker = project.start_crawl(None)
        runs = {}
        for task in ("secret", "plugged", "shop"):
            hub.publish(RuleFolder(project.folder / "rules").read(task))
            runs[task] = hub.start(task, {})
        wait_for(lambda: hub.run(runs["shop"]).state == "finished", "the run")
        wait_for(lambda: "absent" in worker.err and "SECRET_KEY" in worker.err, "the complaints")
        assert worker.stop(signal.SIGTERM).status == 0
        assert [hub.run(runs[task]).urls["pending"] for task in ("secret", "plugged")] == [1, 1]
    assert titles(project.items("shop")) == expected


def test_a_worker_waits_out_a_hub_that_is_down_and_delivers_what_it_holds(project, site):
    expected = shop(site, 60)

    def break_the_hub(hit):
        (project.folder / "down").touch()
        return page("9")

    site["/p/9"] = break_the_hub
    project.rule("shop", rule(site.url))
    project.settings(DISTANT_HUB)
    crawl = project.start_crawl("shop", "-O", "-")
    wait_for(lambda: "the hub is down" in crawl.err, "the outage")
    (project.folder / "down").unlink()
    result = crawl.wait()
    assert titles(map(json.loads, result.out.splitlines())) == expected
    assert len(site.hits()) == 61


def test_closing_the_spider_does_not_wait_for_a_page_that_hangs(project, site):
    site["/"] = Reply(delay=600)
    project.rule("stuck", rule(site.url, timeout=600))
    assert "closespider_timeout" in project.crawl("stuck", "-s", "CLOSESPIDER_TIMEOUT=1").err
    assert leased(project, "stuck") == 0


def test_ctrl_c_lets_a_download_of_the_users_own_end(project, site):
    site["/"], site["/slow"] = page("index"), Reply(delay=4)
    project.rule("shop", rule(site.url))
    project.settings("""
        import scrapy

        class Asking:
            @classmethod
            def from_crawler(cls, crawler):
                cls.crawler = crawler
                return cls()

            async def process_spider_output(self, response, result):
                await self.crawler.engine.download_async(scrapy.Request(response.url + "slow"))
                async for item in result:
                    yield item

        SPIDER_MIDDLEWARES = {Asking: 543}
    """)
    crawl = project.start_crawl("shop")
    wait_for(lambda: site.hits("/slow"), "the user's request")
    assert (crawl.stop().status, leased(project, "shop")) == (0, 0)


def test_a_start_hooks_sitemap_is_read_in_part_and_revisited_by_lastmod(project, site):
    def stores(hit):
        dates = {"a": "2027-01-01", "b": f"2027-01-0{hit.nth}"}
        urls = (f"<url><loc>/p/{n}</loc><lastmod>{day}</lastmod></url>" for n, day in dates.items())
        return f"<urlset>{''.join(urls)}</urlset>"

    site["/map"] = "<sitemapindex><loc>/stores</loc><loc>/blog</loc></sitemapindex>"
    site["/stores"], site["/p/*"] = stores, page("store")
    project.settings("""
        from crawlerhub import hook

        CRAWLERHUB_PLUGINS = ["mine"]

        @hook("maps")
        def maps(params):
            yield {"sitemap": params["site"] + "/map", "only": "stores"}
    """)
    pages = {"store": {"fields": {"title": "h1"}, "revisit": "lastmod"}}
    hooked = {"params": {"site": site.url}, "hooks": {"start": "maps"}}
    project.rule("stores", rule(pages=pages) | hooked)
    project.cli("start", "stores")  # It has no other need of a plug-in.
    project.crawl("stores")
    project.cli("run", "stores")
    assert [len(site.hits(path)) for path in ("/p/a", "/p/b", "/blog")] == [1, 2, 0]
    assert len(project.items("stores")) == 2


def test_a_crawl_whose_task_is_deleted_ends_and_says_so(project, site):
    site["/"] = Reply(delay=600)
    project.rule("shop", rule(site.url))
    crawl = project.start("crawlerhub", "run", "shop", "-O", "items.jsonl")
    wait_for(lambda: site.hits("/"), "the request")
    with project.hub() as hub:
        hub.delete("shop")
    result = crawl.wait()
    assert (result.status, result.err) == (2, "Run 1 has been deleted, so its crawl ends.\n")
    assert not (project.folder / "items.jsonl").exists()


def declined(hub, task):
    """Why the hub's one URL of the task waits."""
    reason = hub.urls(task)[0].reason or ""
    return reason.partition("a worker cannot run it: ")[2]


def test_the_worker_of_one_run_tells_the_hub_what_it_lacks(project, site):
    project.rule("secret", rule(site.url, headers={"X-Key": "${secret.KEY}"}))
    project.crawl("secret", status=2)
    with project.hub() as hub:
        assert "CRAWLERHUB_SECRET_KEY" in declined(hub, "secret")
        assert "CRAWLERHUB_SECRET_KEY" in hub.logs("secret")[0].message


def test_a_general_worker_tells_what_it_lacks_and_one_that_has_it_takes_over(project, site):
    from crawlerhub.rules import RuleFolder

    site["/"] = page("index")
    lacking = {
        "SECRET_KEY": rule(site.url, session="sticky", headers={"X-Key": "${secret.KEY}"}),
        "absent": rule(site.url, pages={"page": {"extractor": "absent"}}),
        "pdf": rule(site.url, type="pdf", pages={"page": {"fields": {"text": {"json": "text"}}}}),
        "Chromium": rule(site.url, render=True),
    }
    project.write("no_extra.py", "import sys\nsys.modules['pypdfium2'] = None")
    bare = {"CRAWLERHUB_PLUGINS": "no_extra", "CRAWLERHUB_CHROMIUM": "/nowhere/chromium"}
    with project.hub() as hub:
        for task, text in lacking.items():
            project.rule(task, text)
            hub.publish(RuleFolder(project.folder / "rules").read(task))
            hub.start(task)
        worker = project.start_crawl(None, env=bare)
        for task in lacking:
            wait_for(lambda task=task: task in declined(hub, task), f"the word on {task}")
            assert task in hub.logs(task)[0].message
        project.crawl("SECRET_KEY", env={"CRAWLERHUB_SECRET_KEY": "k3y"})
        assert worker.running
        assert hub.status("SECRET_KEY").items == 1
