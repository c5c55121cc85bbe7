"""Suggesting for a URL: which further pages are fetched, and what is learned from them."""

import json
from itertools import pairwise

import pytest

from crawlerhub.errors import CrawlerhubError
from crawlerhub.learn.suggest.site import from_url
from crawlerhub.learn.suggest.writing import loaded, tried
from tests.learn.suggest.helpers import TEAS, cards, framed, page_of, rows
from tests.programs import need
from tests.sites import Reply, redirect

NEXT = '<a href="?page=2">Next page</a>'


@pytest.fixture(autouse=True)
def _in_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)


def detail(hit):
    name = hit.path.rpartition("/")[2].replace("%20", " ")
    # Only some pages have the first row, so a cell's place does not tell what it holds.
    award = "<tr><th>Award<td>Gold" * (name == "Assam")
    table = f"<table>{award}<tr><th>Estate<td>{name} hill<tr><th>Cups<td>{len(name)}</table>"
    return framed(table).replace("<h1>Teas", f"<h1>{name}")


def test_the_next_page_and_three_details_are_fetched_politely_and_shape_the_rule(site):
    row = '<li><a href="/tea/{name}">{name}</a> <a href="/by/{n}">Seller</a> <span>${n}.50</span>'
    site["/teas"] = framed(f"<ul>{rows(row)}</ul>{NEXT}")
    site["/teas?page=2"] = framed(
        f"<ul>{rows(row.replace('<span>', '<span>Sale</span> <span>'), ['Sencha', 'Uva'])}</ul>"
    )
    site["/tea/*"], site["/robots.txt"] = detail, "User-agent: *\nDisallow: /tea/Oolong"
    proposal = from_url(f"{site.url}/teas")

    asked = [hit.target for hit in site.hits()]
    assert asked == ["/teas", "/tea/Assam", "/tea/Earl%20Grey", "/teas?page=2"]
    assert min(b.time - a.time for a, b in pairwise(site.hits())) > 0.2
    assert "forbidden by robots.txt" in proposal.doubts[0]
    assert {name: len(pages) for name, pages in proposal.samples.items()} == {
        "list": 2,
        "detail": 2,
    }
    second = tried(proposal.rule, proposal.samples["list"][1])
    assert [(link.url, link.carry["price"]) for link in second.links] == [
        (f"{site.url}/tea/Sencha", 1.5),
        (f"{site.url}/tea/Uva", 2.5),
    ]
    assert {"estate", "cups"} <= loaded(proposal.rule).pages["detail"].fields.keys()


def test_a_next_page_that_repeats_and_links_that_add_nothing_are_left_out(site, sites):
    site["/teas"], site["/tea/*"] = framed(cards() + NEXT), framed("<p>Sold here.</p>")
    (old := sites())["/"] = redirect(f"{site.url}/teas")
    with pytest.raises(CrawlerhubError, match="HTTP 404"):
        from_url(f"{old.url}/gone")
    proposal = from_url(f"{old.url}/")
    rule = loaded(proposal.rule)
    assert [link.url for link in rule.start_links()] == [f"{site.url}/teas"]
    assert proposal.doubts == [
        f"`next` is left out, since {site.url}/teas?page=2 has the same rows."
    ]
    first = tried(proposal.rule, proposal.samples["list"][0])
    assert (len(first.items), first.links) == (len(TEAS), [])


def test_links_to_another_host_are_not_fetched(site, sites):
    other = sites()
    site["/teas"] = framed(cards().replace('href="/', f'href="{other.url}/'))
    assert "lead to other hosts" in from_url(f"{site.url}/teas").doubts[0]
    assert other.log == []


def test_a_drawn_page_is_rendered_and_its_json_request_is_offered(site):
    need("chromium")
    site["/teas"] = framed(
        """<ul id="teas"></ul><script>
        fetch("/hello");
        fetch("/api", {method: "POST", body: JSON.stringify({page: 1})})
          .then(answer => answer.json()).then(data => teas.innerHTML = data.hits
          .map(tea => `<li><b>${tea.name}</b> <span>$${tea.id}.50</span>`).join(""));</script>"""
    )

    def api(hit):
        names = [TEAS[:5], TEAS[5:]][json.loads(hit.body)["page"] - 1]
        hits = [{"id": TEAS.index(name), "name": name} for name in names]
        return Reply(json.dumps({"hits": hits}), type="application/json")

    site["/api"] = api
    site["/hello"] = Reply(
        '[{"greeting": "Hello"}, {"greeting": "Hallo"}]', type="application/json"
    )
    proposal = from_url(f"{site.url}/teas")
    assert proposal.render
    assert len(tried(proposal.rule, proposal.samples["list"][0]).items) == 5
    [start] = loaded(proposal.api_rule).start_links()
    assert (start.url, start.extra["method"]) == (f"{site.url}/api", "POST")
    assert "next: {param: page}" in proposal.api_rule
    found = tried(proposal.api_rule, page_of({"hits": [{"id": 9, "name": "Uva"}]}))
    assert found.items[0].data["name"] == "Uva"


def test_a_password_in_the_url_is_sent_with_every_page(site):
    def private(answer):
        refusal = Reply("", 401, {"WWW-Authenticate": "Basic"})
        return lambda hit: answer(hit) if hit.headers["Authorization"] else refusal

    site["/teas"], site["/tea/*"] = private(lambda _: framed(cards())), private(detail)
    proposal = from_url(site.url.replace("//", "//ann:sesame@") + "/teas")
    assert list(loaded(proposal.rule).pages) == ["list", "detail"]
