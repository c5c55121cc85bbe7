import pytest

from crawlerhub.errors import RuleError, UsageError
from crawlerhub.extract import load_plugins
from tests.extract.helpers import extractor_for, items_of, links_of, page_of, run, value_of

load_plugins(["tests.extract.sample_plugins"])


def test_a_users_cleaner_gets_each_element_and_its_arguments():
    spec = {"css": "p", "many": True, "clean": [{"repeat": 2}]}
    assert value_of(spec, "<p>a<p>b") == ["aa", "bb"]


def test_a_users_extractor_gets_its_options_and_may_read_a_binary_body():
    extraction = run({"extractor": "sizes", "options": {"scale": 2}}, b"%PDF-")
    assert items_of(extraction) == [{"size": 10, "on": "2024-03-04"}]


@pytest.mark.parametrize(
    ("body", "method", "query", "found"),
    [
        ("<table><tr><td> é </td></tr></table>", "css", "table > tr > td::text", [" é "]),
        ("<meta charset=gbk><p>绿茶".encode("gbk"), "xpath", "//p/text()", ["绿茶"]),
        ("<rss><pubDate>A &nbsp;&</pubDate></rss>", "css", "pubDate::text", ["A \xa0&"]),
        ('{"teas": [{"price": 4}, {"price": 5}]}', "jmespath", "teas[*].price", [4, 5]),
        ('show({"name": "Assam"});', "jmespath", "name", ["Assam"]),
        ("name,size\nmug,2\ncup,1\n", "jmespath", "[*].name", ["mug", "cup"]),
    ],
    ids=["html", "gbk", "xml", "json", "jsonp", "csv"],
)
def test_an_extractor_gets_a_parsel_selector(body, method, query, found):
    page = {"extractor": "parsel", "options": {"method": method, "query": query}}
    assert items_of(run(page, body, "")) == [{"found": found}]


@pytest.mark.parametrize("root", ["html", "rss"])
def test_dropping_from_the_selector_loses_no_link(root):
    options = {"drop": "a", "method": "css", "query": "a"}
    page = {"extractor": "parsel", "options": options, "follow": "//a"}
    extraction = run(page, f'<{root}><a href="/tea">Tea</a></{root}>')
    assert (items_of(extraction), links_of(extraction)) == ([{"found": []}], ["/tea"])


def test_the_selector_of_a_feed_reads_no_file_and_no_cut_feed(tmp_path):
    (secret := tmp_path / "private").write_text("hush")
    page = {"extractor": "parsel", "options": {"method": "xpath", "query": "string()"}}
    outside = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{secret.as_uri()}">]><rss>&e;</rss>'
    for body in (outside, "<rss><item>one</item><item>tw"):
        assert run(page, body).failure.startswith("not well-formed XML")


def test_an_exception_in_a_plugin_fails_only_its_page():
    extractor = extractor_for({"extractor": "sizes"})
    assert [extractor.extract(page_of(body)).failure for body in ("raise", "set", "fine")] == [
        "extractor sizes failed: KeyError: 'size'",
        "not JSON data: a value of type set",
        None,
    ]
    failure = run({"fields": {"x": {"css": "p", "clean": [{"repeat": "a"}]}}}, "<p>a").failure
    assert failure.startswith("cleaner repeat failed: TypeError")


def test_an_unknown_extractor_is_refused_with_the_known_ones():
    with pytest.raises(RuleError, match=r"task.json:1: .*'size'.*article, .*selectors, .*sizes"):
        extractor_for({"extractor": "size"})


def test_a_module_that_cannot_be_imported_is_one_message():
    with pytest.raises(UsageError, match="plug-in module absent: ModuleNotFoundError"):
        load_plugins(["absent"])


def test_entry_points_are_found_when_a_rule_names_them(tmp_path, monkeypatch):
    (tmp_path / "shouting.py").write_text("def shout(value):\n    return value + '!'\n")
    info = tmp_path / "shouting-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: shouting\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[crawlerhub.cleaners]\nexclaim = shouting:shout\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert value_of({"css": "p", "clean": ["exclaim"]}, "<p>a") == "a!"


def test_the_article_extractor_gives_the_main_text_beside_the_rules_fields():
    pytest.importorskip("trafilatura")
    story = "The harbour bridge opened on Monday after three years of work on its piers. " * 6
    body = f"<nav><a href=/>Home</a></nav><article><h1>Bridge</h1><p>{story}</p></article>"
    [item] = items_of(run({"extractor": "article", "fields": {"menu": "nav"}}, body))
    assert (item["title"], item["menu"]) == ("Bridge", "Home")
    assert story.strip() in item["text"] and "Home" not in item["text"]
