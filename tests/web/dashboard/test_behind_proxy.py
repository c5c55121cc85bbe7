"""The dashboard in Chromium, behind nginx with the configuration that the manual gives."""

import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.hub.driver import bundle
from tests.programs import free_port, listening, need, wait_for
from tests.web.dashboard.helpers import button
from tests.web.servers import served

MANUAL = Path(__file__).parents[3] / "docs/deployment.md"
TEXT = "pages: {item: {fields: {name: h2}}}"


@pytest.fixture
def proxy(tmp_path):
    """Gives its own address, and the port on which it expects the hub."""
    program, port, behind = need("nginx"), free_port(), free_port()
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=hub -keyout key.pem"
    subprocess.run([*make.split(), "-out", "fullchain.pem"], cwd=tmp_path, check=True)
    [server] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    local = {"443": f"127.0.0.1:{port}", "/etc/ssl/hub": tmp_path, ":8700": f":{behind}"}
    server = re.sub("|".join(local), lambda found: str(local[found[0]]), server)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f" http {{ access_log off; {folders} {server} }}"
    )
    with subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            wait_for(lambda: listening(port), "nginx to start")
            yield f"https://127.0.0.1:{port}", behind
        finally:
            nginx.terminate()


def test_signing_in_publishing_and_signing_out_through_tls(browser, proxy, hub, rules):
    address, port = proxy
    hub.publish(bundle(), "push")
    options = {"rules": str(rules), "token": "a-token"}
    with browser.new_context(ignore_https_errors=True) as context:
        tab = context.new_page()
        with served(hub, port, **options):
            tab.goto(f"{address}/tasks/shop/rules")
            tab.get_by_label("Token").fill("a-token")
            button(tab, "Sign in").click()
            expect(tab.locator("#verdict")).to_have_text("No errors")
            [cookie] = context.cookies()
            assert (cookie["secure"], cookie["httpOnly"]) == (True, True)

        tab.get_by_label("Rule file").fill(TEXT)
        button(tab, "Publish").click()
        expect(tab.get_by_role("alert")).to_contain_text("The hub does not answer (HTTP 502)")

        with served(hub, port, **options):
            button(tab, "Publish").click()
            expect(tab.locator("#notice")).to_contain_text("Published version 2")
            tab.goto(f"{address}/tasks/shop/history?version=1")
            button(tab, "Roll back to version 1").click()
            expect(tab.locator("#notice")).to_contain_text("Version 3 has the rules of version 1")
            button(tab, "Sign out").click()
            tab.wait_for_url(f"{address}/sign-in")
            assert context.cookies() == []

        with served(hub, port, **options):
            context.add_cookies([cookie])
            tab.goto(address)
            expect(tab.get_by_role("heading")).to_have_text("Sign in")
