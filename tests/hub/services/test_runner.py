"""A hub that is left running, or run from cron, as its users see it: real spider, real `serve`."""

import json
import signal
import sqlite3
import threading
from collections import Counter
from contextlib import closing

import psycopg

from tests.programs import free_port, wait_for
from tests.sites import Reply, page

FETCH = {"delay": 0, "concurrency": 8, "retries": 0}


def serve(project):
    port = free_port()
    process = project.start("crawlerhub", "serve", "--port", port)
    wait_for(lambda: "The hub is at" in process.err or not process.running, "the hub")
    assert process.running, process.err
    return process


def front_page(articles, aside=""):
    links = "".join(f'<li><a href="/news/{name}">{name}</a>' for name in articles)
    return f"<html><body><aside>{aside}</aside><ul>{links}</ul></body></html>"


def news_rule(site, **more):
    return {
        "start": f"{site.url}/",
        "fetch": FETCH,
        "pages": {
            "front": {"watch": "ul", "follow": {"css": "ul a", "to": "article"}},
            "article": {"revisit": "never", "fields": {"title": "h1"}},
        },
        **more,
    }


def shop_rule(site, **more):
    fields = {"sku": "h1", "price": {"css": "b", "as": "int"}}
    return {
        "start": f"{site.url}/",
        "fetch": FETCH,
        "pages": {
            "list": {"follow": {"css": "a", "to": "product"}},
            "product": {"key": "sku", "fields": fields},
        },
        **more,
    }


def open_shop(site, prices):
    """A shop that follows `prices`, and answers 304 to a request with the right ETag."""

    def tagged(hit, body, version):
        tag = f'"{version}"'
        fresh = hit.headers.get("If-None-Match") == tag
        return Reply("" if fresh else body, 304 if fresh else 200, {"ETag": tag})

    def product(hit):
        sku = hit.path.removeprefix("/p/")
        return tagged(hit, f"<h1>{sku}</h1><b>{prices[sku]}</b>", prices[sku])

    site["/"] = lambda hit: tagged(
        hit, page("Shop", *(f"/p/{s}" for s in [*prices])), hash((*prices,))
    )
    site["/p/*"] = product


def fetched(site):
    """Requests by path since the last call."""
    paths = Counter(hit.path for hit in site.hits())
    site.log.clear()
    return paths


def test_a_polled_news_site_gives_each_new_article_once_and_nothing_else_is_fetched(project, site):
    articles, release = ["a", "b"], threading.Event()
    site["/"] = lambda hit: front_page(articles, aside=f"visitor {hit.nth}")
    site["/news/slow"] = lambda hit: release.wait(60) and page("slow")
    site["/news/*"] = lambda hit: page(hit.path.removeprefix("/news/"))
    project.rule("news", news_rule(site, schedule="every 1s"))
    hub = serve(project)

    def wait_for_titles(*titles):
        wait_for(lambda: {item["title"] for item in project.items("news")} == {*titles}, hub.err)

    def wait_for_polls(count):
        polls = len(site.hits("/"))
        wait_for(lambda: len(site.hits("/")) >= polls + count, "polls")

    wait_for_titles("a", "b")
    wait_for_polls(3)
    with project.hub() as library:
        assert len([run for run in library.runs("news") if run.ended]) <= 2
    articles[:] = ["slow", "b"]
    wait_for(lambda: site.hits("/news/slow"))
    articles[:] = ["c", "slow", "b"]
    wait_for_titles("a", "b", "c")
    release.set()
    wait_for_titles("a", "b", "c", "slow")
    wait_for_polls(2)
    assert "next run" in project.cli("status", "news").out
    assert hub.stop().status == 0
    assert len(site.hits("/robots.txt")) == 1
    assert fetched(site) - Counter({"/": 1000}) == {
        f"/news/{n}": 1 for n in ("a", "b", "c", "slow")
    }


def test_a_second_run_reports_exactly_what_changed_and_nothing_while_the_site_is_down(
    project, site
):
    prices = {f"s{number}": number for number in range(1000)}
    open_shop(site, prices)
    project.rule("shop", shop_rule(site))
    project.crawl("shop")
    prices |= {f"s{number}": 5000 for number in range(10)} | {
        f"n{number}": 1 for number in range(5)
    }
    for number in range(995, 1000):
        del prices[f"s{number}"]
    assert "1,001 done (985 unchanged)" in project.crawl("shop").err
    printed = project.cli("changes", "shop").out
    changes = [json.loads(line) for line in printed.splitlines()]
    assert sorted(
        (
            one["change"],
            one["item"]["sku"],
            one["item"]["price"],
            (one["before"] or {}).get("price"),
        )
        for one in changes
    ) == [
        *(("added", f"n{number}", 1, None) for number in range(5)),
        *(("changed", f"s{number}", 5000, number) for number in range(10)),
        *(("removed", f"s{number}", number, number) for number in range(995, 1000)),
    ]
    site.routes.clear()
    site["/*"] = Reply(status=500)
    assert "1,000 (no changes)" in project.crawl("shop", status=1).err
    assert project.cli("changes", "shop").out == printed


