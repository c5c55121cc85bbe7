"""From lease to report: pagination, traps, sitemaps, forms and later runs."""

import gzip

from tests.crawl.helpers import TITLED, rule, titles
from tests.sites import Reply, page

ROWS = {"each": "li", "fields": {"title": "b"}}


def rows(*names):
    return "<ul>" + "".join(f"<li><b>{name}</b></li>" for name in names) + "</ul>"


def test_lists_and_traps_end(project, site):
    def number(hit):
        return int(hit.query.get("page", 1))

    site["/repeats"] = lambda hit: rows(f"r{min(number(hit), 3)}")
    site["/ends"] = lambda hit: rows(f"e{number(hit)}") if number(hit) < 3 else Reply(status=404)
    site["/grow"] = lambda hit: f'<h1>trap</h1><a href="{hit.target}&v=1">more</a>'
    site["/story"] = lambda hit: (
        f"<h1>story</h1><p>part {number(hit)}</p>" if number(hit) < 4 else Reply(status=404)
    )
    pages = {
        "list": ROWS | {"next": {"param": "page"}},
        "trap": {"follow": "a"},
        "story": {
            "fields": {"title": "h1", "text": {"css": "p", "many": True}},
            "next": {"param": "page", "merge": ["text"]},
        },
    }
    start = [
        {"url": f"{site.url}/grow?v=1", "to": "trap"},
        {"url": f"{site.url}/story", "to": "story"},
    ]
    project.rule("ends", rule(f"{site.url}/repeats", f"{site.url}/ends", *start, pages=pages))
    result = project.crawl("ends")

    items = project.items("ends")
    assert titles(items) == ["e1", "e2", "r1", "r2", "r3", "story"]
    assert [item["text"] for item in items if "text" in item] == [["part 1", "part 2", "part 3"]]
    assert len(site.hits("/repeats")) == 4
    assert len(site.hits("/grow")) <= 5
    assert "trap" in result.err
    assert "failed" not in {url.state for url in project.urls("ends").values()}


def test_next_pages_keep_their_depth(project, site):
    site["/list/*"] = lambda hit: (
        f'<a class="p" href="/p/{hit.path[-1]}">p</a>'
        f'<a class="next" href="{min(int(hit.path[-1]) + 1, 5)}">after {hit.path}</a>'
    )
    site["/p/*"] = lambda hit: page(hit.path[-1], "/p/deep")
    pages = {"list": {"follow": {"css": "a.p", "to": "p"}, "next": "a.next"}, "p": TITLED}
    project.rule("deep", rule(f"{site.url}/list/1", pages=pages) | {"scope": {"max_depth": 1}})
    project.crawl("deep")
    assert titles(project.items("deep")) == list("12345")


def test_sitemaps_are_read_however_they_are_served(project, site):
    def sitemap(root, entry, *paths):
        entries = "".join(f"<{entry}><loc>{site.url}{path}</loc></{entry}>" for path in paths)
        return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'

    site["/p/*"] = lambda hit: page(hit.path[3:])
    site["/index.xml"] = Reply(
        sitemap("sitemapindex", "sitemap", "/a", "/b.gz", "/c"), type="text/xml"
    )
    site["/a"] = sitemap("urlset", "url", "/p/html")
    packed = gzip.compress(sitemap("urlset", "url", "/p/gzip").encode())
    site["/b.gz"] = Reply(packed, type="application/gzip")
    site["/c"] = Reply(f"{site.url}/p/plain\n", type="text/plain")
    project.rule("map", rule({"sitemap": f"{site.url}/index.xml"}))
    project.crawl("map")
    assert titles(project.items("map")) == ["gzip", "html", "plain"]


def test_a_postback_sends_the_hidden_fields_and_not_the_button(project, site):
    def grid(hit):
        number = int(hit.form.get("__EVENTARGUMENT", "Page$1")[5:])
        postback = f"__doPostBack('grid','Page${number + 1}')"
        pager = f'<a id="next" href="javascript:{postback}">more</a>'
        return f"""<form method="post" action="/grid.aspx">{rows(f"row{number}")}
            <input type="hidden" name="__VIEWSTATE" value="state{number}">
            <input type="hidden" name="__EVENTTARGET"><input type="hidden" name="__EVENTARGUMENT">
            <input type="submit" name="search" value="Search">
            {pager if number < 3 else ""}</form>"""

    site["/grid.aspx"] = grid
    project.rule("grid", rule(f"{site.url}/grid.aspx", pages={"grid": ROWS | {"next": "a#next"}}))
    project.crawl("grid")
    assert titles(project.items("grid")) == ["row1", "row2", "row3"]
    assert site.hits()[-1].form == {
        "__VIEWSTATE": "state2",
        "__EVENTTARGET": "grid",
        "__EVENTARGUMENT": "Page$3",
    }


