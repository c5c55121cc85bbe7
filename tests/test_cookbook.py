"""Each recipe of the cookbook, as it is printed, does its job through the real spider."""

import hmac
import json
import re
import time
from base64 import b64encode
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import jsonschema_rs
import pytest

from crawlerhub.rules.schema.json_schema import json_schema
from crawlerhub.rules.yaml.reader import parse
from tests.extract.documents.files.sample_files import calendar_of, pdf_of, workbook_of
from tests.programs import need
from tests.sites import Reply, page

COOKBOOK = (Path(__file__).parents[1] / "docs/cookbook.md").read_text("utf-8")
RECIPES = {
    section.partition("\n")[0]: dict(re.findall(r"^```(\w+)\n(.*?)^```", section, re.S | re.M))
    for section in COOKBOOK.split("\n## ")[1:]
}


@pytest.fixture
def cook(project, site):
    """Crawls the site with a recipe, at no delay, and gives the items without `_` keys."""

    def crawl(name, *options, edits=None, **keywords):
        text = RECIPES[name]["yaml"]
        for old, new in {"https://example.com": site.url, **(edits or {})}.items():
            text = text.replace(old, new)
        project.rule("_quick", "fetch: {delay: 0}")
        project.rule("job", f"extends: _quick.yaml\n{text}")
        crawl.result = project.crawl("job", *options, **keywords)
        return [{k: v for k, v in item.items() if k[0] != "_"} for item in project.items("job")]

    return crawl


def data(value, **options):
    return Reply(json.dumps(value), type="application/json", **options)


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_is_short_and_fits_the_schema(name):
    text = RECIPES[name]["yaml"]
    assert len(text.splitlines()) < 30
    jsonschema_rs.validator_for(json_schema()).validate(parse(text, "t.yaml").data())


def test_a_gazette_stops_at_older_rows_and_keeps_its_history(cook, project, site):
    # No run of the test may straddle midnight, so the zone is one in which it is about noon.
    zone = f"Etc/GMT{time.gmtime().tm_hour - 12:+d}"
    today = datetime.now(ZoneInfo(zone)).date()
    days = [today - timedelta(back) for back in range(70)]

    def listing(hit):
        number = int(hit.query.get("page", 0))
        month = [day for day in days if hit.path.endswith(f"{day:%Y/%m}")]
        rows = "".join(
            f"<tr class=notice><td class=id>{day}<td class=day>{day:%d/%m/%Y}<td class=fee>1250"
            for day in month[3 * number :][:3]
        )
        more = f"<a class=next href='?page={number + 1}'>" * (len(month) > 3 * number + 3)
        return f"<table>{rows}</table>{more}"

    site["/gazette/*"] = listing
    recipe, at_noon = "A gazette, month by month", {"America/Sao_Paulo": zone}
    assert len(cook(recipe, edits=at_noon | {"-7d": "-40d"})) == 41
    site.log.clear()
    items = cook(recipe, edits=at_noon)
    assert sorted(item["day"] for item in items) == sorted(map(str, days[:41]))
    assert {"id": str(today), "day": str(today), "fee": 12.5} in items
    assert 3 <= len(site.hits()) <= 4


def test_meetings_get_the_documents_of_their_day(cook, site):
    site["/meetings"] = """<table><tr class=meeting>
        <td class=title>Full Board<td class=date>March 4, 2024<td class=time>6:30 pm
        <tr class=meeting>
        <td class=title>Parks<td class=date>July 1, 2024<td class=time>9:00 a.m."""
    site["/documents"] = """<li><time>2024-03-04</time><a href=agenda.pdf>a</a>
        <li><time>3/4/2024</time><a href=minutes.pdf>m</a><li><a href=undated.pdf>u</a>"""
    assert cook("Meetings joined with their documents") == [
        {
            "title": "Full Board",
            "kind": "board",
            "start": "2024-03-04T18:30:00-06:00",
            "documents": [f"{site.url}/agenda.pdf", f"{site.url}/minutes.pdf"],
        },
        {
            "title": "Parks",
            "kind": "committee",
            "start": "2024-07-01T09:00:00-05:00",
            "documents": [],
        },
    ]