def test_crawls_from_cron_skip_what_is_not_due_and_still_reach_the_pages_below(project, site):
    prices = {"a": 1, "b": 2}
    open_shop(site, prices)
    site["/top"] = page("Top", "/")
    rule = shop_rule(site, start={"url": f"{site.url}/top", "to": "top"})
    rule["pages"]["top"] = {"revisit": "7d", "follow": {"css": "a", "to": "list"}}
    project.rule("shop", rule)
    project.crawl("shop")
    assert fetched(site).keys() == {"/top", "/", "/p/a", "/p/b"}
    prices["b"] = 3
    result = project.crawl("shop", "-O", "items.jsonl")
    assert fetched(site).keys() == {"/", "/p/a", "/p/b"}
    assert "4 done (3 unchanged)" in result.err
    assert {item["sku"]: item["price"] for item in project.lines("items.jsonl")} == prices


def test_crawls_from_cron_watch_deliver_and_prune(project, site, sites):
    articles, hook = ["a"], sites()
    site["/"] = lambda hit: front_page(articles, aside=f"visitor {hit.nth}")
    site["/news/*"] = lambda hit: page(hit.path.removeprefix("/news/"))
    hook["/"] = [Reply(status=503), "ok"]
    project.settings("CRAWLERHUB_PLUGINS = ['printer']\nCRAWLERHUB_OUTPUTS = 'out'")
    project.write(
        "printer.py",
        """
        from crawlerhub import output

        @output("print")
        def show(changes, options):
            print(options["word"], *(change["item"]["title"] for change in changes))
        """,
    )
    outputs = [
        {"webhook": hook.url, "name": "hook"},
        {"sql": "sqlite:///news.db"},
        {"plugin": "print", "options": {"word": "${task}:"}},
    ]
    project.rule("news", news_rule(site, outputs=outputs, retention="1ms"))
    first = project.crawl("news")
    assert first.out == "news: a\n"
    assert "hook: 0 delivered, 1 waiting; it will be tried again: it answered HTTP 503" in first.err
    assert fetched(site).keys() == {"/", "/news/a"}
    assert "hook: 1 delivered\n" in project.cli("run", "news").err
    assert fetched(site) == {"/": 1}
    for name in "bcd":
        articles[:] = [name]
        assert project.crawl("news").out == f"news: {name}\n"
    with closing(sqlite3.connect(project.folder / "out/news.db")) as target:
        assert sorted(target.execute("SELECT title FROM news")) == [(name,) for name in "abcd"]
    assert "no longer kept" in project.cli("export", "news", "--run", "1", status=2).err


def test_every_item_reaches_every_target_though_they_stop_and_the_hub_is_killed(
    project, site, sites, postgres, mongo
):
    prices = {f"s{number}": number for number in range(40)}
    open_shop(site, prices)
    hook, posted, stuck, database = sites(), [], threading.Event(), postgres.new_database()

    def receive(hit):
        posted.extend(json.loads(hit.body)["changes"])
        if len(posted) > 60 and not stuck.is_set():
            stuck.set()
            return Reply(delay=120)  # taken, but the hub is killed before it hears so
        return "ok"

    hook["/"] = receive
    targets = {"sql": database, "mongodb": mongo.url, "webhook": hook.url, "jsonl": "log.jsonl"}
    outputs = [{kind: place, "name": kind, "batch": 10} for kind, place in targets.items()]
    project.rule("shop", shop_rule(site, schedule="every 1s", outputs=outputs))

    def wait_until(condition):
        def holds():
            with project.hub() as library:
                status = library.status("shop")
            states = {output.name: output for output in status.outputs}
            return status.items == len(prices) and condition(states)

        wait_for(holds, "the outputs", 120)

    def delivered(states):
        return not any(output.waiting for output in states.values())

    hub = serve(project)
    wait_until(delivered)
    for server in (postgres, mongo):
        server.stop()
    hook.close()
    try:
        prices |= {f"s{number}": number + 1 for number in range(30, 100)}
        del prices["s0"]
        wait_until(lambda states: all(states[k].error for k in ("sql", "mongodb", "webhook")))
        shown = json.loads(project.cli("status", "shop", "--json").out)["outputs"]
        assert [one["name"] for one in shown if one["waiting"]] == ["mongodb", "sql", "webhook"]
    finally:
        for server in (postgres, mongo):
            server.start()
    sites(port=hook.port)["/"] = receive
    assert stuck.wait(120)
    hub.stop(signal.SIGKILL)
    serve(project)
    wait_until(delivered)

    with psycopg.connect(database) as connection:
        assert sorted(connection.execute("SELECT sku, price FROM shop")) == sorted(prices.items())
    documents = mongo.documents("shop")
    assert sorted((one["sku"], one["price"]) for one in documents) == sorted(prices.items())
    for log in (posted, project.lines("outputs/log.jsonl")):
        last = {change["id"]: change for change in log}
        items = [change["item"] for change in last.values() if change["change"] != "removed"]
        assert {item["sku"]: item["price"] for item in items} == prices
    assert len(posted) > len({change["seq"] for change in posted})
