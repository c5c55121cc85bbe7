"""Elements as Markdown."""

import pytest

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.markdown import to_markdown
from crawlerhub.extract.selectors.query import css
from tests.extract.helpers import ORIGIN, page_of


def markdown(body, selector=None):
    document = Document(page_of(body))
    node = document.root.select(css(selector))[0] if selector else document.root
    before = node.source()
    text = to_markdown(node, document)
    assert node.source() == before
    return text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<title>T</title><meta name=author content=A><h2>Tea</h2><p><b>Hot", "## Tea\n\n**Hot**"),
        ("<a href=a>A</a> <img src=/b.png alt=B>", f"[A]({ORIGIN}/cat/a) ![B]({ORIGIN}/b.png)"),
        ("<base href=/doc/><a href=a>A</a>", f"[A]({ORIGIN}/doc/a)"),
        ("<ol><li>a<ul><li>b</ul><li>c</ol>", "1. a\n   - b\n2. c"),
        ("<pre><code class=language-c>a &lt;b\n  *c</code></pre>", "```c\na <b\n  *c\n```"),
        (
            "<table><tr><th>A<th>B<tr><td>1<td>x|y</table>",
            "| A | B |\n| --- | --- |\n| 1 | x\\|y |",
        ),
        ("<p>a<script>b</script><style>c</style><noscript>d</noscript><svg><text>e</svg>", "a"),
        ("<a href='javascript:go()'>Go</a> <img src='data:image/png;base64,AA' alt=Dot>", "Go Dot"),
        ("<p>&lt;script&gt; if 1 &lt; 2*3*4.", "&lt;script> if 1 < 2\\*3\\*4."),
        ("<nav>Menu</nav><form><p>Text</form><p hidden>More", "Menu\n\nText\n\nMore"),
        ("<p>one\n   line", "one line"),
        ("<pre>a <a href=b>b</a></pre>", "```\na b\n```"),
        ("<p></p>", ""),
    ],
)
def test_a_page_as_markdown(body, text):
    assert markdown(body) == text


def test_part_of_a_table_keeps_its_cells_apart():
    assert markdown("<table><tr><td>a<td>b</table>", "tr").startswith("| a | b |")


def test_a_selected_script_gives_nothing():
    assert markdown("<p>a<script>if (a &lt;b) go()</script>", "script") == ""


def test_html_within_data():
    document = Document(page_of("{}", "application/json"))
    assert to_markdown(DataNode("<a href=/a>A</a>"), document) == f"[A]({ORIGIN}/a)"


@pytest.mark.parametrize(
    "content",
    [
        "<![CDATA[<p>A <b>tea</b></p>]]>",
        "&lt;p>A &lt;b>tea&lt;/b>",
        '<h:p xmlns:h="http://www.w3.org/1999/xhtml"><h:script/>A <h:b>tea</h:b></h:p>',
    ],
)
def test_html_within_a_feed(content):
    assert markdown(f"<feed><content>{content}</content>tail</feed>", "content") == "A **tea**"


@pytest.mark.parametrize("tag", ["<div>", "<blockquote>", "<b>"])
def test_deep_nesting_is_read_whole_or_refused(tag):
    assert "deep" in markdown(tag * (limits.MARKDOWN_DEPTH - 5) + "deep")
    with pytest.raises(PageError, match="nested too deep"):
        markdown(tag * 4000 + "deep")


def test_many_lines_in_deep_quotes_are_refused():
    with pytest.raises(PageError, match="nested too deep"):
        markdown("<blockquote>" * 400 + "line<br>" * 10_000)
