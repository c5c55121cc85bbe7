"""`suggest` and `new --suggest`."""

import json
import sqlite3
from contextlib import closing

import pytest

from crawlerhub.demo import serving
from crawlerhub.demo.catalogue import PRODUCTS
from tests.learn.suggest.helpers import TEAS, cards, framed
from tests.programs import free_port, listening, wait_for

LIST = framed(cards() + '<a href="?page=2" rel="next">Next</a>')
SAVED = "<!-- saved from url=(0023)http://saved.test/teas -->\r\n"
CANONICAL = '<link rel="canonical" href="http://canonical.test/teas">'


@pytest.mark.parametrize(
    ("head", "options", "host"),
    [
        (SAVED + CANONICAL, ["--url", "http://given.test/teas"], "given"),
        (SAVED + CANONICAL, [], "saved"),
        (CANONICAL, [], "canonical"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_alone_as_from_its_url(cli, project, head, options, host, encoding):
    (project.folder / "teas.html").write_text(head + LIST, encoding=encoding)
    result = json.loads(cli("suggest", "teas.html", "--json", *options).out)
    assert result["rule"].startswith(f"start: http://{host}.test/teas\n")
    assert [item["title"] for item in result["items"]] == TEAS
    assert result["next"] == f"http://{host}.test/teas?page=2"


def test_a_file_with_no_url_gets_a_rule_with_no_start(cli, project):
    project.write("teas.html", LIST)
    result = cli("suggest", "teas.html")
    assert "URL is unknown" in result.err
    project.rule("teas", result.out)
    assert len(json.loads(cli("try", "teas", "teas.html", "--json").out)["items"]) == len(TEAS)
    assert "start:" not in result.out


def test_each_input_has_its_line_whatever_becomes_of_the_others(cli, project):
    project.write("teas.html", SAVED + LIST)
    project.write("empty.html", "<p>Hello")
    result = cli("suggest", "--json", "gone.html", "empty.html", "teas.html", status=2)
    lines = [json.loads(line) for line in result.out.splitlines()]
    assert lines[:2] == [{"rule": None, "items": [], "links": [], "next": None}] * 2
    assert len(lines[2]["items"]) == len(TEAS)
    assert "cannot read gone.html" in result.err
    assert "found nothing to extract in empty.html" in result.err
    assert cli("suggest", "teas.html", "teas.html").out.count("\n---\nstart:") == 1
    assert "need a URL" in cli("suggest", "teas.html", "--render", status=2).err


def test_new_writes_nothing_where_nothing_is_found(cli, project, site):
    site["/"] = "<p>Hello"
    assert "found nothing" in cli("new", "t", site.url, "--suggest", status=1).err
    assert not (project.folder / "rules" / "t.yaml").exists()


def crawled(cli, project, url):
    """The items of the rule for this URL, with no edit."""
    cli("new", "t", url, "--suggest")
    project.cli("run", "t", "-O", "items.jsonl")
    return project.lines("items.jsonl")


@pytest.mark.slow
def test_a_category_of_the_practice_shop_comes_whole_with_its_details(cli, project):
    with serving() as base:
        items = crawled(cli, project, f"{base}/category/kitchen")
    names = ["sku", "name", "price", "material"]
    wanted = [vars(one) for one in PRODUCTS if one.category == "Kitchen"]
    assert sorted([one[n] for n in names] for one in items) == [
        [one[n] for n in names] for one in wanted
    ]


@pytest.mark.slow
def test_a_table_of_datasette_comes_whole(cli, project):
    records = [(n, f"{TEAS[n % 8]} {n}", n * 1.25, f"0{n}") for n in range(1, 231)]
    with closing(sqlite3.connect(project.folder / "shop.db")) as db, db:
        db.execute("CREATE TABLE teas (id INTEGER PRIMARY KEY, name TEXT, price REAL, lot TEXT)")
        db.executemany("INSERT INTO teas VALUES (?, ?, ?, ?)", records)
    port = free_port()
    project.start("datasette", "shop.db", "--port", port)
    wait_for(lambda: listening(port), "Datasette")
    items = crawled(cli, project, f"http://127.0.0.1:{port}/shop/teas")
    assert sorted((one["id"], one["name"], one["price"], one["lot"]) for one in items) == records
