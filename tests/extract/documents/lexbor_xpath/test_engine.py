"""XPath on lexbor's tree gives what it gives on the lxml copy, or else is left to that."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from selectolax.lexbor import LexborNode

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.html import parse_html
from crawlerhub.extract.documents.lexbor_xpath import engine
from crawlerhub.extract.documents.lexbor_xpath.walk import NeedsLxml, Walk
from crawlerhub.extract.selectors.css import to_xpath
from crawlerhub.extract.selectors.query import Query, css
from tests.extract.documents.lexbor_xpath import generated

TRAPS = """<p class=A type=TEXT rel=x>a<!--c-->x<b>1</b>y<i> 2 </i>z</p><p class=a x'y=1>x\x01y</p>
    <div>a<div>b<b>c</b></div>d<b title='x\fy'>e</b></div><template><p>t</p></template>
    <svg viewBox=v><linearGradient/><a xlink:href=y href=x>s</a><a xlink:href=x></a></svg>"""


def described(matches):
    return [m.mem_id if isinstance(m, LexborNode) else (type(m), repr(m)) for m in matches]


def compare(query, row):
    """Assert that the engines agree, and give the matches. NeedsLxml if only lxml runs it."""
    engines = row.tree.xpath
    xpath = query.text if query.language == "xpath" else to_xpath(query.text, engines.dialect)
    every, first = (
        engine.select(xpath, row.node, Walk(row.tree.root, 10_000), first, query.takes_self)
        for first in (False, True)
    )
    expected = engines.lxml_tree.select(query, row.node, engines.dialect)
    assert described(every) == described(expected), (query.text, row.tree.root.html)
    assert described(first) == described(expected[:1]), query.text
    if query.language == "xpath" and engine.selects_elements(xpath):
        assert all(isinstance(match, LexborNode) for match in expected), query.text
    return every


def rows_of(random):
    """A page and one of its elements, each as it is and as `remove` leaves it."""
    root = parse_html(generated.page(random))
    row = random.choice(root.select(css("*")))
    return [root, root, row, root.without(css("b, a")), row.without(css("b, a"))]


@pytest.mark.parametrize("seed", range(3))
def test_the_engines_agree_on_random_pages_and_expressions(seed):
    random, counts = Random(seed), Counter()
    for _ in range(30):
        rows = rows_of(random)
        for _ in range(50):
            xpath = generated.expression(random, depth=random.choice([2, 3, 3, 4, 6]))
            counts["all"] += 1
            with suppress(NeedsLxml):
                counts["matched"] += bool(compare(Query(xpath, "xpath"), random.choice(rows)))
                counts["on lexbor"] += 1
    assert counts["on lexbor"] > 0.9 * counts["all"]
    assert counts["matched"] > 0.4 * counts["all"]


@pytest.mark.parametrize(
    "selector",
    [
        *("::text", "p ::text", "> *", "+ p", "~ *", "div ::attr(class)", "p::text, b::text"),
        *(".x:contains(x)", "#X:contains('')", "div > :contains(y)::text", "p ~ b:contains('')"),
        *(":contains(x)", ":contains(x)::text", ":contains(x)::attr(class)"),
    ],
)
def test_the_engines_agree_on_the_css_that_lexbor_lacks(selector):
    random = Random(0)
    matches = [compare(css(selector), row) for _ in range(8) for row in rows_of(random)]
    assert any(matches)


@pytest.mark.parametrize(
    "xpath",
    [
        *("//P", "//p[@class='a']", "//p[@CLASS]", "//p[@type='text']", "//p[has-class('A')]"),
        *("//lineargradient", "//linearGradient", "//@viewBox", "//@viewbox", "//template/p"),
        *("//a[@href='x']", "//a[@xlink:href='x']", "//a/@href", "//*[@title='x y']"),
        *("//p[text()='x']", "//p[contains(text(), 'x')]", "//p[contains(text(), 'x\ufffdy')]"),
        *("//div/text()", "//div/b", "//div//b[1]", "(//div//b)[1]", "//b/ancestor::*[1]"),
        *("//p/@rel | //p/@class | //p", "//*[@class or @rel]", "//*[. = 2]", "string(//p)"),
        *("//b/preceding-sibling::node()", "//*[@rel != 'y']", "//*[not(@rel = '')]", "/*/.."),
    ],
)
def test_the_engines_agree_where_css_and_xpath_differ(xpath):
    root = parse_html(TRAPS)
    for row in (root, root.without(css("b, i"))):
        compare(Query(xpath, "xpath"), row)


@pytest.mark.parametrize(
    "xpath",
    [
        *("//p[re:test(., 'a')]", "//p/@*", "//p/@x_y", "//p[. = //b]", "sum(//b)", "id('a')"),
        *("string(1 div 3)", "1 div 0", "number('1e3')", "//@class/following::b", "/"),
        "(" * 400 + "//p" + ")" * 400,
    ],
    ids=lambda xpath: xpath[:30],
)
def test_what_is_unusual_is_left_to_lxml(xpath):
    with pytest.raises(NeedsLxml):
        compare(Query(xpath, "xpath"), parse_html(TRAPS))


@pytest.mark.parametrize("xpath", ["count(1)", "last()", "//none[contains(.)] | 1", "//p["])
def test_a_mistake_is_reported_by_lxml(xpath):
    with pytest.raises(PageError, match="bad XPath"):
        parse_html(TRAPS).select(Query(xpath, "xpath"))
