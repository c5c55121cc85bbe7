"""Sites that refuse us for a while, and sites that only have forbidden pages."""

from tests.crawl.helpers import rule, shop, titles
from tests.sites import Reply, page

FORBIDDEN = Reply("Forbidden", 403)
SHORT = {"pause": 0.3}


def refuse_after(site, count, seconds, refusal=FORBIDDEN):
    """Refuse every request for a while after the first `count`. Gives the refused ones."""
    refused = []

    def guarded(route):
        def answer(hit):
            began = site.hits()[count : count + 1]
            if began and 0 <= hit.time - began[0].time < seconds:
                refused.append(hit)
                return refusal
            return route(hit) if callable(route) else route

        return answer

    site.routes = {path: guarded(route) for path, route in site.routes.items()}
    return refused


def test_a_site_that_relents_is_left_alone_meanwhile_and_gives_all_pages(project, site):
    expected = shop(site, 40)
    refused = refuse_after(site, 10, 2.5)
    project.rule("shop", rule(site.url, retries=0))
    result = project.crawl("shop")
    assert titles(project.items("shop")) == expected
    assert len(refused) <= 8
    assert "refuses us (HTTP 403), so it is left to rest" in result.err
    assert "1 x a host refused us, and was left to rest" in result.err


def test_one_403_for_a_next_page_is_enough(project, site):
    site["/p/*"] = lambda hit: page(hit.path[3:], f"/p/{min(int(hit.path[3:]) + 1, 5)}")
    refuse_after(site, 3, 1)
    pages = {"list": {"fields": {"title": "h1"}, "next": "a"}}
    project.rule("chain", rule(f"{site.url}/p/0", pages=pages, blocked=SHORT))
    project.crawl("chain")
    assert titles(project.items("chain")) == list("012345")


def test_forbidden_pages_fail_at_once_however_many_come_in_a_row(project, sites):
    archive, scattered = sites(), sites()
    shop(archive, 80)
    archive["/p/*"] = FORBIDDEN
    shop(scattered, 20)
    scattered["/p/3"] = FORBIDDEN
    project.rule("both", rule(archive.url, scattered.url))
    project.crawl("both")
    with project.hub() as hub:
        run = hub.status("both").run
    assert (run.state, run.stats.failed, run.stats.notes) == ("finished", {"HTTP 403": 81}, {})
    assert len(archive.hits()) - 81 == len(archive.hits("/")) - 1 <= 16
    assert len(scattered.hits()) == 21


def test_a_page_with_the_rules_value_is_a_refusal_and_a_lasting_one_fails_the_run(project, site):
    shop(site, 30)
    refused = refuse_after(site, 5, 600, Reply("<p id=captcha>Are you human?</p>"))
    project.rule("shop", rule(site.url, blocked={"when": "#captcha", "pause": 0.1}))
    result = project.crawl("shop", status=1)
    assert "the host kept refusing us" in result.err
    assert len(project.items("shop")) == 5
    assert len(refused) <= 4 + 6


def test_a_refused_download_repeats_its_page_after_retry_after(project, site):
    site["/"] = '<h1>index</h1><img src="/file">'
    site["/file"] = [Reply("", 503, {"Retry-After": "1.5"}), Reply("text", type="text/plain")]
    pages = {"page": {"fields": {"file": {"css": "img", "attr": "src", "download": True}}}}
    project.rule("files", rule(site.url, pages=pages, retries=0, blocked={"status": 503} | SHORT))
    project.crawl("files")
    assert project.items("files")[0]["file"]
    assert site.hits("/")[1].time - site.hits("/file")[0].time >= 1.5


def test_a_403_at_the_login_after_pages_have_come_is_a_refusal(project, site):
    form = '<form method="post" action="/login"><input name="password" type="password"></form>'
    site["/login"] = lambda hit: page("in") if hit.method == "POST" else form
    expected = shop(site, 12)
    refuse_after(site, 7, 1)
    login = {"url": f"{site.url}/login", "form": {"password": "x"}, "check": "h1"}
    project.rule("shop", rule(site.url, blocked=SHORT) | {"login": login})
    project.crawl("shop")
    assert titles(project.items("shop")) == expected


def test_403s_for_a_token_that_has_expired_end_with_a_rest_and_a_new_token(project, site):
    def guarded(hit):
        spent = hit.headers["Authorization"] == "token-number-1" and len(site.hits()) > 6
        return FORBIDDEN if spent else page(hit.path[3:])

    expected = shop(site, 12)
    site["/p/*"] = guarded
    site["/token"] = lambda hit: Reply(f'{{"t": "token-number-{hit.nth}"}}', type="text/json")
    login = {"url": f"{site.url}/token", "take": {"token": {"json": "t"}}}
    fetch = {"blocked": SHORT, "headers": {"Authorization": "${login.token}"}}
    project.rule("shop", rule(site.url, **fetch) | {"login": login})
    project.crawl("shop")
    assert titles(project.items("shop")) == expected
