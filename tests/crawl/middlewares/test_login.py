"""Logging in: once, again when the session ends, and never at the cost of a secret."""

import pytest

from tests.crawl.helpers import rule, titles
from tests.sites import Reply, page, redirect

PASSWORD = "s3same&more"


class Club:
    """A site whose sessions end after some pages, and whose form has a token for one use."""

    def __init__(self, site, pages):
        self.pages, self.left, self.token = pages, {}, None
        site["/login"], site["/*"] = self.login, self.inside

    def login(self, hit):
        if hit.method == "GET":
            self.token = f"t{hit.time}"
            return f"""<h1>Log in</h1><form method="post"><input name="user">
                <input type="hidden" name="token" value="{self.token}">
                <input type="password" name="password"></form>"""
        if hit.form != {"token": self.token, "user": "me", "password": PASSWORD}:
            return "<h1>Wrong</h1>"
        self.left[self.token] = self.pages
        return redirect("/home", 303, cookie=f"session={self.token}; Path=/")

    def inside(self, hit):
        session = hit.cookies.get("session")
        if self.left.get(session, 0) <= 0:
            return redirect(f"/login?next={hit.path}")
        self.left[session] -= 1
        links = [f"/{number}" for number in range(20)] if hit.path == "/" else []
        return Reply(page(hit.path, *links) + "<b id=me></b>", delay=0.01)


def club_rule(site, **more):
    form = {"user": "me", "password": "${secret.PASSWORD}"}
    return (
        rule(site.url)
        | {"login": {"url": f"{site.url}/login", "form": form, "check": "#me"}}
        | more
    )


def logins(site):
    return sum(hit.method == "POST" for hit in site.log)


@pytest.mark.parametrize(
    ("pages", "scope", "expected"), [(100, {}, 1), (8, {}, 3), (8, {"deny": "login"}, 3)]
)
@pytest.mark.usefixtures("handler")
def test_every_page_is_seen_logged_in(project, site, pages, scope, expected):
    Club(site, pages)
    project.rule("club", club_rule(site, scope=scope))
    result = project.crawl("club", "-L", "DEBUG", env={"CRAWLERHUB_SECRET_PASSWORD": PASSWORD})
    assert titles(project.items("club")) == sorted(["/", *(f"/{n}" for n in range(20))])
    assert logins(site) == expected
    assert "s3same" not in result.err
    assert not any(b"s3same" in path.read_bytes() for path in project.folder.glob(".crawlerhub/*"))


@pytest.mark.usefixtures("handler")
def test_a_page_that_is_forbidden_to_the_user_fails_as_such(project, site):
    Club(site, 100)
    site["/7"] = Reply(status=403)
    project.rule("club", club_rule(site))
    project.crawl("club", env={"CRAWLERHUB_SECRET_PASSWORD": PASSWORD})
    assert project.urls("club")["/7"].reason == "HTTP 403"
    assert len(project.items("club")) == 20


@pytest.mark.usefixtures("handler")
def test_a_wrong_password_is_tried_once_and_fails_the_run(project, site):
    Club(site, 100)
    project.rule("club", club_rule(site, start=f"{site.url}/{{1..9}}"))
    result = project.crawl("club", status=1, env={"CRAWLERHUB_SECRET_PASSWORD": "mistaken"})
    assert "login failed" in result.err
    assert logins(site) == 1
    assert not project.items("club")
