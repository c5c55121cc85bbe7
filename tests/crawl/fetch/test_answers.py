"""`request` and dates through the real spider, and the commands that replay stored pages."""

import json
import signal
import sqlite3
from base64 import b64decode
from contextlib import closing
from datetime import UTC, datetime, timedelta

from tests.crawl.helpers import rule
from tests.programs import wait_for
from tests.sites import Reply, redirect

RULE = """
    start: {url}/list
    fetch: {{delay: 0, retries: 1}}
    archive: all
    pages:
      list:
        each: li
        key: id
        fields:
          id: .
          views: {{request: '/api/${{id}}', json: {path}}}
          server: {{header: X-Server}}
"""


def views(project):
    return {item["id"]: item["views"] for item in project.items("t")}


def serve(site):
    site["/list"] = Reply("<li>1<li>2", headers={"ETag": '"same"', "X-Server": "a"})
    site["/api/1"] = lambda hit: json.dumps({"count": hit.nth, "total": 100})


def test_the_pages_304_does_not_vouch_for_its_answers(project, site):
    serve(site)
    project.rule("t", RULE.format(url=site.url, path="count"))
    project.crawl("t")
    project.crawl("t")
    assert views(project) == {"1": 2, "2": None}
    assert "If-None-Match" not in site.hits("/list")[1].headers


def test_diff_and_reextract_replay_the_answers(project, site):
    serve(site)
    project.rule("t", RULE.format(url=site.url, path="count"))
    project.crawl("t")
    site.log.clear()
    project.rule("t", RULE.format(url=site.url, path="total"))
    assert "1 -> 100" in project.cli("diff", "t").out
    project.cli("reextract", "t")
    assert views(project) == {"1": 100, "2": None}
    assert {item["server"] for item in project.items("t")} == {"a"}
    project.rule("t", RULE.format(url=site.url, path="total").replace("/api/", "/v2/"))
    assert "1 page was not stored" in project.cli("reextract", "t").out
    assert (views(project), site.log) == ({"1": 100, "2": None}, [])


def test_try_says_why_a_request_gave_nothing_and_its_fixture_needs_no_site(project, site):
    serve(site)
    project.rule("t", RULE.format(url=site.url, path="count"))
    shown = project.cli("try", "t", f"{site.url}/list", "--save").out
    assert f"<- {site.url}/api/2 gave nothing: HTTP 404" in shown
    site.log.clear()
    assert "0 failed" in project.cli("test", "t").out
    project.rule("t", RULE.format(url=site.url, path="total"))
    assert "views: expected 1, got 100" in project.cli("test", "t", status=1).out
    assert site.log == []


def test_a_request_is_under_the_policies_of_a_page(project, site, sites):
    other = sites()
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", type="text/plain")
    site["/list"] = f"<a href=/private></a><a href={other.url}/x></a><a href=/ok></a>"
    site["/broken"] = "<a href=/ok></a><a href=/down></a>"
    site["/ok"], site["/down"] = "<h1>ok</h1>", Reply("", 500)
    fields = {"title": {"request": {"xpath": "."}, "css": "h1"}}
    fetch = {"delay": 0, "retries": 1, "headers": {"X-Key": "k"}}
    start = [f"{site.url}/list", f"{site.url}/broken"]
    project.rule(
        "t", {"start": start, "fetch": fetch, "pages": {"p": {"each": "a", "fields": fields}}}
    )
    summary = project.crawl("t").err
    assert "title: request gave nothing, host is out of scope" in summary
    assert [item["title"] for item in project.items("t")] == [None, None, "ok"]
    assert (site.hits("/private"), other.log) == ([], [])
    assert [hit.headers["X-Key"] for hit in site.hits("/ok")] == ["k"]
    broken = project.urls("t")["/broken"]
    assert (broken.state, broken.reason) == (
        "failed",
        f"a request failed, HTTP 500: {site.url}/down",
    )
    assert len(site.hits("/down")) == 2


