"""No task takes all of a worker's slots, memory or event loop, nor displaces what it knows."""

import gzip
import json
from collections import Counter
from itertools import repeat

import pytest

from crawlerhub.crawl.state.jobs import KEPT
from crawlerhub.rules import Bundle
from tests.crawl.helpers import rule, shop, titles
from tests.programs import wait_for
from tests.sites import Reply, page

# Its cleaner does not return while the file `blocked` exists.
PLUGIN = """
    import pathlib, time
    from crawlerhub import cleaner, hook

    @cleaner("shout")
    def shout(text):
        pathlib.Path("begun").touch()
        while pathlib.Path("blocked").exists():
            time.sleep(0.02)
        return text.upper()

    @hook("mark")
    def mark(item):
        return item | {"title": item["title"] + "!"}
"""


@pytest.fixture
def hub(project):
    with project.hub() as hub:
        yield hub


def start(hub, task, spec):
    hub.publish(Bundle(task, "rule.yaml", {"rule.yaml": json.dumps(spec)}))
    return hub.start(task)


def finish(hub, run):
    return wait_for(lambda: hub.run(run).ended and hub.run(run), f"the end of run {run}", 300)


def test_more_tasks_than_are_cached_each_compile_once_and_try_a_password_once(project, hub, site):
    site["/login"] = '<form method="post"><input name="user"><input name="password"></form>'
    tasks, runs = [f"club{number}" for number in range(KEPT + 144)], []
    for task in tasks:
        login = {"url": f"{site.url}/login", "form": {"user": task, "password": "x"}, "check": "b"}
        spec = rule(f"{site.url}/{{1..3}}", robots=False, concurrency=50)
        runs.append(start(hub, task, spec | {"login": login}))
    worker = project.start_crawl(None, "-s", "CONCURRENT_REQUESTS=32")
    assert {finish(hub, run).state for run in runs} == {"failed"}
    assert Counter(hit.form["user"] for hit in site.log if hit.method == "POST") == Counter(tasks)
    assert worker.err.count("Working on run") == len(tasks)


def test_a_task_alone_fills_the_worker_and_another_passes_its_silent_hosts(project, hub, sites):
    silent, healthy = [sites() for _ in range(6)], sites()
    for site in silent:
        site["/*"] = Reply(delay=600)
    expected = shop(healthy, 30)
    start(hub, "wide", rule(*(f"{site.url}/{{1..9}}" for site in silent), timeout=600))
    project.start_crawl(None, "-s", "CONCURRENT_REQUESTS=8")
    wait_for(lambda: sum(len(site.hits()) for site in silent) == 8, "a full worker")
    finish(hub, start(hub, "shop", rule(healthy.url)))
    assert titles(project.items("shop")) == expected
    assert sum(len(site.hits()) for site in silent) == 8


def test_another_task_runs_while_a_plugin_works_on_a_heavy_page(project, hub, sites):
    heavy, healthy = sites(), sites()
    heavy["/"] = page("large") + f"<!--{'x' * 5_000_000}-->"
    expected = shop(healthy, 10)
    project.write("mine.py", PLUGIN)
    blocked = project.write("blocked", "")
    pages = {"page": {"fields": {"title": {"css": "h1", "clean": ["shout"]}}}}
    run = start(hub, "heavy", rule(heavy.url, pages=pages) | {"hooks": {"item": "mark"}})
    project.start_crawl(None, env={"CRAWLERHUB_PLUGINS": "mine"})
    wait_for((project.folder / "begun").exists, "the plug-in")
    finish(hub, start(hub, "shop", rule(healthy.url)))
    assert (titles(project.items("shop")), hub.run(run).state) == (expected, "running")
    blocked.unlink()
    finish(hub, run)
    assert titles(project.items("heavy")) == ["LARGE!"]


def test_pages_that_fill_the_memory_get_the_answers_that_they_wait_for(project, site):
    site["/page/*"] = lambda hit: page(hit.path, f"/more{hit.path}") + f"<!--{'x' * 400_000}-->"
    site["/more/*"] = lambda hit: page(hit.path) + f"<!--{'x' * 200_000}-->"
    pages = {"page": {"fields": {"more": {"request": {"css": "a"}, "css": "h1"}}}}
    project.rule("shop", rule(f"{site.url}/page/{{1..40}}", pages=pages, concurrency=4))
    project.crawl("shop", "-s", "CRAWLERHUB_MEMORY_MB=4")
    assert len(project.items("shop")) == 40
    assert len(site.hits()) == 80


@pytest.mark.usefixtures("handler")
def test_pages_larger_than_the_workers_memory_all_arrive_among_endless_ones(project, site):
    def large(hit):
        body = (page(hit.path, f"/more{hit.path}") + f"<!--{'x' * 1_200_000}-->").encode()
        if hit.path.endswith("1"):
            return Reply(gzip.compress(body), headers={"Content-Encoding": "gzip"})
        return Reply(body)

    site["/large/*"] = site["/more/*"] = large
    site["/endless/*"] = lambda _: Reply(repeat(b"<p>more</p>" * 10_000))
    fields = {"title": "h1", "more": {"request": {"css": "a"}, "css": "h1"}}
    urls = [f"{site.url}/{kind}/{{1..4}}" for kind in ("endless", "large")]
    project.rule("shop", rule(*urls, pages={"page": {"fields": fields}}, concurrency=8, retries=0))
    project.crawl("shop", "-s", "CRAWLERHUB_MEMORY_MB=1", "-s", "DOWNLOAD_MAXSIZE=3000000")
    items = {item["title"]: item["more"] for item in project.items("shop")}
    assert items == {f"/large/{n}": f"/more/large/{n}" for n in range(1, 5)}
    failed = [url.reason for url in project.urls("shop").values() if url.state == "failed"]
    assert [reason.startswith("body too large") for reason in failed] == [True] * 4
