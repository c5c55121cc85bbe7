import gzip
import json

import pytest

from tests.programs import free_port
from tests.sites import Reply, redirect

MUG = """<div class=card><h1>Mug</h1><p class=price>ask us</p><img></div>
<table><tr><th>Size</th><td>L</td></tr></table><a href="/p/2">more</a>"""


def rule(project, page, **top):
    project.rule("t", {**top, "pages": {"page": page, "other": {"fields": {"b": "b"}}}})


def test_json_holds_the_items_and_links_and_nothing_is_stored(cli, project, site):
    site["/p/1"] = MUG
    page = {"fields": {"name": "h1"}, "follow": {"css": "a", "to": "other"}}
    rule(project, page, start="http://localhost/")
    assert json.loads(cli("try", "t", f"{site.url}/p/1", "--json").out) == {
        "items": [{"name": "Mug", "_url": f"{site.url}/p/1", "_page": "page"}],
        "links": [{"url": f"{site.url}/p/2", "to": "other"}],
    }
    assert not (project.folder / ".crawlerhub").exists()


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (
            ".card > p.cost b",
            "`.card > p.cost b` matches nothing; its start `.card > p` has 1 match",
        ),
        ("//div/p[@id='x']/b", "its start `//div/p` has 1 match"),
        ({"css": "img", "attr": "src"}, "`attr src` finds nothing in '<img>'"),
        ({"css": "p", "regex": r"\d+"}, r"`regex \d+` finds nothing in 'ask us'"),
        ({"css": "p", "as": "int", "default": 0}, "0  <- `as int` makes nothing of 'ask us'"),
        ({"label": "Colour"}, "beside the label 'Colour'"),
        ("img, a", "the first match is empty, but a later one is not"),
        (["h2", {"jsonld": "Product"}], "`h2` matches nothing; then no JSON-LD object"),
    ],
)
def test_an_empty_field_names_the_step_that_lost_it(cli, project, spec, cause):
    rule(project, {"fields": {"name": "h1", "x": spec}})
    lines = cli("try", "t", project.write("mug.html", MUG)).out.splitlines()
    assert '  name  "Mug"' in lines
    assert cause in next(line for line in lines if line.startswith("  x "))


def test_missing_rows_links_and_keys_are_explained(cli, project):
    rule(project, {"each": "data.row", "fields": {"n": "n"}, "next": "more"})
    out = cli("try", "t", project.write("a.json", '{"data": {"rows": []}}')).out
    assert "each: `data.row` matches nothing; its start `data` has 1 match; the keys there" in out
    assert "next: `more` matches nothing" in out


def test_the_links_of_several_values_are_listed_in_page_order(cli, project):
    rule(project, {"follow": [".b", {"css": ".a", "to": "other"}], "next": ".n"})
    body = "".join(f"<a class={name} href=/{n}>x</a>" for n, name in enumerate("nabab"))
    out = cli("try", "t", project.write("a.html", body), "--json", "--url", "http://shop.test/").out
    assert [link["url"] for link in json.loads(out)["links"]] == [
        f"http://shop.test/{n}" for n in range(5)
    ]


def test_a_failed_page_still_shows_its_fields(cli, project):
    rule(project, {"fields": {"name": "h1", "sku": {"css": ".sku", "required": True}}})
    result = cli("try", "t", project.write("mug.html", MUG), status=1)
    assert "withheld" in result.out and "`.sku` matches nothing" in result.out
    assert "required field is empty: sku" in result.err


def test_the_request_is_the_one_that_the_rule_describes(cli, project, site, sites, monkeypatch):
    monkeypatch.setenv("CRAWLERHUB_SECRET_KEY", "hush")
    other = sites()
    site["/api"], site["/moved"] = redirect("/moved", cookie="own=1"), redirect(other.url + "/")
    other["/"] = Reply(
        gzip.compress("<b>硚</b>".encode("gbk")), headers={"Content-Encoding": "gzip"}
    )
    start = {"url": "${base}/api", "to": "other", "body": {"q": 1}, "carry": {"city": "Oslo"}}
    fetch = {"headers": {"X-Key": "${secret.KEY}"}, "cookies": {"a": "b"}, "encoding": "gbk"}
    fetch |= {"robots": False}
    rule(project, {}, params={"base": "http://localhost"}, start=[start, other.url], fetch=fetch)
    out = cli("try", "t", f"{site.url}/api", "-a", f"base={site.url}", "--json").out
    assert json.loads(out)["items"] == [
        {"city": "Oslo", "b": "硚", "_url": f"{other.url}/", "_page": "other"}
    ]
    first, second = site.log
    assert (first.method, json.loads(first.body), first.headers["X-Key"]) == (
        "POST",
        {"q": 1},
        "hush",
    )
    assert (second.method, second.cookies) == ("GET", {"a": "b", "own": "1"})
    assert "X-Key" not in other.log[0].headers and "a" not in other.log[0].cookies


