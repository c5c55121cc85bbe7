"""A call that reaches the hubs twice is carried out once."""

from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import UnavailableError
from crawlerhub.hub.services import receipts
from crawlerhub.protocol import http
from crawlerhub.protocol.client import HttpHub
from tests.hub.driver import SITE, bundle
from tests.sites import Reply


@pytest.fixture
def hub(database_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A rename or a delete acts on the folder of rules too.
    with closing(open_local_hub(Config(db=database_url))) as hub:
        hub.publish(bundle(start=f"{SITE}/old"))
        hub.publish(bundle())
        yield hub


def attempt(api, number, path, key="k" * 16, **body):
    return api.post(path, json=body, headers={http.ATTEMPT_HEADER: f"{key} {number}"})


CALLS = [
    ("rollback", {}),
    ("urls", {"links": [f"{SITE}/new"]}),
    ("runs", {}),
    ("run/stop", {}),
    ("rename", {"name": "store"}),
]


def test_a_repeated_call_gets_the_first_answer_and_does_nothing(api, hub):
    for path, body in CALLS:
        first, second = (attempt(api, number, f"tasks/shop/{path}", **body) for number in (1, 2))
        assert (first.status_code, second.text) == (200, first.text)
    assert (hub.status("store").version, len(hub.runs("store"))) == (3, 1)


def test_a_call_whose_hub_died_before_it_kept_the_answer_is_no_error(api, hub, monkeypatch):
    monkeypatch.setattr(receipts, "_LONGEST_ANSWER", 0)
    for path, body in CALLS:
        for number in (1, 2):
            assert attempt(api, number, f"tasks/shop/{path}", **body).status_code == 200
    assert (hub.status("store").version, len(hub.runs("store"))) == (3, 1)
    assert [attempt(api, n, "tasks/store/delete").status_code for n in (1, 2)] == [200, 200]


def test_a_hub_that_wakes_up_with_an_old_attempt_does_nothing(api, hub):
    assert attempt(api, 2, "tasks/shop/run/stop").status_code == 400
    hub.start("shop")
    assert attempt(api, 1, "tasks/shop/run/stop").status_code == 503
    assert hub.status("shop").run.state == "running"


def test_a_hub_that_wakes_up_within_a_call_stores_nothing_more(hub):
    def roll_back(resuming):
        return b"%d" % hub.rollback("shop")

    def overtaken(resuming):
        assert receipts.once(hub, "key", 2, roll_back) == b"3"
        return roll_back(resuming)

    with pytest.raises(UnavailableError, match="taken it over"):
        receipts.once(hub, "key", 1, overtaken)
    assert hub.status("shop").version == 3


def test_only_the_newest_receipts_are_kept(hub, monkeypatch):
    monkeypatch.setattr(receipts, "MOST", 2)
    for key in "abcd":
        receipts.once(hub, key, 1, lambda resuming: b"1")
    assert hub.context.database.read(lambda tx: tx.value("SELECT COUNT(*) FROM receipts")) == 2


def test_a_client_whose_answer_is_lost_gets_it_from_the_next_hub(api, hub, site):
    def lose_the_answer(hit):
        api.post(hit.path, data=hit.body, headers=dict(hit.headers)).raise_for_status()
        return Reply("", 502)

    site["/api/v1/tasks/shop/rollback"] = lose_the_answer
    with closing(HttpHub(f"{site.url},{api.url}")) as client:
        assert client.rollback("shop") == hub.status("shop").version == 3