def test_products_without_a_rating_are_items_too(cook, site):
    site["/products"] = """<div class=product data-id=1><h2>Mug</h2></div>
        <div class=product><h2>Jug</h2></div><div class=product data-id=3><h2>Pot</h2></div>"""
    site["/api/ratings/1"] = [Reply("", 503), data({"stars": 4.5})]
    assert cook("Ratings from an API") == [
        *({"name": "Mug", "rating": 4.5}, {"name": "Jug", "rating": None}),
        {"name": "Pot", "rating": None},
    ]
    assert len(site.hits("/api/ratings/3")) == 1
    assert "rating: no link to request" in cook.result.out + cook.result.err
    assert "rating: request gave nothing, HTTP 404" in cook.result.out + cook.result.err


def test_each_author_is_fetched_once(cook, site):
    def quotes(hit):
        number = int(hit.query.get("page", 0))
        rows = "".join(
            f"<p class=quote><i class=text>q{n}</i><a class=about href=/author/{n * 7 % 50}>by</a>"
            for n in range(10 * number, 10 * number + 10)
        )
        return rows + f"<a class=next href='?page={number + 1}'>next</a>" * (number < 9)

    site["/quotes"] = quotes
    site["/author/*"] = lambda hit: f"<h1>{hit.path}</h1><p class=born>March 14, 1879"
    assert {item["text"]: item["author"] for item in cook("Quotes with their authors")} == {
        f"q{n}": {"name": f"/author/{n * 7 % 50}", "born": "1879-03-14"} for n in range(100)
    }
    assert sum(hit.path.startswith("/author/") for hit in site.log) == 50


def test_a_store_finder_gives_parents_keys_and_packed_values(cook, site):
    halls = [{"name": "1"}, {"name": "2"}]
    site["/cinemas.json"] = data({"cinemas": [{"name": "Rex", "halls": halls}]})
    packed = b64encode(json.dumps({"address": {"city": "Malmö"}}).encode()).decode()
    site["/stores.json"] = data({"stores": {"s-17": {"details": packed}}})
    assert sorted(cook("A store finder"), key=str) == [
        *({"cinema": "Rex", "hall": "1"}, {"cinema": "Rex", "hall": "2"}),
        {"id": "s-17", "city": "Malmö"},
    ]


def test_only_stores_with_a_new_lastmod_are_fetched_again(cook, site):
    def sitemap(*lastmods):
        entries = (
            f"<url><loc>{site.url}/store/{n}</loc><lastmod>{day}</lastmod></url>"
            for n, day in enumerate(lastmods)
        )
        return f"<urlset>{''.join(entries)}</urlset>"

    maps = (f"<sitemap><loc>{site.url}/{name}.xml</loc></sitemap>" for name in ("stores", "blog"))
    site["/sitemap.xml"] = f"<sitemapindex>{''.join(maps)}</sitemapindex>"
    site["/stores.xml"] = [sitemap("2024-01-01", "2024-01-01"), sitemap("2024-01-01", "2024-02-02")]
    site["/store/*"] = lambda hit: (
        f"""<div itemscope itemtype="https://schema.org/Restaurant">
        <h1 itemprop=name>{hit.path} {hit.nth}</h1>
        <p itemprop=address itemscope itemtype="https://schema.org/PostalAddress">
        <span itemprop=addressLocality>Oslo</span></p></div>"""
    )
    cook("Stores from a sitemap")
    assert sorted(cook("Stores from a sitemap"), key=str) == [
        {"name": "/store/0 1", "kind": "Restaurant", "town": "Oslo"},
        {"name": "/store/1 2", "kind": "Restaurant", "town": "Oslo"},
    ]
    assert not site.hits("/blog.xml")