def test_an_answer_is_not_shared_between_accounts(project, site):
    site["/of/*"] = "<p>"
    site["/balance"] = lambda hit: (
        f"<b>{b64decode(hit.headers['Authorization'][6:]).decode()}"
        if "Authorization" in hit.headers
        else Reply(status=401, headers={"WWW-Authenticate": "Basic"})
    )
    start = [{"url": f"{site.url}/of/{who}", "carry": {"who": who}} for who in ("a", "b")]
    pages = {"p": {"fields": {"owner": {"request": "/balance", "css": "b"}}}}
    project.rule("t", rule(*start, pages=pages, auth={"user": "${who}"}))
    project.crawl("t")
    assert {item["who"]: item["owner"] for item in project.items("t")} == {"a": "a:", "b": "b:"}


def test_an_answer_is_judged_by_its_pages_blocked_but_a_fragment_not_by_the_login(project, site):
    signed_in = "<a class=logout></a>"
    site["/login"] = ["<form method=post><input name=u><input type=password></form>", signed_in]
    site["/page"], site["/part"] = signed_in, ["<p class=captcha>", "<p>real</p>"]
    blocked = {"when": {"css": ".captcha", "attr": "class"}, "pause": 0.1}
    pages = {
        "p": {"fields": {"x": {"request": "/part", "css": "p"}}, "fetch": {"blocked": blocked}}
    }
    check = {"css": "a.logout", "attr": "class"}
    login = {"url": f"{site.url}/login", "form": {"u": "me"}, "check": check}
    project.rule("t", rule(f"{site.url}/page", pages=pages, retries=0) | {"login": login})
    project.crawl("t")
    assert [item["x"] for item in project.items("t")] == ["real"]
    assert len(site.hits("/login")) == 2


def test_a_run_that_is_killed_and_resumed_days_later_keeps_its_dates_and_whole_items(project, site):
    site["/"] = "<p>"
    site["/day/*"] = lambda hit: f"<b>{hit.path[5:]}</b>"
    site["/a/*"] = lambda hit: '{"n": 1}'
    site["/b/*"] = lambda hit: Reply('{"n": 2}', delay=60 * (len(site.hits()) > 6 and hanging))
    project.rule(
        "t",
        f"""
        start: {site.url}/
        fetch: {{delay: 0, concurrency: 1}}
        pages:
          home:
            follow: {{expr: "dates(today | shift('-3d'), today) | prefix('/day/')", to: day}}
          day:
            removal: never
            fields:
              day: b
              today: {{expr: today}}
              a: {{request: '/a/${{day}}', json: n}}
              b: {{request: '/b/${{day}}', json: n}}
        """,
    )
    hanging = True
    project.cli("start", "t")
    # The run now began two days before the workers that follow.
    with closing(sqlite3.connect(project.folder / ".crawlerhub/hub.db")) as database, database:
        [[started]] = database.execute(
            "UPDATE runs SET started = started - 172800 RETURNING started"
        )
    crawl = project.start_crawl("t")
    wait_for(lambda: any(hit.path.startswith("/b/") for hit in site.hits()[6:]))
    crawl.stop(signal.SIGKILL)
    assert len(project.items("t")) < 4
    assert all((item["a"], item["b"]) == (1, 2) for item in project.items("t"))
    hanging = False
    project.crawl("t")
    began = datetime.fromtimestamp(started, UTC).date()
    assert sorted((i["day"], i["today"], i["a"], i["b"]) for i in project.items("t")) == [
        (str(began - timedelta(back)), str(began), 1, 2) for back in (3, 2, 1, 0)
    ]


def test_a_head_request_tells_where_a_link_leads_and_whether_it_works(project, site):
    site["/"] = "<a href=/short></a><a href=/gone></a>"
    site["/short"] = redirect("/real.pdf")
    site["/real.pdf"] = Reply(b"%PDF-1.4" + b" " * 92, type="application/pdf")
    head = {"xpath": ".", "method": "HEAD"}
    fields = {
        "target": {"request": head, "expr": "url"},
        "bytes": {"request": head, "header": "Content-Length", "as": "int"},
    }
    pages = {"p": {"each": "a", "fields": fields}}
    project.rule("t", {"start": f"{site.url}/", "fetch": {"delay": 0}, "pages": pages})
    project.crawl("t")
    found = [(item["target"], item["bytes"]) for item in project.items("t")]
    assert found == [(f"{site.url}/real.pdf", 100), (None, None)]
    assert [hit.method for hit in site.hits("/real.pdf")] == ["HEAD"]
