"""What a page's checksum tells apart, and the rules that have none."""

from dataclasses import replace

import pytest

from crawlerhub import plugins
from crawlerhub.crawl.state import checksums
from crawlerhub.crawl.state.checksums import page_checksum, rule_checksum
from crawlerhub.extract import Page
from crawlerhub.rules import Link, load
from tests.extract.helpers import run
from tests.hub.driver import bundle, with_page

PAGE = Page("http://shop.test/", b"<h1>a</h1>", "text/html", Link("http://shop.test/", "item"))


def test_any_edit_or_param_changes_a_rules_checksum():
    rules = [
        load(bundle(defaults={"a": "1"})),
        load(bundle(defaults={"a": "1"}), {"a": "2"}),
        load(bundle(defaults={"a": "1"}, scope={"keep_fragments": True})),
    ]
    assert len({rule_checksum(rule) for rule in rules * 2} - {None}) == 3


@pytest.mark.parametrize(
    "rule",
    [
        {"pages": with_page("item", fields={"name": {"css": "h1", "clean": "of_a_user"}})},
        {"hooks": {"item": "of_a_user"}},
    ],
)
def test_a_rule_with_a_users_code_has_no_checksum(rule, monkeypatch):
    monkeypatch.setitem(plugins.registry, ("cleaner", "of_a_user"), plugins.Plugin(str.upper))
    assert rule_checksum(load(bundle(**rule))) is None
    assert rule_checksum(load(bundle()))


def test_a_users_extractor_may_replace_the_one_that_no_rule_names(monkeypatch):
    monkeypatch.setitem(plugins.registry, ("extractor", "selectors"), plugins.Plugin(str.upper))
    assert rule_checksum(load(bundle())) is None


@pytest.mark.parametrize(
    "rule",
    [
        {"pages": with_page("item", fields={"name": {"expr": "today"}})},
        {"pages": with_page("item", match="/${today}/")},
        {"login": {"url": "http://shop.test/in", "form": {"a": "b"}, "take": {"token": "h1"}}},
    ],
)
def test_a_rule_with_the_clock_or_a_logins_token_has_no_checksum(rule):
    assert rule_checksum(load(bundle(**rule))) is None


def test_an_upgrade_of_a_library_changes_a_rules_checksum(monkeypatch, tmp_path):
    before = rule_checksum(load(bundle()))
    (tmp_path / "parser-2.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(checksums, "code_checksum", checksums.code_checksum.__wrapped__)
    assert rule_checksum(load(bundle())) != before


@pytest.mark.parametrize("field", [{"as": "date"}, {"then": "value | as_date"}])
def test_an_extraction_tells_whether_a_date_may_count_from_the_fetch(field):
    page = {"fields": {"day": {"css": "i"} | field}}
    assert run(page, "<i>3 March</i>").saw_time
    assert not run(page, "<i>2024-03-03</i>").saw_time


def test_all_that_an_extraction_reads_changes_a_pages_checksum():
    pages = [
        PAGE,
        replace(PAGE, body=b"<h1>b</h1>"),
        replace(PAGE, content_type="text/html; charset=gbk"),
        replace(PAGE, url="http://shop.test/?utm_source=x"),
        replace(PAGE, link=PAGE.link._replace(carry={"a": 1})),
        replace(PAGE, link=PAGE.link._replace(extra={"paging": {"value": 2}})),
    ]
    found = {page_checksum("rule", 200, page) for page in pages * 2}
    assert len(found | {page_checksum("rule", 404, PAGE), page_checksum("other", 200, PAGE)}) == 8