def test_it_logs_in_first(cli, project, site):
    site["/login"] = "<form method=post action=/in><input type=password name=pw></form>"
    site["/in"] = lambda hit: redirect("/", cookie=f"pw={hit.form['pw']}")
    site["/"] = lambda hit: "<b>in</b>" if hit.cookies.get("pw") == "right" else "out"
    login = {"url": f"{site.url}/login", "form": {"pw": "${pw}"}, "check": "b"}
    rule(project, {}, params={"pw": "right"}, login=login)
    assert '"in"' in cli("try", "t", site.url, "--page", "other").out
    assert "login failed" in cli("try", "t", site.url, "-a", "pw=wrong", status=1).err


def test_bad_calls_get_one_message(cli, project, site):
    rule(project, {})
    assert "HTTP 404" in cli("try", "t", site.url, status=1).err
    closed = f"http://127.0.0.1:{free_port()}/"
    assert "connection refused" in cli("try", "t", closed, status=1).err
    assert "cannot read gone.html" in cli("try", "t", "gone.html", status=2).err
    assert "other" in cli("try", "t", site.url, "--page", "othr", status=2).err
    assert "no saved pages" in cli("test", status=2).err


def test_a_saved_page_is_tested_offline_with_its_own_clock(cli, project, site):
    site["/p"] = f"{MUG}<i>2 days ago</i>"
    fields = {"name": "h1", "size": {"label": "Size"}, "day": {"css": "i", "as": "date"}}
    rule(project, {"fields": fields, "follow": "a"})
    cli("try", "t", f"{site.url}/p", "--save")
    [path] = (project.folder / "rules/fixtures/t").glob("*.json")
    saved = json.loads(path.read_text())
    saved["fetched"], saved["items"][0]["day"] = 1709726400, "2024-03-04"
    path.write_text(json.dumps(saved))
    assert cli("test").out.endswith("ok\n1 saved page, 0 failed\n")

    rule(project, {"fields": fields | {"name": "h2"}})
    assert cli("test", "t", status=1).out.splitlines()[1:3] == [
        '  name: expected "Mug", got null',
        f"  link lost: {site.url}/p/2 to page",
    ]
    assert "updated" in cli("test", "--update").out
    cli("test")
    assert [hit.path for hit in site.log].count("/p") == 1

    path.write_text("{")
    assert "cannot read the fixture" in cli("test", status=2).err


def test_a_saved_file_of_json_lines_is_json_by_its_name(cli, project):
    rule(project, {"each": "@", "fields": {"n": "n"}})
    saved = project.write("rows.jsonl", "{n: 1}\n{n: 2}\n")
    assert [item["n"] for item in json.loads(cli("try", "t", saved, "--json").out)["items"]] == [
        1,
        2,
    ]


def test_a_guess_is_shown_with_its_example_by_try_and_in_the_summary(cli, project, site):
    site["/"] = "<p>03/04/2024</p>"
    rule(project, {"fields": {"day": {"css": "p", "as": "date"}}}, start=f"{site.url}/")
    note = "day: guessed the order of day and month; set `locale`, such as en-GB or en-US"
    assert f"{note} (1×), e.g. '03/04/2024'" in cli("try", "t", f"{site.url}/").out
    assert note in cli("try", "t", f"{site.url}/", "--json").err
    result = project.cli("run", "t")
    assert f"1 x {note}, e.g. '03/04/2024' on {site.url}/" in result.out + result.err


def test_a_saved_page_holds_no_password(cli, project, site):
    site["/p/1"] = MUG
    rule(project, {"fields": {"name": "h1"}})
    cli("try", "t", site.url.replace("//", "//ann:Zq9pw@") + "/p/1", "--save")
    [saved] = (project.folder / "rules/fixtures/t").glob("*.json")
    assert "Mug" in saved.read_text()
    assert "Zq9pw" not in saved.read_text()
