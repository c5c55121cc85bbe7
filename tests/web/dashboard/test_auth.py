from collections import defaultdict

import pytest

from crawlerhub.hub.services import sign_ins
from crawlerhub.web.dashboard import ROUTERS
from tests.web.dashboard.conftest import client_of
from tests.web.dashboard.helpers import texts
from tests.web.servers import served

TOKEN = "a-long-enough-token"
OPEN = ("/sign-in", "/sign-out", "/static/{name}")


@pytest.fixture
def locked(hub, rules, driver):
    driver.start()
    with (
        served(hub, rules=str(rules), token=TOKEN, worker_token="only-for-workers") as address,
        client_of(address) as client,
    ):
        yield client


def routes():
    for route in (route for router in ROUTERS for route in router.routes):
        if route.path not in OPEN:
            path = route.path.format_map(defaultdict(lambda: 1, task="shop", format="csv"))
            yield from ((method, path) for method in route.methods)


@pytest.mark.slow
def test_no_route_answers_before_sign_in(locked):
    answers = {(m, p): locked.request(m, p, follow_redirects=False) for m, p in routes()}
    assert len(answers) > 25
    for (method, path), response in answers.items():
        assert response.status_code == (303 if method == "GET" else 401), path


@pytest.mark.slow
def test_signing_in_leads_on_to_the_page_and_signing_out_ends_it(locked):
    assert locked.get("/tasks/shop/urls?state=done").url.params["next"].endswith("?state=done")
    for wrong in ("", "nope", "only-for-workers", "é"):
        assert locked.post("/sign-in", data={"token": wrong}).status_code == 401
    response = locked.post("/sign-in", data={"token": TOKEN, "next": "/tasks/shop"})
    cookie = response.history[0].headers["set-cookie"]
    assert texts(response, "h1") == ["shop"]
    assert "HttpOnly" in cookie
    assert TOKEN not in cookie
    assert locked.get("/api/v1/tasks").status_code == 401
    locked.post("/sign-out")
    assert locked.get("/").url.path == "/sign-in"


@pytest.mark.slow
def test_signing_in_never_leads_to_another_site(locked):
    for target in ("//other.test/", "/\\other.test", "http://other.test/", "/\t/other.test"):
        data = {"token": TOKEN, "next": target}
        assert locked.post("/sign-in", data=data, follow_redirects=False).headers["location"] == "/"


@pytest.mark.slow
def test_a_lapsed_or_made_up_cookie_is_no_sign_in(locked, driver):
    name = f"crawlerhub_session_{locked.base_url.port}"
    for value in ("", "9" * 5000, "4294967296.abc"):
        assert locked.get("/", headers={"Cookie": f"{name}={value}"}).url.path == "/sign-in"
    assert locked.post("/sign-in", data={"token": TOKEN}).url.path == "/"
    driver.clock.now += sign_ins.SECONDS
    assert locked.get("/").url.path == "/sign-in"


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["/sign-out", "/sign-in"])
def test_a_copy_of_the_cookie_ends_with_the_browsers_own(locked, ending):
    locked.post("/sign-in", data={"token": TOKEN})
    with client_of(str(locked.base_url)) as other:
        other.cookies.update(dict(locked.cookies))
        assert other.get("/").url.path == "/"
        locked.post(ending, data={"token": TOKEN})
        assert other.get("/").url.path == "/sign-in"


@pytest.mark.slow
def test_a_post_from_another_site_changes_nothing(locked, hub):
    locked.post("/sign-in", data={"token": TOKEN})
    del locked.headers["Origin"]
    for headers in ({}, {"Origin": "http://other.test"}, {"Sec-Fetch-Site": "same-site"}):
        response = locked.post("/tasks/shop/control", data={"action": "stop"}, headers=headers)
        assert response.status_code == 403
    assert hub.status("shop").run.state == "running"


def test_pages_and_errors_carry_a_strict_policy(web):
    for path in ("/", "/tasks/unknown", "/static/page.js"):
        policy = web.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy


def test_bad_addresses_get_a_page_that_says_why(web, driver):
    driver.start()
    for path, status, words in [
        ("/tasks/nope", 404, "Its tasks: shop"),
        ("/tasks/nope/items", 404, "Its tasks: shop"),
        ("/tasks/nope/changes", 404, "Its tasks: shop"),
        ("/tasks/nope/rules", 404, "Its tasks: shop"),
        ("/tasks/%00", 404, "no task"),
        ("/tasks/shop?run=99", 404, "no run 99"),
        ("/tasks/shop?dataset=99", 404, "no dataset 99"),
        (f"/tasks/shop/urls?after={10**30}", 400, "after"),
        ("/tasks/shop/urls?state=lost", 400, "state"),
        ("/tasks/shop/urls/story?url=javascript:1", 400, "no URL to crawl"),
        ("/tasks/shop/items/7", 404, "no item 7"),
        ("/tasks/shop/history?version=7", 404, "no version 7"),
        ("/new/unknown", 404, "draft has gone"),
        ("/static/unknown.css", 404, "no such file"),
    ]:
        response = web.get(path)
        assert (response.status_code, path) == (status, path)
        assert words in texts(response, "[role=alert]")[0]
