"""A served hub that tests fill by playing workers, and a real browser to look at it."""

from contextlib import closing, contextmanager

import httpx
import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from tests.hub.driver import Clock, Driver
from tests.programs import need
from tests.web.servers import served

QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
def hub(tmp_path):
    with closing(open_local_hub(Config(db=f"sqlite:///{tmp_path}/hub.db"))) as hub:
        hub.context.clock = Clock()
        yield hub


@pytest.fixture
def driver(hub):
    return Driver(hub, hub.context.clock)


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules").mkdir()
    return tmp_path / "rules"


@pytest.fixture
def address(hub, rules):
    with served(hub, rules=str(rules)) as address:
        yield address


def client_of(address):
    """Sends what a browser would from one of the dashboard's own pages."""
    options = {"follow_redirects": True, "timeout": 120, "trust_env": False, "verify": False}
    return httpx.Client(base_url=address, headers={"Origin": address}, **options)


@pytest.fixture
def web(address):
    with client_of(address) as client:
        yield client


# Playwright keeps an event loop running in this thread, which other modules' tests cannot bear.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    program = need("chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET_BROWSER)


@pytest.fixture
def tab(browser):
    with watched_tab(browser) as page:
        yield page


@contextmanager
def watched_tab(browser):
    """Fails on an error in a script, or a breach of the dashboard's own policy."""
    faults = []

    def note(message):
        if "Content Security Policy" in message.text and "/frame" not in message.location["url"]:
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", note)
        yield page
    assert faults == []
