"""robots.txt is obeyed, waited for, and never the cause of an endless run."""

import pytest

from tests.crawl.helpers import gaps, rule, shop, titles
from tests.programs import free_port
from tests.sites import Reply, page, redirect


def robots(text):
    return Reply(text, type="text/plain")


@pytest.mark.usefixtures("handler")
def test_each_hosts_file_is_obeyed(project, sites):
    strict, slow, ailing, locked = (sites() for _ in range(4))
    strict["/robots.txt"] = redirect("/rules.txt")
    strict["/rules.txt"] = robots(
        "\ufeffUser-agent: crawlerhub\nDisallow: /p/\nAllow: /p/open$\n\nUser-agent: *\nDisallow: /"
    )
    strict["/p/*"] = page("open")
    slow["/robots.txt"] = robots("User-agent: *\nCrawl-delay: 0.5")
    ailing["/robots.txt"] = [
        Reply(status=503),
        Reply(status=503),
        robots("User-agent: crawl\nAllow: /\n\nUser-agent: *\nDisallow: /p"),
    ]
    locked["/robots.txt"] = Reply(status=403)
    expected = ["open", *shop(slow, 3), "index", *shop(locked, 1)]
    shop(ailing, 1)
    start = [f"{strict.url}/p/{{1..40}}", f"{strict.url}/p/open", slow.url, ailing.url, locked.url]
    project.rule("polite", rule(*start, concurrency=16, retries=1))
    result = project.crawl("polite")

    assert titles(project.items("polite")) == sorted(expected)
    assert [hit.path for hit in strict.log] == ["/robots.txt", "/rules.txt", "/p/open"]
    assert project.urls("polite")["/p/40"].state == "skipped"
    assert "forbidden by robots.txt" in result.err
    assert min(gaps(slow.log)) > 0.35
    assert [hit.path for hit in ailing.log] == ["/robots.txt"] * 3 + ["/"]


@pytest.mark.usefixtures("handler")
def test_hosts_that_never_answer_end_the_run_with_the_causes(project, site):
    site["/robots.txt"] = Reply(status=503)
    project.rule("down", rule(site.url, f"http://127.0.0.1:{free_port()}/", retries=0))
    result = project.crawl("down", status=1)
    assert "HTTP 503" in result.err
    assert "cannot connect" in result.err
    assert not site.hits()
