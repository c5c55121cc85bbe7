"""The proxy pool, with real proxy processes."""

import re
import socket
import subprocess
from collections import Counter

import pytest
import trustme

from tests.crawl.handler.test_curl import secure_site
from tests.crawl.helpers import rule, shop, titles, unverified
from tests.crawl.tinyproxy import via
from tests.programs import free_port, listening, need, wait_for
from tests.sites import Reply, page, redirect

PASSWORD = "open-sesame"


def test_working_proxies_take_turns_and_failing_ones_cost_no_attempt(
    project, site, sites, proxies, handler
):
    expected = shop(site, 12)
    secure = secure_site(sites, trustme.CA())
    one, two = proxies("one").start(), proxies("two", PASSWORD).start()
    dead, locked = proxies("dead"), proxies("locked", "another").start()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        pool = [
            dead.url,
            f"http://127.0.0.1:{silent.getsockname()[1]}",
            f"http://me:${{secret.PROXY}}@{locked.address}",
            one.address,
            f"http://me:${{secret.PROXY}}@{two.address}",
        ]
        start = site.url, f"{secure.url}/s{{1..6}}"
        project.rule("far", rule(*start, proxies=pool, retries=0, timeout=3, verify=False))
        result = project.crawl(
            "far", "-L", "DEBUG", *unverified(handler), env={"CRAWLERHUB_SECRET_PROXY": PASSWORD}
        )

    assert titles(project.items("far")) == sorted([*expected, *(f"/s{n}" for n in range(1, 7))])
    assert {via(hit) for hit in site.log} == {"one", "two"}
    assert any(line.startswith("CONNECT") for line in two.requests())
    assert not any("Proxy-Authorization" in hit.headers for hit in site.log + secure.log)
    assert f"Resting the proxy {locked.address}: it refuses the credentials" in result.err
    assert f"Resting the proxy {dead.address}: cannot connect" in result.err
    assert "timed out" in result.err
    assert PASSWORD not in result.err
    files = [path for path in project.folder.rglob("*") if path.is_file()]
    assert not any(PASSWORD.encode() in path.read_bytes() for path in files)


@pytest.mark.usefixtures("handler")
def test_a_dead_target_fails_and_rests_no_proxy(project, site, proxies):
    site["/"], site["/busy"] = page("alive", "/busy"), Reply("", 503)
    pool = [proxies(name).start().url for name in ("one", "two")]
    dead = [f"{scheme}://127.0.0.1:{free_port()}/{scheme}" for scheme in ("http", "https")]
    project.rule("far", rule(site.url, *dead, proxies=pool, retries=0))
    result = project.crawl("far")

    assert titles(project.items("far")) == ["alive"]
    urls = project.urls("far")
    for path in ("/http", "/https"):
        assert urls[path].state == "failed"
        assert urls[path].reason.startswith("the proxy cannot reach it")
    assert (urls["/busy"].reason, len(site.hits("/busy"))) == ("HTTP 503", 1)
    assert "Resting" not in result.err


@pytest.mark.usefixtures("handler")
def test_with_every_proxy_down_the_run_waits_and_nothing_goes_out_directly(project, site, proxies):
    site["/login"] = lambda hit: (
        '<form method="post"><input name="user"></form>'
        if hit.method == "GET"
        else redirect("/", cookie="session=1")
    )
    site["/"] = '<h1>inside</h1><img src="/a.png">'
    site["/a.png"] = Reply(b"picture", type="image/png")
    proxy = proxies("late")
    fields = {"title": "h1", "file": {"css": "img", "attr": "src", "download": True}}
    login = {"url": f"{site.url}/login", "form": {"user": "me"}, "check": "h1"}
    far = rule(site.url, pages={"page": {"fields": fields}}, proxies=proxy.url, retries=0)
    project.rule("far", far | {"login": login})
    crawl = project.start_crawl("far")
    wait_for(lambda: "every proxy is down" in crawl.err, "the warning")
    wait_for(lambda: "every proxy is down" in (project.urls("far")["/"].reason or ""), "a reason")
    assert not site.log

    proxy.start()
    assert "works again" in crawl.wait().err
    assert titles(project.items("far")) == ["inside"]
    assert {(hit.path, via(hit)) for hit in site.log} == {
        (path, "late") for path in ("/robots.txt", "/login", "/", "/a.png")
    }


@pytest.mark.usefixtures("handler")
def test_a_sticky_session_keeps_its_proxy_for_as_long_as_it_works(project, site, proxies):
    pool = {name: proxies(name).start() for name in ("one", "two", "three")}

    def chain(hit):
        number = int(hit.path[1:])
        if (number, hit.nth) == (5, 1):
            pool["one"].close()
        return page(str(number), f"/{min(number + 1, 9)}")

    site["/*"] = chain
    urls = [proxy.url for proxy in pool.values()]
    project.rule("far", rule(f"{site.url}/1", proxies=urls, session="sticky", retries=0))
    project.crawl("far")
    assert len(project.items("far")) == 9
    assert Counter(map(via, site.hits())) == {"one": 5, "two": 5}


def test_socks_proxies_are_judged_like_others(project, site, sites):
    expected, secure = shop(site, 3), secure_site(sites, trustme.CA())
    port, dead = free_port(), free_port()
    command = [need("microsocks"), "-i", "127.0.0.1", "-p", str(port), "-u", "me", "-P", PASSWORD]
    pool = [
        f"socks5://127.0.0.1:{dead}",
        f"socks5://me:wrong@localhost:{port}",
        f"socks5://me:${{secret.PROXY}}@127.0.0.1:{port}",
    ]
    start = site.url, f"{secure.url}/tls", f"http://127.0.0.1:{free_port()}/dead"
    project.rule("far", rule(*start, proxies=pool, retries=0, verify=False))
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as proxy:
        try:
            wait_for(lambda: listening(port), "microsocks")
            result = project.crawl("far", env={"CRAWLERHUB_SECRET_PROXY": PASSWORD})
        finally:
            proxy.kill()
        relayed = proxy.stderr.read()

    assert titles(project.items("far")) == sorted([*expected, "/tls"])
    assert all(f"connected to 127.0.0.1:{one.port}" in relayed for one in (site, secure))
    assert project.urls("far")["/dead"].state == "failed"
    rested = {line.split()[-1] for line in re.findall(r"Resting the proxy \S+(?=: )", result.err)}
    assert rested == {f"127.0.0.1:{dead}", f"localhost:{port}"}
