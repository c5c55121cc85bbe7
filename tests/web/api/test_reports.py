"""Reports as a faulty worker might send them."""

import json
from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from tests.hub.driver import SITE, bundle
from tests.web.servers import Caller, served

DEEP = json.loads('{"a":' * 250 + "1" + "}" * 250)
BAD = [
    {"outcome": "splendid"},
    {"status": "teapot"},
    {"status": -1},
    {"rest": None},
    {"rest": "NaN"},
    {"crawl_delay": -1},
    {"notes": {"many": 2**63}},
    {"final_url": "javascript:void(0)"},
    {"items": [["key", "no object"]]},
    {"items": [["key", DEEP]]},
    {"links": [["file:///notes.txt", "item"]]},
    {"links": [[f"{SITE}/\0", "item"]]},
    {"links": [[f"{SITE}/{'x' * 9000}", "item"]]},
    {"links": [[SITE, "it\0em"]]},
    {"links": [[SITE, "item", DEEP]]},
    {"links": [[SITE, "item", None, 2**40]]},
    {"links": [[SITE, "item", None, 0, True, {"form": [[]]}]]},
    {"links": [[SITE, "item", None, 0, True, {"distinct": 1}]]},
    {"snapshot": {"body": "not base64!", "content_type": ""}},
]
ODD = [
    {"reason": "a\0b", "etag": "\0", "digest": "\0", "notes": {"\0": 1}},
    {"items": [["k\0" * 3000, {"name": "\0"}]], "rest": -5},
    {"links": [[f"{SITE}/gone", "no such type"]]},
]


@pytest.mark.slow
def test_a_bad_report_fails_its_own_url_and_the_run_goes_on(database_url):
    reports = [*BAD, *ODD]
    with (
        closing(open_local_hub(Config(db=database_url))) as hub,
        served(hub) as url,
        Caller(url) as api,
    ):
        start = f"{SITE}/{{0..{len(reports) - 1}}}"
        hub.publish(bundle(start=start, fetch={"delay": 0, "concurrency": 32}))
        run = hub.start("shop")
        ask = {"worker": {"id": "a", "machine": "elsewhere", "pid": 1}, "limit": 100, "run": run}
        while (grant := api.post("leases", json={"ask": ask}).json())["state"] == "running":
            batch = [
                {"token": lease["token"], "outcome": "done"}
                | reports[int(lease["link"][0].rpartition("/")[2])]
                for lease in grant["leases"]
            ]
            stored = api.post("reports", json={"worker": "a", "reports": batch}).json()
            assert stored == [True] * len(batch)
        urls = {one.url: one for one in hub.urls("shop")}
    ends = [urls[f"{SITE}/{number}"] for number in range(len(reports))]
    assert [one.state for one in ends] == ["failed"] * len(BAD) + ["done"] * len(ODD)
    assert all(one.reason.startswith("the hub refused its report: ") for one in ends[: len(BAD)])


def test_a_report_that_the_database_refuses_does_not_hold_up_its_batch(api, hub):
    hub.publish(bundle(start=f"{SITE}/{{1..3}}"))
    hub.write(
        lambda tx: tx.run(
            "CREATE TRIGGER picky BEFORE INSERT ON items WHEN new.data LIKE '%/2%'"
            " BEGIN SELECT RAISE(ABORT, 'not this one'); END"
        )
    )
    hub.start("shop")
    ask = {"worker": {"id": "a", "machine": "elsewhere", "pid": 1}, "limit": 3}
    batch = [
        {"token": token, "outcome": "done", "items": [[url, {"url": url}]]}
        for lease in api.post("leases", json={"ask": ask}).json()["leases"]
        for token, url in [(lease["token"], lease["link"][0])]
    ]
    assert api.post("reports", json={"worker": "a", "reports": batch}).json() == [True] * 3
    assert [url.state for url in hub.urls("shop")] == ["done", "failed", "done"]
