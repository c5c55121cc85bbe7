"""A page that gives more than one request may hold, through a real worker and a real hub."""

from crawlerhub import Client
from tests.programs import free_port

ABOUT = "x" * 1_000_000
PAGES = {
    "index": {"follow": {"css": "a", "to": "table", "carry": {"about": "p"}}},
    "table": {"each": "li", "key": "name", "fields": {"name": "b"}},
}


def test_it_is_stored_by_the_listed_hub_that_is_up(project, served, site, monkeypatch):
    monkeypatch.chdir(project.folder)
    site["/"] = f"<p>{ABOUT}</p><a href='/table'>rows</a>"
    site["/table"] = "".join(f"<li><b>{number}</b></li>" for number in range(70))
    project.rule("t", {"start": site.url, "fetch": {"delay": 0}, "pages": PAGES})
    hubs = f"http://127.0.0.1:{free_port()},{served.url}"
    served.start()
    project.cli("run", "t", env={"CRAWLERHUB_URL": hubs})
    found = [(item["name"], item["about"] == ABOUT) for item in Client(url=hubs).items("t")]
    assert found == [(str(number), True) for number in range(70)]
