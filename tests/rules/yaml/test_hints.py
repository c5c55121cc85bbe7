import pytest

from tests.rules.helpers import error, rule


def with_field(written: str) -> str:
    return f"pages:\n  p:\n    fields:\n      before: h2\n      x: {written}\n      after: h3\n"


@pytest.mark.parametrize(
    ("written", "fix"),
    [
        ("#id", "'#id'"),
        ("#main h1", "'#main h1'"),
        ("#id  # the id", "'#id'"),
        ("div #main", "'div #main'"),
        ("div  #main", "'div #main'"),
        ("div #main > p.lead", "'div #main > p.lead'"),
        ("div > #main", "'div > #main'"),
        ("[data-price]", "'[data-price]'"),
        ("[itemprop=name]", "'[itemprop=name]'"),
        ('[itemprop="name"]', """'[itemprop="name"]'"""),
        ("[data-price] span", "'[data-price] span'"),
        ("{css: a[href]}", "'a[href]'"),
        ("{css: a[href], attr: href}", "'a[href]'"),
        ("{attr: href, css: ul li:not(.x) a[rel=next]}", "'ul li:not(.x) a[rel=next]'"),
        ("{xpath: //a[@id='x']/b}", '''"//a[@id='x']/b"'''),
        ("[h1, a[href]]", "'a[href]'"),
        ("{value: ${base}}", "'${base}'"),
        ("{value: ${base}/x, as: url}", "'${base}/x'"),
        ("{css: #id}", "'#id'"),
        ("{css: div #main, as: int}", "'div #main'"),
        ("{css: [data-price]}", "'[data-price]'"),
        ("{css: [data-price] b}", "'[data-price] b'"),
        ("{css: > p}", "'> p'"),
        (r"{regex: \d{4}}", r"'\d{4}'"),
        ("{css: h1, h2}", "quote"),
        ("> p", "'> p'"),
        ("*", "'*'"),
        ("*.price", "quote"),
        ("@href", "'@href'"),
        ("b:contains(Price: )", "'b:contains(Price: )'"),
        ("//a[.='Item #1']", "quote"),
        (r'{regex: "\d+"}', "'...'"),
        (r'{regex: "\bin stock"}', "single quotes"),
    ],
)
def test_misread_value_is_refused_with_its_line_and_the_quoting(written, fix):
    found = error(with_field(written))
    assert (found.file, found.line) == ("t.yaml", 5)
    assert "quote" in found.problem
    assert fix in found.problem


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        ("pages:\n  p:\n    each: #rows\n    fields: {a: b}", 3, "'#rows'"),
        ("pages:\n  p:\n    next: #next", 3, "'#next'"),
        ("pages:\n  p:\n    follow: [data-url]", 3, "'[data-url]'"),
        ("pages:\n  p:\n    follow:\n      - a\n      - #more\n      - b", 5, "'#more'"),
        ("pages:\n  p:\n    follow:\n      css: nav #more\n", 4, "'nav #more'"),
        ("pages:\n  p:\n    where:\n      regex: Order #(\\d+)\n", 4, r"'Order #(\d+)'"),
        ("pages:\n  p:\n    where:\n      label: Item #\n", 4, "'Item #'"),
        ("params: {b: x}\nstart: [${b}/1, ${b}/2]", 2, "'${b}/1'"),
        ("start:\n  - {url: ${base}/a, to: p}", 2, "'${base}/a'"),
        ("start: {url: http://a.test/{1..3}}", 1, "'http://a.test/{1..3}'"),
        ("scope:\n  hosts: [*.a.test]", 2, "quote"),
        ("schedule: */5 * * * *", 1, "quote"),
        ("pages:\n  p:\n    next: li\u00a0a", 3, "retype it as a space"),
        ("pages:\n\u00a0 p:\n    next: a", 2, "retype it as a space"),
        ("pages:\n  p:\n    next: ‘#next’", 3, "curly quotes"),
        ("pages:\n  p:\n    next: {css:a}", 3, "a space after the key"),
        ("pages:\n  p:\n    fields:\n      标题：h1", 3, "a space after the key"),
        ("pages:\n  p:\n    next: {a}", 3, "with its braces"),
        ("```yaml\npages: {}\n```", 1, "Markdown fence"),
        ("pages:\n  p:\n\tfields: {a: b}", 3, "use spaces"),
        ("pages:\n  p:\n    fields:\n      a: b\n\tc: d", 5, "use spaces"),
        ("pages:\n  p:\n    fields:\n      a: 'b\n      c: d", 4, "never closed"),
        ("pages:\n  p:\n    fields:\n      a: {css: b\n      c: d", 4, "not closed"),
        ("pages:\n  p:\n    fields:\n      a: b\n      c d\n      e: f", 5, "colon"),
        ("pages:\n  p:\n    fields:\n      a: b\n     c: d", 5, "Line it up"),
        ("pages:\n  p:\n    fields:\n      a: b\n        c: d", 5, "Line it up"),
    ],
)
def test_bad_yaml_names_the_line_and_the_fix(text, line, fix):
    found = error(text)
    assert found.line == line
    assert fix in found.problem


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("h1 # the title", "h1"),
        ("h1   # main", "h1"),
        ("h1 #", "h1"),
        ("h1 #the main heading", "h1"),
        ("h1    #the title", "h1"),
        ("h1 #TODO: check this", "h1"),
        ("h1 ## title", "h1"),
        ("h1 #标题", "h1"),
        ("'div #main' #quoted", "div #main"),
        ("div#main", "div#main"),
        ("a[href]", "a[href]"),
        ("[h1]", ["h1"]),
        ("[.price]", [".price"]),
        ("['data-price']", ["data-price"]),
        ("[name, title]", ["name", "title"]),
        ("#fallbacks\n        - h1", ["h1"]),
    ],
)
def test_real_comments_and_lists_are_accepted(written, read):
    assert rule(with_field(written)).pages["p"].fields["x"] == read


def test_a_tight_comment_after_anything_but_a_selector_is_a_comment():
    loaded = rule("fetch: #polite\n  delay: 2 #seconds\nscope: #later")
    assert loaded.spec.fetch.delay == 2


def test_a_list_of_one_path_is_a_fallback_where_the_pages_are_data():
    assert rule("fetch: {type: json}\n" + with_field("[name]")).pages["p"].fields["x"] == ["name"]