def test_an_expiring_token_is_renewed_and_kept_nowhere(cook, project, site):
    uses = {}

    def token(hit):
        assert hit.form["client_secret"] == "sesame-sesame"
        uses[f"Bearer tok3n-abcdef-{hit.nth}"] = 2
        return data({"access_token": f"tok3n-abcdef-{hit.nth}"})

    def orders(hit):
        sent, number = hit.headers["Authorization"], int(hit.query.get("page", 0))
        uses[sent] = uses.get(sent, 0) - 1
        if uses[sent] < 0:
            return Reply("", 401)
        link = {"Link": f'</api/orders?page={number + 1}>; rel="next"'} if number < 5 else {}
        return data([{"id": number}], headers=link)

    site["/oauth/token"], site["/api/orders"] = token, orders
    env = {"CRAWLERHUB_SECRET_CLIENT": "sesame-sesame"}
    items = cook("An API with an OAuth token", "-L", "DEBUG", env=env)
    assert (items, len(site.hits("/oauth/token"))) == ([{"id": n} for n in range(6)], 3)
    stored = b"".join(path.read_bytes() for path in project.folder.glob(".crawlerhub/hub.db*"))
    assert b"/api/orders" in stored
    assert b"tok3n" not in stored + cook.result.err.encode()


def test_a_site_that_refuses_is_left_alone_until_it_relents(cook, site):
    def item(hit):
        hits = site.hits()
        refusing = len(hits) > 10 and hit.time < hits[10].time + 2
        return Reply("", 403) if refusing else page(hit.path)

    site["/item/*"] = item
    assert len(cook("A site that refuses us for a while")) == 25
    began = site.hits()[10].time
    assert sum(began <= hit.time < began + 2 for hit in site.hits()) <= 4  # Those under way.


def test_every_view_of_an_application_is_read(cook, site):
    need("chromium")
    site["/offers"] = lambda hit: data(
        [f"{hit.query['page']}{letter}" for letter in "ab"], delay=0.1
    )
    site["/app"] = """<ul></ul><button class=next onclick="show(at + 1)">Next</button><script>
        let at;
        async function show(number) {
            const list = document.querySelector('ul');
            at = number, list.innerHTML = 'Loading';
            const names = await (await fetch('/offers?page=' + at)).json();
            list.innerHTML = names.map(name => `<li class=offer>${name}</li>`).join('');
            document.querySelector('button').disabled = at == 3;
        }
        show(1)</script>"""
    items = cook("A single-page application")
    assert [item["name"] for item in items] == ["1a", "1b", "2a", "2b", "3a", "3b"]


def test_files_are_read_as_data(cook, site):
    site["/notices"] = "<a class=notice href=/n/1.pdf>Road works</a>"
    site["/n/1.pdf"] = Reply(pdf_of("Closed on Monday"), type="application/pdf")
    sheet = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    site["/prices.xlsx"] = Reply(workbook_of(Tea=[["Name", "Price"], ["Assam", 3.2]]), type=sheet)
    event = "UID:1\nSUMMARY:Fair\nDTSTART:20240304T100000Z"
    site["/events.ics"] = Reply(calendar_of(event), type="text/calendar")
    site["/manual/"] = "<main><h1>Use</h1><p>See <a href=more>more</a>.</p></main>"
    assert sorted(cook("PDF, Excel, a calendar and a manual"), key=str) == [
        {"name": "Assam", "price": 3.2},
        {"text": f"# Use\n\nSee [more]({site.url}/manual/more)."},
        {"title": "Fair", "start": "2024-03-04T10:00:00+00:00"},
        {"title": "Road works", "text": "Closed on Monday"},
    ]


def test_a_hook_signs_every_request(cook, project, site):
    def search(hit):
        expected = hmac.new(b"k", (site.url + hit.target).encode() + hit.body, "sha256").hexdigest()
        if hit.headers["X-Signature"] != expected:
            return Reply("", 400)
        number = json.loads(hit.body)["page"]
        return data({"hits": [{"n": number}] * (number <= 3)})

    site["/api/search"] = search
    project.write("signing.py", RECIPES["An API that wants a signature"]["python"])
    env = {"CRAWLERHUB_PLUGINS": "signing", "API_KEY": "k"}
    assert cook("An API that wants a signature", env=env) == [{"n": 1}, {"n": 2}, {"n": 3}]
