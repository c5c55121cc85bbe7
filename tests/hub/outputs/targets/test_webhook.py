import base64
import hmac
import json
import logging

import pytest

from tests.programs import free_port
from tests.sites import Reply, redirect


@pytest.mark.parametrize("secret", ["sesame", "whsec_" + base64.b64encode(b"sesame").decode()])
def test_batches_are_signed_and_carry_the_headers(sender, site, monkeypatch, secret):
    monkeypatch.setenv("CRAWLERHUB_SECRET_KEY", secret)
    site["/hook"] = Reply(status=204)
    output = {"webhook": f"{site.url}/hook", "secret": "${secret.KEY}", "batch": 2}
    sender.send(output | {"headers": {"X-Task": "${task}"}}, *({"name": name} for name in "abc"))
    assert [len(json.loads(hit.body)["changes"]) for hit in site.hits()] == [2, 1]
    for hit in site.hits():
        signed = f"{hit.headers['webhook-id']}.{hit.headers['webhook-timestamp']}.".encode()
        expected = base64.b64encode(hmac.digest(b"sesame", signed + hit.body, "sha256")).decode()
        assert (hit.headers["webhook-signature"], hit.headers["X-Task"]) == (
            f"v1,{expected}",
            "shop",
        )


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply(status=500), "it answered HTTP 500"),
        (redirect("/elsewhere"), "it answered HTTP 302"),
        (Reply(delay=30), "it does not answer: timed out"),
    ],
)
def test_a_batch_that_is_not_taken_is_sent_again_as_it_was(sender, site, reply, error):
    site["/hook"] = [reply, "ok"]
    output = {"webhook": f"{site.url}/hook"}
    status = sender.send(output | {"timeout": 0.2 if reply.delay else 30}, {"name": "a"})
    assert (status.error, status.waiting) == (error, 1)
    status = sender.send(output, {"name": "a"})
    assert (status.error, status.waiting, status.delivered) == (None, 0, 1)
    first, second = site.hits()
    assert first.body == second.body


def test_a_secret_url_is_neither_stored_nor_logged(sender, site, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    site["/*"] = "ok"
    for name, base in enumerate([f"http://127.0.0.1:{free_port()}", "http://", site.url]):
        monkeypatch.setenv("CRAWLERHUB_SECRET_HOOK", f"{base}/hunter")
        status = sender.send({"webhook": "${secret.HOOK}"}, {"name": str(name)})
        assert bool(status.error) == (base != site.url)
    stored = b"".join(file.read_bytes() for file in (sender.folder / "own").iterdir())
    assert b"hunter" not in stored + caplog.text.encode()


def test_a_missing_secret_is_named(sender):
    status = sender.send({"webhook": "${secret.ABSENT}"}, {"name": "a"})
    assert "set the variable CRAWLERHUB_SECRET_ABSENT" in status.error
