import pytest

from crawlerhub.protocol import http
from crawlerhub.protocol.calls import ROUTES
from tests.web.servers import Caller, served

FOR_WORKERS = {"lease", "report", "job", "log", "refusal", "run"}


@pytest.fixture
def guarded(hub):
    with served(hub, token="all", worker_token="work") as url, Caller(url) as caller:
        yield caller


def refusals(caller, authorization):
    """The status of each route that turns the caller away."""
    routes = {name: (route.method, route.path[1:]) for name, route in ROUTES.items()}
    routes |= {"stream": ("GET", "tasks/shop/items.jsonl"), "metrics": ("GET", "/metrics")}
    headers = {"Authorization": authorization}
    statuses = {
        name: caller.request(*route, headers=headers).status_code for name, route in routes.items()
    }
    return {name: status for name, status in statuses.items() if status in (401, 403)}


@pytest.mark.parametrize("authorization", [None, "Bearer", "Bearer al", "Bearer é", "Basic all"])
@pytest.mark.slow
def test_without_the_token_every_route_is_closed(guarded, authorization):
    assert refusals(guarded, authorization) == dict.fromkeys([*ROUTES, "stream", "metrics"], 401)


@pytest.mark.slow
def test_the_worker_token_opens_only_what_a_worker_needs(guarded):
    closed = {*ROUTES, "stream", "metrics"} - FOR_WORKERS
    assert refusals(guarded, "Bearer work") == dict.fromkeys(closed, 403)
    assert refusals(guarded, "Bearer all") == {}


@pytest.mark.slow
def test_health_and_the_description_need_no_token_under_any_name(guarded):
    for path in ("/healthz", "/openapi.json"):
        assert guarded.get(path, headers={"Host": "hub.example"}).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8700"}, 200),
        ({"Host": "[::1]:8700", "Origin": "http://[::1]:8700"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8700", "Origin": "http://localhost:3000"}, 403),
    ],
)
def test_without_a_token_a_foreign_host_or_origin_is_refused(api, hub, headers, status):
    assert api.post("tasks/shop/runs", headers=headers).status_code == status
    assert len(hub.runs("shop")) == (status == 200)


@pytest.mark.parametrize(
    "send", [bytes, lambda size: iter([b" " * size])], ids=["sized", "chunked"]
)
def test_a_body_past_the_limit_is_refused(api, monkeypatch, send):
    monkeypatch.setattr(http, "MAX_BODY", 2**20)
    answer = api.post("tasks/shop/urls", data=send(2**20 + 1))
    assert (answer.status_code, answer.json()) == (
        413,
        {"error": "A request's body may hold 1 MB."},
    )
