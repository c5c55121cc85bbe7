"""A login with `take`: every request has the current token, and nothing else ever does."""

import json
import sqlite3
import threading
import zlib
from contextlib import closing, suppress
from urllib.parse import quote

import pytest

from tests.crawl.helpers import rule, titles
from tests.crawl.render.helpers import rendered, rows, scripted
from tests.sites import Reply, page, redirect

ENV = {"CRAWLERHUB_SECRET_CLIENT": "s3same&more"}
CORE = "Zq8vKx2Lm"  # Every token holds this, however it is escaped.
BEARER = {"Authorization": "Bearer ${login.token}"}


def data(content, **options):
    return Reply(json.dumps(content).replace("/", "\\/"), type="application/json", **options)


class Api:
    """Only its newest token is good, and only for some requests."""

    def __init__(self, site, uses):
        self.site, self.uses = site, uses
        self.token, self.left, self.lock = None, 0, threading.Lock()
        site["/token"] = self.login

    @property
    def logins(self):
        return len(self.site.hits("/token"))

    def login(self, hit):
        sent = json.loads(hit.body) if hit.method == "PUT" else hit.form
        if sent != {"secret": ENV["CRAWLERHUB_SECRET_CLIENT"]} or "Authorization" in hit.headers:
            return data({"error": "invalid_client"}, status=401)
        with self.lock:
            self.token, self.left = f"{CORE}/{hit.nth}+x==", self.uses
            return data({"access_token": self.token})

    def guard(self, route):
        def guarded(hit):
            header = hit.headers.get("Authorization", "").removeprefix("Bearer ")
            given = [header, hit.query.get("t"), hit.form.get("t"), hit.cookies.get("t")]
            with self.lock:
                if {*filter(None, given)} != {self.token} or self.left <= 0:
                    return Reply(status=401)
                self.left -= 1
                return route(hit) if callable(route) else route

        return guarded

    def rule(self, *start, pages=None, **fetch):
        form = {"secret": "${secret.CLIENT}"}
        login = {"url": f"{self.site.url}/token", "form": form, "take": {"token": "access_token"}}
        return rule(*start, pages=pages, **fetch) | {"login": login, "archive": "all"}


def everything_stored(project):
    """Every cell of every table, with stored pages unpacked."""
    cells = []
    with closing(sqlite3.connect(project.folder / ".crawlerhub/hub.db")) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            cells += [cell for row in db.execute(f'SELECT * FROM "{table}"') for cell in row]
    for cell in cells[:]:
        with suppress(zlib.error, TypeError):
            cells.append(zlib.decompress(cell))
    return "\n".join(map(str, cells))


@pytest.mark.usefixtures("handler")
def test_an_echoed_token_is_followed_and_kept_nowhere(project, sites):
    site, other = sites(), sites()
    api = Api(site, uses=2)

    def listing(hit):
        number, token = int(hit.query["page"]), quote(api.token, safe="")
        following = f"{site.url}/list?t={token}&page={number + 1}"
        links = ["/spelt?t=${login.token}&s=${secret.CLIENT}", "/away", "/out", "/moved"]
        content = {"title": str(number), "echo": api.token, "links": links}
        content |= {"next": following} if number in (1, 3) else {}
        header = {"Link": f'<{following}>; rel="next"'} if number in (2, 4) else {}
        return data(content, headers=header)

    site["/list"] = api.guard(listing)
    site["/spelt"] = site["/landed"] = other["/*"] = data({"title": "plain"})
    site["/away"] = redirect(f"{other.url}/clean")
    site["/out"] = lambda _: redirect(f"{other.url}/leak?t={quote(api.token)}")
    site["/moved"] = lambda _: redirect(f"/landed?t={quote(api.token)}")
    pages = {
        "list": {
            "fields": {"title": "title", "echo": "echo"},
            "next": [{"json": "next"}, {"header": "Link"}],
            "follow": {"json": "links", "to": "plain"},
        },
        "plain": {"fields": {"title": "title"}},
    }
    start = site.url + "/list?t=${login.token}&page=1"
    hosts = {"scope": {"hosts": ["127.0.0.1"]}}
    project.rule("api", api.rule(start, pages=pages, headers=BEARER) | hosts)
    result = project.crawl("api", "-L", "DEBUG", "-O", "out.jsonl", env=ENV)

    items = [item for item in project.items("api") if item["_page"] == "list"]
    assert titles(items) == [*"12345"]
    assert {item["echo"] for item in items} == {"${login.token}"}
    assert api.logins == 3
    assert site.hits("/spelt")[0].query == {"t": "${login.token}", "s": "${secret.CLIENT}"}
    assert [(hit.target, hit.headers["Authorization"]) for hit in other.hits()] == [
        ("/clean", None)
    ]
    assert "would take a secret" in project.urls("api")["/out"].reason
    stored = everything_stored(project)
    assert "/list?t=${login.token}&page=5" in stored
    assert '"echo": "${login.token}"' in stored
    for text in stored, result.err, (project.folder / "out.jsonl").read_text():
        assert CORE not in text
        assert "s3same" not in text


