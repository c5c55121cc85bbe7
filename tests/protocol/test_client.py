"""What the client makes of hubs, proxies and strangers. The contract suite covers the rest."""

import ssl
from contextlib import closing

import pytest
import trustme

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import NotFoundError, RuleError, UnavailableError, UsageError
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import ROUTES, ManagedHub
from crawlerhub.protocol.client import HttpHub
from crawlerhub.rules import Bundle
from tests.hub.driver import SITE, Clock, Driver, bundle, product
from tests.programs import free_port
from tests.sites import Reply, redirect
from tests.web.servers import served


@pytest.fixture
def hub(tmp_path):
    with (
        closing(open_local_hub(Config(db=f"sqlite:///{tmp_path}/hub.db"))) as local,
        served(local) as url,
        closing(HttpHub(url + "/")) as client,
    ):
        yield client


def test_every_call_of_the_protocol_has_a_route_and_a_method_in_the_client():
    calls = {name for name in dir(ManagedHub) if not name.startswith("_")}
    assert calls - {"close"} == ROUTES.keys()
    assert calls <= vars(HttpHub).keys()


@pytest.mark.slow
def test_a_rule_error_keeps_its_file_and_line(hub):
    with pytest.raises(RuleError) as caught:
        hub.publish(Bundle("shop", "shop.yaml", {"shop.yaml": "pages:\n  a:\n    feilds: {}\n"}))
    assert (caught.value.file, caught.value.line) == ("shop.yaml", 3)


@pytest.mark.slow
def test_any_name_of_a_task_survives_the_path(hub):
    hub.publish(bundle("书 50%?#{run}"))
    assert hub.status("书 50%?#{run}").version == 1


@pytest.mark.slow
def test_a_path_in_place_of_a_task_reaches_no_other_route(hub):
    hub.publish(bundle())
    for name in ("rules/shop.yaml", "shop/runs", ""):
        with pytest.raises(NotFoundError, match="has no task"):
            hub.status(name)


@pytest.mark.slow
def test_reports_that_cannot_be_sent_together_go_apart_in_parts_or_fail_alone(hub, monkeypatch):
    driver = Driver(hub, Clock())
    driver.start(start=f"{SITE}/{{1..5}}")
    monkeypatch.setattr(http, "MAX_BODY", 3000)
    monkeypatch.setattr(http, "PART_BYTES", 1500)
    sizes = [product(f"{size}", text="x" * size) for size in (2000, 2001, 4000)]
    reports = [*sizes, product("odd", value=object()), product("half \ud800")]
    assert driver.report(*zip(driver.lease(), reports, strict=True)) == [True] * 5
    assert driver.names() == ["2000", "2001", "4000", "half \ufffd"]
    assert [url.state for url in hub.urls("shop")] == ["done", "done", "done", "failed", "done"]


@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        (Reply("<h1>Bad gateway</h1>", 502), UnavailableError, "HTTP 502"),
        (Reply("Slow down", 429), UnavailableError, "HTTP 429"),
        (Reply('{"error": "Disk full."}', 503), UnavailableError, "Disk full."),
        (
            Reply("[", headers={"Content-Length": "9", "Connection": "close"}),
            UnavailableError,
            "Inc",
        ),
        (Reply("<h1>Welcome</h1>"), UsageError, "CRAWLERHUB_URL must be"),
        (Reply("[]", 404), UsageError, "CRAWLERHUB_URL must be"),
        (redirect("/sign-in"), UsageError, "a redirect to /sign-in"),
    ],
)
def test_only_what_may_pass_counts_as_unavailable(site, reply, error, cause):
    site["/hub/api/v1/tasks"] = reply
    with closing(HttpHub(f"{site.url}/hub")) as hub, pytest.raises(error, match=cause):
        hub.tasks()


def test_a_hub_that_is_down_is_unavailable():
    with pytest.raises(UnavailableError, match="does not answer: Connection refused"):
        HttpHub(f"http://127.0.0.1:{free_port()}").tasks()


def test_a_certificate_is_verified(sites, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    site = sites(tls=context)
    site["/api/v1/tasks"] = "[]"
    with pytest.raises(UsageError, match="REQUESTS_CA_BUNDLE"):
        HttpHub(site.url, "token").tasks()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with closing(HttpHub(site.url, "token")) as hub:
        assert hub.tasks() == []
    assert [hit.headers["Authorization"] for hit in site.log] == ["Bearer token"]


def test_a_local_hub_is_not_reached_through_the_crawl_proxy(hub, site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "elsewhere.test")
    with closing(HttpHub(hub.url)) as client:
        assert client.tasks() == []


@pytest.mark.parametrize(
    ("url", "token"),
    [("hub:8700", None), ("http://me:secret@hub", None), ("http://hub", "a secret")],
)
def test_a_bad_url_or_token_is_refused_without_being_shown(url, token):
    with pytest.raises(UsageError) as caught:
        HttpHub(url, token)
    assert "secret" not in str(caught.value)
