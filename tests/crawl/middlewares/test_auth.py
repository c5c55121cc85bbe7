"""Basic and Digest: as the server asks, once for each host, and only for the task's own."""

import threading
from base64 import b64encode
from hashlib import sha256
from urllib.request import parse_http_list, parse_keqv_list

import pytest

from crawlerhub.crawl.middlewares.auth import best_challenge
from tests.crawl.helpers import rule, titles
from tests.sites import Reply, page, redirect

PASSWORD = "pä:ss word"
ENCODED = b64encode(f"ANN:{PASSWORD}".encode()).decode()
AUTH = {"user": "${user | upper}", "password": "${secret.PASSWORD}"}
PARAMS = {"params": {"user": "ann"}}


def basic(hit):
    if hit.headers["Authorization"] != f"Basic {ENCODED}":
        return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="club"'})
    return page(f"basic {hit.path}") + f"<p>{ENCODED}</p>"


class Digest:
    """Each nonce is good for five requests."""

    def __init__(self):
        self.left, self.lock = {}, threading.Lock()

    def __call__(self, hit):
        scheme, _, rest = hit.headers.get("Authorization", "").partition(" ")
        sent = parse_keqv_list(parse_http_list(rest)) if scheme == "Digest" else {}
        right = bool(sent) and sent["response"] == self.expected(hit, sent)
        with self.lock:
            if right and self.left[sent["nonce"]]:
                self.left[sent["nonce"]] -= 1
                return page(f"digest {hit.path}")
            self.left[nonce := f"n{len(self.left)}"] = 5
        offer = f'Digest realm="a, b", qop="auth-int, auth", algorithm=SHA-256, nonce="{nonce}"'
        offers = f'Basic realm="x", {offer}, stale={right}'
        return Reply(status=401, headers={"WWW-Authenticate": offers})

    def expected(self, hit, sent):
        def hashed(*parts):
            return sha256(":".join(parts).encode()).hexdigest()

        who, what = hashed("ANN", "a, b", PASSWORD), hashed(hit.method, hit.target)
        return hashed(who, sent["nonce"], sent["nc"], sent["cnonce"], "auth", what)


@pytest.mark.usefixtures("handler")
def test_each_host_is_answered_as_it_asks(project, sites):
    one, two, other = sites(), sites(), sites()
    one["/*"], two["/*"], other["/*"] = basic, Digest(), basic
    one["/away"] = redirect(f"{other.url}/")
    start = f"{one.url}/{{1..20}}", f"{two.url}/{{1..20}};v?q=1", f"{one.url}/away"
    more = PARAMS | {"scope": {"hosts": ["127.0.0.1"]}, "archive": "all"}
    pages = {"page": {"fields": {"title": "h1", "echo": "p"}}}
    project.rule("club", rule(*start, pages=pages, auth=AUTH, concurrency=2) | more)
    result = project.crawl("club", "-L", "DEBUG", env={"CRAWLERHUB_SECRET_PASSWORD": PASSWORD})

    items = project.items("club")
    numbers = range(1, 21)
    expected = [f"basic /{n}" for n in numbers] + [f"digest /{n};v" for n in numbers]
    assert titles(items) == sorted(expected)
    assert len(one.hits()) <= 21 + 2
    assert len(two.hits()) <= 20 + 10
    assert [hit.headers["Authorization"] for hit in other.hits()] == [None]
    assert project.urls("club")["/away"].reason == "HTTP 401"
    assert ENCODED not in f"{items}{result.err}"


def test_a_wrong_password_is_named_and_soon_kept_back(project, sites):
    one, two = sites(), sites()
    one["/*"], two["/*"] = basic, Digest()
    start = f"{one.url}/a{{1..9}}", f"{two.url}/b{{1..9}}"
    project.rule("club", rule(*start, auth=AUTH, concurrency=1) | PARAMS)
    project.crawl("club", status=1, env={"CRAWLERHUB_SECRET_PASSWORD": "mistaken"})
    assert {url.reason for url in project.urls("club").values()} == {
        "fetch.auth is refused: HTTP 401; check its user and password"
    }
    for site in one, two:
        assert sum("Authorization" in hit.headers for hit in site.log) == 3