def test_a_later_run_fetches_what_failed_and_spares_what_is_unchanged(project, site):
    def tagged(hit):
        if hit.headers["If-None-Match"] == '"v1"':
            return Reply(status=304)
        return Reply(page("index", "/late"), headers={"ETag": '"v1"'})

    site["/"] = tagged
    site["/late"] = [Reply(status=403), page("late")]
    site["/news"] = lambda hit: page("news", "/article") + f"<p>visitor {hit.nth}"
    site["/article"] = page("article")
    pages = {"page": TITLED, "news": TITLED | {"watch": "h1", "follow": {"css": "a", "to": "page"}}}
    project.rule("again", rule(site.url, {"url": f"{site.url}/news", "to": "news"}, pages=pages))
    project.crawl("again")
    project.crawl("again", "-o", "feed.jsonl")
    assert titles(project.items("again")) == ["article", "index", "late", "news"]
    assert titles(project.lines("feed.jsonl")) == ["late"]
    assert len(site.hits("/article")) == 1


def test_a_feed_gets_no_item_of_a_trap_that_the_hub_leaves_out(project, site):
    site["/*"] = '<h1>trap</h1><a href="more/">more</a>'
    project.rule("trap", rule(site.url))
    assert "trap: the last" in project.crawl("trap", "-o", "feed.jsonl", "-L", "DEBUG").err
    assert titles(project.lines("feed.jsonl")) == titles(project.items("trap")) == ["trap"] * 3


def test_a_crawl_afresh_passes_unchanged_pages_through_the_pipelines_again(project, site):
    site["/"] = lambda hit: Reply(
        page("same"), 304 if "If-None-Match" in hit.headers else 200, {"ETag": '"1"'}
    )
    project.rule("same", rule(site.url, pages={"page": TITLED | {"watch": "h1"}}))
    project.crawl("same")
    project.crawl("same", "-o", "feed.jsonl", "-s", "CRAWLERHUB_AFRESH=1")
    assert titles(project.lines("feed.jsonl")) == ["same"]


def test_a_same_page_is_extracted_only_if_its_items_may_differ_or_are_wanted(project, site):
    def typed(hit):
        return Reply("<h1>é</h1>", type=f"text/html; charset={['utf-8', 'cp1252'][hit.nth % 2]}")

    site["/*"] = "<h1>same</h1><b>many</b><i>3 March</i><a href='/file'>file</a>"
    site["/"] = page("index", "/below")
    site["/edited"] = [page("old"), page("new")]
    site["/typed"] = typed
    site["/moved"] = Reply(status=302, headers={"Location": "/target"})
    fields = {
        "noted": {"css": "b", "as": "number"},
        "dated": {"css": "i", "as": "datetime"},
        "headed": {"header": "Date"},
        "joined": {"request": f"{site.url}/part", "css": "h1"},
        "filed": {"css": "a", "attr": "href", "as": "url", "download": True},
    }
    plain = {"fields": {"title": "h1"}}
    pages = {"index": TITLED | {"follow": {"css": "a", "to": "page"}}, "page": plain}
    pages |= {name: {"fields": {"title": "h1", "value": one}} for name, one in fields.items()}
    start = [{"url": f"{site.url}/{name}", "to": name} for name in fields]
    start += [{"url": f"{site.url}/{path}", "to": "page"} for path in ("edited", "typed", "moved")]
    project.rule("same", rule(site.url, *start, pages=pages))
    first, second = project.crawl("same"), project.crawl("same", "-O", "all.jsonl")

    assert "(3 unchanged)" in second.err  # These are the index, /below and /noted.
    assert "new" in titles(project.items("same"))
    assert len(project.lines("all.jsonl")) == 10
    assert [len(site.hits(path)) for path in ("/below", "/part", "/file")] == [2, 2, 2]
    notes = [[x for x in run.err.splitlines() if "'many' on" in x] for run in (first, second)]
    assert notes[0] == notes[1] != []

    assert "unchanged" not in project.crawl("same", "-s", "CRAWLERHUB_AFRESH=1").err
    project.crawl("same", "-o", "feed.jsonl")
    assert len(project.lines("feed.jsonl")) == 10


def test_a_pages_own_date_wins_over_one_in_the_rules_headers(project, site):
    fixed, own = "Sat, 01 Jan 2000 00:00:00 GMT", "Mon, 01 Jan 2024 00:00:00 GMT"
    site["/"] = Reply(page("index"), headers={"Last-Modified": own})
    project.rule("dated", rule(site.url, headers={"If-Modified-Since": fixed}))
    project.crawl("dated")
    project.crawl("dated")
    assert [hit.headers["If-Modified-Since"] for hit in site.hits()] == [fixed, own]
