import json
import subprocess

import pytest

from tests.programs import free_port, listening, need, wait_for
from tests.sites import Reply


@pytest.fixture
def proxied(site, tmp_path):
    """A webhook behind nginx, which takes bodies of 1 MB by default."""
    port, kinds = free_port(), ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    server = f"server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {site.url}; }} }}"
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f" http {{ access_log off; {folders} {server} }}"
    )
    site["/"] = "ok"
    command = [need("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as nginx:
        try:
            wait_for(lambda: listening(port), "nginx to start")
            yield {"webhook": f"http://127.0.0.1:{port}/"}
        finally:
            nginx.terminate()


def changes(site):
    return [one for hit in site.hits() for one in json.loads(hit.body)["changes"]]


def named(names):
    return [{"name": name} for name in names]


def test_batches_split_until_they_pass_a_proxy_each_change_once_and_in_order(sender, site, proxied):
    items = [{"name": str(number), "text": "x" * 100_000} for number in range(40)]
    items[7]["text"] *= 30
    status = sender.send(proxied, *items)
    assert (status.error, status.waiting, status.set_aside) == (None, 0, 1)
    assert [one["key"] for one in changes(site)] == [str(n) for n in range(40) if n != 7]


def test_old_values_do_not_keep_a_change_from_passing(sender, site, proxied):
    small = [item | {"text": "x"} for item in named("abcdef")]
    large = [item | {"text": "x" * 1_100_000} for item in named("ag")]
    assert sender.send(proxied, *small[1:], *large).set_aside == 2
    assert sender.send(proxied, *small).set_aside == 0
    assert [
        (one["change"], one["item"], one["before"], one["trimmed"]) for one in changes(site)[5:]
    ] == [
        ("changed", small[0], None, True),
        ("removed", {}, None, True),
    ]


def test_a_batch_is_bounded_in_bytes(sender, site):
    site["/"] = "ok"
    sender.send({"webhook": site.url}, *(one | {"text": "x" * 2**20} for one in named("abcde")))
    assert [len(json.loads(hit.body)["changes"]) for hit in site.hits()] == [2, 2, 1]


@pytest.mark.parametrize(("code", "good"), [(400, 0), (413, 0), (413, 1), (422, 3)])
def test_a_target_that_comes_to_refuse_everything_loses_nothing(sender, site, code, good):
    site["/"] = ["ok"] * good + [Reply(status=code)]
    output = {"webhook": site.url, "batch": 2}
    status = sender.send(output, *named("abcdefgh"))
    assert (status.waiting, status.set_aside) == (8 - 2 * good, 0)
    assert status.error == f"it answered HTTP {code}"
    site["/"], seen = "ok", len(changes(site))
    sender.send(output, *named("abcdefgh"))
    assert [one["key"] for one in changes(site)[seen:]] == list("abcdefgh"[2 * good :])


@pytest.mark.parametrize("code", [401, 403, 404, 429, 500, 502])
def test_a_wrong_password_or_an_outage_neither_splits_a_batch_nor_sets_aside(sender, site, code):
    site["/"] = ["ok", Reply(status=code), "ok"]
    status = sender.send({"webhook": site.url, "batch": 2}, *named("abcd"))
    assert (status.waiting, status.set_aside, len(site.hits())) == (2, 0, 2)


@pytest.mark.parametrize("refusals", range(1, 6))
def test_a_target_that_recovers_in_mid_batch_has_nothing_set_aside(sender, site, refusals):
    site["/"] = [Reply(status=400)] * refusals + ["ok"]
    status = sender.send({"webhook": site.url}, *named("abcd"))
    assert (status.delivered, status.set_aside) == (4, 0)


@pytest.mark.parametrize("names", ["XYab", "abXY", "aXbY"])
@pytest.mark.parametrize("batch", [1, 500])
def test_a_bad_change_is_found_wherever_it_stands(sender, site, names, batch):
    def answer(hit):
        is_bad = any(one["key"].isupper() for one in json.loads(hit.body)["changes"])
        return Reply(status=422 if is_bad else 200)

    site["/"] = answer
    status = sender.send({"webhook": site.url, "batch": batch}, *named(names))
    assert (status.delivered, [one.key for one in status.last_set_aside]) == (2, ["Y", "X"])