def test_every_kind_of_request_outlives_many_tokens(project, sites):
    site, other = sites(), sites()
    api = Api(site, uses=3)
    site["/rows"] = api.guard(data([{"id": number} for number in range(12)]))
    other["/stock/*"] = api.guard(lambda hit: data({"title": f"stock{hit.path[7:]}"}))
    links = [f"/p/{number}" for number in range(24)]
    site["/"] = api.guard(page("index", *links, "/never") + "<img src=/photo.png>")
    site["/p/*"] = api.guard(lambda hit: redirect("/q" + hit.path[2:]))
    site["/q/*"] = api.guard(lambda hit: page(hit.path[3:]))
    site["/photo.png"] = api.guard(Reply(b"\x89PNG", type="image/png"))
    site["/post"] = api.guard(page("posted") + "<link href=/more>")
    site["/more"] = api.guard(page("merged"))
    site["/never"] = Reply(status=401)
    photo = {"css": "img", "attr": "src", "download": True}
    stock = {"request": other.url + "/stock/${id}", "json": "title"}
    pages = {
        "page": {"fields": {"title": "h1", "photo": photo}, "follow": "a"},
        "long": {"fields": {"title": "h1"}, "next": {"css": "link", "merge": "title"}},
        "rows": {"each": {"json": "@"}, "fields": {"id": "id", "title": stock}},
    }
    post = {"url": f"{site.url}/post", "form": {"t": "${login.token}"}, "to": "long"}
    start = site.url, post, {"url": f"{site.url}/rows", "to": "rows"}
    spec = api.rule(*start, pages=pages, headers=BEARER, concurrency=8)
    spec["scope"] = {"hosts": ["127.0.0.1"]}
    spec["login"] |= {"form": {}, "body": {"secret": "${secret.CLIENT}"}, "method": "put"}
    project.rule("api", spec)
    project.crawl("api", env=ENV)

    items = {"".join(item["title"].split()): item for item in project.items("api")}
    stocks = (f"stock{number}" for number in range(12))
    assert items.keys() == {"index", "postedmerged", *map(str, range(24)), *stocks}
    assert items["index"]["photo"].endswith(".png")
    assert project.urls("api")["/never"].reason == "HTTP 401: even after a new login"
    assert {hit.method for hit in site.hits("/token")} == {"PUT"}


def test_what_a_rendered_page_loads_renews_the_token(project, site):
    api = Api(site, uses=2)
    script = "(async () => { for (const n of [1, 2, 3]) add(await get('/row')); })()"
    site["/app"], site["/row"] = api.guard(scripted(script)), api.guard(lambda _: api.token)
    spec = rendered(site, {"app": {"render": {"wait_for": "li + li + li"}}}, headers=BEARER)
    project.rule("api", api.rule() | spec)
    project.crawl("api", env=ENV)
    assert rows(project, "api") == {"app": ["${login.token}"] * 3}
    assert api.logins == 2


def test_a_login_that_cannot_work_is_not_repeated(project, site):
    api = Api(site, uses=100)
    site["/*"] = api.guard(page("inside"))
    spec = api.rule(f"{site.url}/{{1..20}}", headers=BEARER)
    empty = spec | {"login": spec["login"] | {"take": {"token": "absent"}}}
    misplaced = spec | {"fetch": {"delay": 0, "headers": {"X-Token": "${login.token}"}}}
    for task, written, secret, reason, logins in [
        ("wrong", spec, {"CRAWLERHUB_SECRET_CLIENT": "mistaken"}, "HTTP 401", 1),
        ("empty", empty, ENV, "login.take.token finds nothing", 1),
        ("misplaced", misplaced, ENV, "the site accepts none of its tokens", 5),
    ]:
        site.log.clear()
        project.rule(task, written)
        assert f"login failed: {reason}" in project.crawl(task, status=1, env=secret).err
        assert api.logins == logins


def test_a_token_from_the_logins_redirect_is_not_logged(project, site):
    site["/token"], site["/done"] = redirect(f"/done?t={CORE}"), "done"
    site["/"] = lambda hit: page(str(hit.headers["Authorization"] == f"Bearer {CORE}"))
    login = {"url": f"{site.url}/token", "take": {"token": {"value": "${url}", "regex": "t=(.+)"}}}
    project.rule("api", rule(site.url, headers=BEARER) | {"login": login})
    assert CORE not in project.crawl("api", "-L", "DEBUG").err
    assert titles(project.items("api")) == ["True"]


def test_try_logs_in_and_shows_no_token(project, site):
    api = Api(site, uses=1)
    site["/"] = api.guard(lambda _: page(api.token, f"/2?t={quote(api.token)}"))
    project.rule("api", api.rule(site.url, cookies={"t": "${login.token}"}))
    shown = project.cli("try", "api", site.url, "--json", env=ENV)
    assert "/2?t=${login.token}" in shown.out
    assert CORE not in shown.out + shown.err


def test_a_link_in_a_shared_answer_gets_its_token_on_every_page(project, site):
    api = Api(site, 100)
    site["/p/*"] = lambda hit: page(hit.path)
    site["/index"] = api.guard(lambda hit: data({"url": f"/data?t={quote(api.token, safe='')}"}))
    site["/data"] = api.guard(lambda hit: data({"for": hit.form["name"]}))
    fields = {
        "title": "h1",
        "link": {"request": "/index", "json": "url", "helper": True},
        "for": {"request": {"url": "${link}", "form": {"name": "${title}"}}, "json": "for"},
    }
    pages = {"page": {"fields": fields}}
    project.rule("api", api.rule(f"{site.url}/p/{{1..3}}", pages=pages, headers=BEARER))
    project.crawl("api", env=ENV)
    assert sorted(item["for"] for item in project.items("api")) == ["/p/1", "/p/2", "/p/3"]
    assert len(site.hits("/index")) == 1
