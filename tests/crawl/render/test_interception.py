"""What a page in the browser may ask for, and how it is asked."""

import pytest
import trustme

from tests.crawl.handler.test_curl import secure_site
from tests.crawl.helpers import rule, titles
from tests.crawl.render.helpers import rendered, rows, scripted
from tests.crawl.tinyproxy import via
from tests.programs import need
from tests.sites import Reply, redirect


def test_a_page_has_the_rules_session_and_proxy_and_no_other_way_out(project, sites, proxies):
    site, other, unreached = sites(), sites(), sites()
    secure = secure_site(sites, trustme.CA())
    site["/login"] = lambda hit: (
        '<form method="post"><input name="user"></form>'
        if hit.method == "GET"
        else redirect("/welcome", cookie="session=1; HttpOnly")
    )
    site["/welcome"] = "<ul></ul>"
    site["/app.js"] = Reply("add('app')", type="text/javascript")
    site["/api"] = lambda hit: hit.body
    site["/away"], other["/*"] = redirect(f"{other.url}/there"), "other"
    site["/large"] = "x" * 200_000
    site["/all"] = Reply(
        scripted(
            f"""(async () => {{
                add(document.cookie);
                document.cookie = 'script=2';
                add(await get('/api', {{method: 'POST', body: 'sent', headers: {{'X-Own': 'a'}}}}));
                add(await get('/away', {{headers: {{Authorization: 'Bearer page'}}}}));
                add(await get('{other.url}/direct'));
                add((await get('{secure.url}/tls')).includes('/tls'));
                add(await get('/large').catch(() => 'refused'));
                new WebSocket('ws://127.0.0.1:{unreached.port}/').onclose = () => add('closed');
            }})()""",
            f'<img src="{unreached.url}/a.png"><iframe src="{unreached.url}/frame"></iframe>',
        ),
        headers={"Set-Cookie": "token=3", "ETag": '"1"'},
    )
    site["/moves"] = scripted("location.href = '/hop'") + '<script src="/app.js"></script>'
    site["/hop"] = redirect("/moved/")
    site["/moved/"] = scripted("add(location.pathname)") + '<script src="/app.js"></script>'
    site["/leaves"] = scripted(f"location.href = '{unreached.url}/'")
    site["/swells"] = scripted("add('x'.repeat(200000))")
    pages = {
        "all": {"render": {"wait_for": "li:contains('closed')"}},
        "moves": {"render": {"wait_for": "li:contains('moved')"}},
        "leaves": {},
        "swells": {},
    }
    fetch = {
        "headers": {"X-Key": "${secret.KEY}", "Accept-Language": "de"},
        "cookies": {"consent": "yes"},
        "proxies": proxies("one").start().url,
        "verify": False,
    }
    login = {"url": f"{site.url}/login", "form": {"user": "me"}, "check": "ul"}
    project.rule("js", rendered(site, pages, **fetch) | {"login": login})
    project.crawl("js", "-s", "DOWNLOAD_MAXSIZE=100000", env={"CRAWLERHUB_SECRET_KEY": "sesame"})

    assert rows(project, "js") == {
        "all": ["consent=yes; token=3", "sent", "other", "other", "true", "refused", "closed"],
        "moves": ["/moved/", "app"],
    }
    assert f"{site.url}/moved/" in [item["_url"] for item in project.items("js")]
    urls = project.urls("js")
    assert urls["/leaves"].reason.startswith("redirect refused, host is out of scope")
    assert urls["/swells"].reason.startswith("body too large")
    assert not unreached.log
    assert {via(hit) for hit in site.log + other.log} == {"one"}
    assert [len(site.hits(path)) for path in ("/all", "/app.js", "/moved/")] == [1, 1, 1]
    [call] = site.hits("/api")
    assert call.cookies == {"consent": "yes", "session": "1", "token": "3", "script": "2"}
    assert [call.headers[name] for name in ("X-Key", "X-Own", "Accept-Language")] == [
        *("sesame", "a", "de")
    ]
    assert call.headers["User-Agent"].startswith("crawlerhub/")
    for hit in other.log:
        assert not {"X-Key", "Authorization"} & set(hit.headers)


# Answers every request itself, and the worker has no download handler that could send one.
OFFLINE = """
    from scrapy.http import HtmlResponse

    PAGES = {
        "/asks": '<link rel=stylesheet href=//10.1.2.3/a><script src=//10.1.2.3/b></script>'
        '<script>const xhr = new XMLHttpRequest(); xhr.open("GET", "//10.1.2.3/c"); xhr.send();'
        'fetch("//10.1.2.3/d").catch(() => document.body.innerHTML = "<h1>refused</h1>")</script>',
        "/leaves": '<script>location = "http://10.1.2.3/"</script>',
    }

    class Offline:
        def process_request(self, request):
            print(request.url)
            body = PAGES.get(request.url.removeprefix("http://shop.example"), "")
            return HtmlResponse(request.url, body=body.encode())

    DOWNLOADER_MIDDLEWARES = {Offline: 1}
    DOWNLOAD_HANDLERS = {"http": None, "https": None}
"""


@pytest.mark.slow
def test_what_a_public_page_asks_of_a_private_address_is_refused(project):
    need("chromium")
    project.settings(OFFLINE)
    start = "http://shop.example/asks", "http://shop.example/leaves"
    project.rule("js", rule(*start, render=True) | {"scope": {"hosts": ["*"]}})
    asked = project.crawl("js").out.split()
    assert sorted(asked) == sorted([*start, "http://shop.example/robots.txt"])
    assert titles(project.items("js")) == ["refused"]
    assert project.urls("js")["/leaves"].reason.startswith("private address")


def test_a_page_that_is_closed_amid_its_requests_leaves_nothing_behind(project, site):
    site["/*"] = scripted(
        """let n = 0;
        setInterval(() => { for (const _ of Array(5)) new Image().src = `/${n++}.gif` }, 10);
        add('row')"""
    )
    pages = {name: {"render": {"wait_for": "li"}} for name in "abc"}
    project.rule("js", rendered(site, pages, timeout=2))
    assert "ERROR" not in project.crawl("js").err
