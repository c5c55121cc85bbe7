import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from crawlerhub.protocol.calls import ROUTES, ManagedHub
from crawlerhub.protocol.client import HttpHub
from tests.hub.driver import SITE, Clock, Driver, bundle, done

NAMES = [str(number) for number in range(1200)]


@pytest.fixture
def crawled(hub):
    return Driver(hub, Clock()).crawl({"/": done(items=[{"name": name} for name in NAMES])})


def test_every_call_of_the_protocol_has_a_route_and_a_client_method(api):
    calls = {name for name in dir(ManagedHub) if not name.startswith("_")} - {"close"}
    assert calls == ROUTES.keys()
    assert calls <= vars(HttpHub).keys()
    paths = api.get("/openapi.json").json()["paths"].values()
    assert calls < {operation["operationId"] for path in paths for operation in path.values()}


def test_items_are_paged_by_the_last_id(api, crawled):
    names, after = [], 0
    while batch := api.get("tasks/shop/items", params={"after": after, "limit": 500}).json():
        names += [item["data"]["name"] for item in batch]
        after = batch[-1]["id"]
    assert names == NAMES


@pytest.mark.parametrize(("query", "count"), [("", 1200), ("?limit=700", 700), ("?limit=0", 0)])
def test_items_are_streamed_as_json_lines(api, crawled, query, count):
    lines = api.get(f"tasks/shop/items.jsonl{query}", stream=True).iter_lines()
    assert [json.loads(line)["name"] for line in lines] == NAMES[:count]


def test_a_call_whose_arguments_all_have_defaults_needs_no_body(api):
    run = api.post("tasks/shop/runs").json()
    assert api.post("tasks/shop/run/pause").json()["state"] == "paused"
    assert api.get(f"runs/{run}").json()["state"] == "paused"


def test_an_added_link_is_a_url_or_an_object(api, hub):
    links = [f"{SITE}/1", {"url": f"{SITE}/2", "page": "item", "carry": {"n": 2}}, "nonsense"]
    added = api.post("tasks/shop/urls", json={"links": links}).json()
    assert added == {"new": 2, "known": 0, "rejected": [["nonsense", "no http:// or https://"]]}
    assert [url.page for url in hub.urls("shop")] == ["list", "item"]


def test_published_rules_count_as_pushed(api, hub):
    assert api.post("tasks", json={"bundle": vars(bundle("other"))}).json() == 1
    assert hub.history("other")[0].origin == "push"


def rules(task="x", text="{}"):
    return json.dumps({"bundle": {"task": task, "main": "x.yaml", "files": {"x.yaml": text}}})


@pytest.mark.parametrize(
    ("call", "body", "status", "cause"),
    [
        ("GET tasks/shoe", None, 404, "Its tasks: shop"),
        ("GET tasks/shoe/items.jsonl", None, 404, "Its tasks: shop"),
        ("GET nothing", None, 404, "/openapi.json"),
        ("DELETE tasks", None, 405, "/openapi.json"),
        ("GET runs/one", None, 400, "`run`: Input should be a valid integer"),
        ("GET runs/" + "9" * 30, None, 400, "cannot hold"),
        ("GET tasks/shop/items?limit=10001", None, 400, "`limit`: Input should be less"),
        ("GET tasks/shop/items?limt=1", None, 400, "`limt`"),
        ("GET tasks/shop/items?params=city", None, 400, "`params` is not JSON"),
        ("GET tasks/shop/urls?state=lost", None, 400, "'pending', 'leased'"),
        ("POST tasks/shop/run/explode", None, 400, "'pause', 'resume' or 'stop'"),
        ("POST tasks/shop/urls", "{", 400, "not JSON"),
        ("POST tasks/shop/urls", b"\xff", 400, "not JSON"),
        ("POST tasks/shop/urls", "[]", 400, "JSON object"),
        ("POST tasks/shop/urls", "{}", 400, "`links`: Field required"),
        ("POST tasks/shop/urls", '{"links": ' + "[" * 500 + "]" * 500 + "}", 400, "nested"),
        ("POST tasks/shop/urls", json.dumps({"links": [SITE] * 10_001}), 400, "to 10000 entries"),
        ("POST tasks", rules(text="pages: ["), 422, "x.yaml:"),
        ("POST tasks", rules(task="../x"), 400, "no slash"),
        ("POST leases", '{"ask": {"limit": NaN}}', 400, "not JSON"),
        ("POST reports", '{"worker": "a\\u0000", "reports": []}', 400, "printable"),
        ("POST reports", '{"worker": "a", "reports": [{}]}', 400, "`token`"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_refused_with_its_cause(api, call, body, status, cause):
    answer = api.request(*call.split(), data=body)
    assert answer.status_code == status
    assert cause in answer.json()["error"]


def test_metrics_show_tasks_and_workers(api, crawled):
    families = text_string_to_metric_families(api.get("/metrics").text)
    values = {
        (one.name.removeprefix("crawlerhub_"), *sorted(one.labels.values())): one.value
        for family in families
        for one in family.samples
    }
    assert values["items", "shop"] == 1200
    assert values["urls", "done", "shop"] == values["worker_pages_total", "a"] == 1
    assert (values["run_state", "finished", "shop"], values["run_state", "failed", "shop"]) == (
        1,
        0,
    )