@pytest.mark.parametrize("status", [400, 401])
def test_a_token_endpoint_gets_basic_without_asking_for_it(project, site, status):
    site["/token"] = lambda hit: (
        '{"token": "t-123456789"}'
        if hit.headers["Authorization"] == f"Basic {ENCODED}"
        else Reply('{"error": "invalid_client"}', status)
    )
    site["/"] = lambda hit: page(str(hit.headers["Authorization"] == "Bearer t-123456789"))
    login = {"url": f"{site.url}/token", "form": {"grant_type": "x"}, "take": {"t": "token"}}
    bearer = {"Authorization": "Bearer ${login.t}"}
    project.rule("api", rule(site.url, auth=AUTH, headers=bearer) | PARAMS | {"login": login})
    project.crawl("api", env={"CRAWLERHUB_SECRET_PASSWORD": PASSWORD})
    assert titles(project.items("api")) == ["True"]


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ([b"Negotiate", b"basic"], ("basic", None)),
        ([b'Bearer realm="Basic x", error="a, Basic"'], None),
        (
            [b'Digest realm = "r", nonce=1', b"Digest realm=r,nonce=2,algorithm=SHA-256"],
            ("digest", "2"),
        ),
        ([b'Digest realm="", nonce="1", qop="auth-int"', b"Basic realm=\xff"], ("basic", None)),
        ([b"NTLM abc==, Digest realm=r", b",,= ="], None),
    ],
)
def test_the_best_challenge_that_can_be_answered_is_chosen(headers, expected):
    best = best_challenge(headers)
    assert (best and (best.scheme, best.params.get("nonce"))) == expected


def members_only(site, other):
    """Pages behind Basic, which link to each other by absolute URLs and need a cookie."""

    def answer(hit):
        if hit.headers["Authorization"] != "Basic YW5uOnBAc3MtdzByZA==":
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="members"'})
        if hit.path == "/":
            links = f"{site.url}/a", "gone", f"{site.url}/moved", other.url
            return Reply(page("index", *links), headers={"Set-Cookie": "seen=1"})
        replies = {"/gone": Reply(status=404), "/moved": redirect(f"{other.url}/landed")}
        return replies.get(hit.path) or page(f"{hit.path} {hit.cookies['seen']}", f"{site.url}/b")

    site["/*"], other["/*"] = answer, page("other")


@pytest.mark.usefixtures("handler")
@pytest.mark.parametrize("given", ["start", "secret", "added"])
def test_a_urls_password_serves_its_host_and_is_shown_nowhere(project, site, sites, given):
    members_only(site, other := sites())
    password = "${secret.PW}" if given == "secret" else "p%40ss-w0rd"
    url = site.url.replace("//", f"//ann:{password}@")
    start = [] if given == "added" else [url]
    project.rule("club", rule(*start) | {"scope": {"hosts": ["127.0.0.1"]}})
    if given == "added":
        project.cli("add", "club", url)
    secret = {"CRAWLERHUB_SECRET_PW": "p@ss-w0rd"} if given == "secret" else {}
    result = project.crawl("club", "-L", "DEBUG", env=secret)

    assert titles(project.items("club")) == ["/a 1", "/b 1", "index", "other", "other"]
    assert not any(hit.headers["Authorization"] for hit in other.log)
    shown = f"{result.err}{project.items('club')}{project.urls('club')}"
    assert "w0rd" not in shown + str([dict(hit.headers) for hit in site.log + other.log])
    assert "ann:" not in shown


def test_try_uses_the_start_urls_password_and_a_wrong_one_is_named(project, site, sites):
    members_only(site, sites())
    project.rule("club", rule(site.url.replace("//", "//ann:p%40ss-w0rd@")))
    assert "index" in (shown := project.cli("try", "club", f"{site.url}/?a").out)
    wrong = project.cli("try", "club", site.url.replace("//", "//ann:w0rd@") + "/a", status=1).err
    assert "user and password of the URL are refused" in wrong
    assert "w0rd" not in shown + wrong
