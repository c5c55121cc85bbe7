"""Redirects and refreshes give each page's item once, and stay inside the scope."""

import pytest

from tests.crawl.helpers import rule, titles
from tests.sites import Reply, page, redirect


def refresh(title, target):
    return f'<meta http-equiv="Refresh" content="0; url={target}"><h1>{title}</h1>'


@pytest.mark.usefixtures("handler")
def test_every_way_to_a_page_gives_its_item_once(project, site, sites):
    other = sites()
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", type="text/plain")
    site["/gate"] = lambda hit: page("gate") if hit.cookies else redirect("/gate", cookie="in=1")
    site["/p/1"] = page("one")
    site["/flaky"] = [Reply(status=503), redirect("/p/1")]
    site["/early"] = redirect("/p/2", 301)
    site["/p/2"] = page("two")
    site["/self"] = refresh("self", "/self")
    site["/moved"] = refresh("moving", "/new/")
    site["/wait"] = Reply(page("please wait"), headers={"Refresh": "0; url=/p/1"})
    site["/plain"] = Reply("wait", headers={"refresh": "1;URL='/p/2'"}, type="text/plain")
    site["/late"] = Reply(page("late"), headers={"Refresh": "600; url=/p/1"})
    site["/hops/*"] = lambda hit: redirect("/wait" if len(hit.path) > 10 else f"{hit.path}x")
    site["/gbk"] = Reply(refresh("gbk", "/new/q?w=中").encode("gbk"), type="text/html;charset=gbk")
    site["/new/q?w=%D6%D0"] = page("query")
    site["/new/"] = page("new", "below")
    site["/new/below"] = page("below")
    site["/raw"] = redirect("/café".encode().decode("latin-1"))
    site["/caf%C3%A9"] = page("café")
    site["/away"] = redirect(other.url)
    site["/sly"] = redirect("/private")
    site["/file"] = redirect("file:///nothing")
    site["/loop"] = redirect("/loop")
    links = [path for path in site.routes if not path.startswith(("/new", "/robots", "/caf"))]
    site["/"] = page("index", "/", *links)
    project.rule("ways", rule(site.url))
    project.crawl("ways", "-o", "feed.jsonl")

    expected = ["below", "café", "gate", "index", "late", "new", "one", "query", "self", "two"]
    assert titles(project.items("ways")) == titles(project.lines("feed.jsonl")) == expected
    assert {item["_url"] for item in project.items("ways")} >= {f"{site.url}/p/{n}" for n in "12"}
    urls = project.urls("ways")
    for path, state, reason in [
        ("/away", "skipped", "out of scope"),
        ("/sly", "skipped", "robots.txt"),
        ("/file", "skipped", "not an http(s) URL"),
        ("/loop", "failed", "too many redirects"),
    ]:
        assert urls[path].state == state
        assert reason in urls[path].reason
    assert not other.log
    assert not site.hits("/private")


@pytest.mark.usefixtures("handler")
def test_posts_that_end_at_one_address_are_each_a_page(project, site):
    site["/search/*"] = redirect("/result", 303)
    site["/result"] = lambda hit: page(str(hit.nth))
    project.rule("posts", rule({"url": site.url + "/search/{1..2}", "form": {"q": "tea"}}))
    project.crawl("posts")
    assert titles(project.items("posts")) == ["1", "2"]


@pytest.mark.parametrize("follower", ["{}", "{RedirectMiddleware: 600}"], ids=["ours", "users"])
def test_no_way_of_redirecting_takes_a_secret_to_another_host(project, site, sites, follower):
    other = sites()
    other["/*"] = page("other")
    site["/moved"] = redirect(f"{other.url}/landed")
    site["/refresh"] = refresh("refresh", f"{other.url}/leak?key=open-sesame")
    start = f"{site.url}/moved", site.url + "/refresh?key=${secret.KEY}"
    far = rule(*start, headers={"X-Key": "${secret.KEY}"}) | {"scope": {"hosts": ["127.0.0.1"]}}
    project.rule("far", far)
    project.settings(f"""
        from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
        DOWNLOADER_MIDDLEWARES = {follower}
    """)
    project.crawl("far", env={"CRAWLERHUB_SECRET_KEY": "open-sesame"})
    assert [(hit.path, hit.headers["X-Key"]) for hit in other.hits()] == [("/landed", None)]
    assert [item["_url"] for item in project.items("far")] == [f"{other.url}/landed"]


def test_a_page_behind_a_redirect_is_asked_for_conditionally(project, site):
    def tagged(hit):
        if hit.headers["If-None-Match"] == '"1"':
            return Reply(status=304)
        return Reply(page(hit.path, "/child"), headers={"ETag": '"1"'})

    site["/*"] = tagged
    site["/old"] = redirect("/new", 301)
    site["/same"] = lambda hit: tagged(hit) if hit.query else redirect("/same?utm_source=a")
    site["/latest"] = [redirect("/may"), redirect("/june")]
    project.rule("tags", rule(*(site.url + path for path in ("/old", "/same", "/latest"))))
    project.crawl("tags")
    for asked in (
        ["/child", "/new", "/same?utm_source=a"],
        ["/child", "/june", "/new", "/same?utm_source=a"],
    ):
        site.log.clear()
        summary = project.crawl("tags").err
        assert sorted(hit.target for hit in site.hits() if hit.headers["If-None-Match"]) == asked
        assert f"({len(asked)} unchanged)" in summary
        assert len(site.hits()) == 7
    assert titles(project.items("tags"))[:4] == ["/child", "/june", "/new", "/same"]
