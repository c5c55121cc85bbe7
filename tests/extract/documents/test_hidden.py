"""Leaving out what an element's own attributes hide."""

import pytest

from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.html import parse_html
from crawlerhub.extract.documents.xml import parse_xml
from crawlerhub.extract.selectors.query import css


def first(body, selector="div"):
    return parse_html(body).select(css(selector))[0]


@pytest.mark.parametrize(
    "attributes",
    [
        "hidden",
        "hidden=until-found",
        "style='display:none'",
        "style='color: red; DISPLAY : None !important;'",
        "style='visibility: hidden'",
        "hidden style='display:none;visibility:collapse'",
    ],
)
def test_a_hidden_descendant_is_left_out_of_a_copy(attributes):
    node = first(f"<div>1<b><i {attributes}>9<u hidden>9</u></i></b>2</div>")
    assert node.visible().source() == "<div>1<b></b>2</div>"
    assert node.content() == "1992"


@pytest.mark.parametrize(
    "attributes",
    [
        "aria-hidden=true class=hidden",
        "style='border:none;overflow:hidden'",
        "style='--display:none;backface-visibility:hidden'",
        "style='display:none;display:inline'",
        "hidden style='display:block'",
    ],
)
def test_other_attributes_hide_nothing(attributes):
    node = first(f"<div>1<i {attributes}>2</i></div>")
    assert node.visible() is node


def test_a_node_with_no_hidden_descendant_is_not_copied():
    nodes = [first("<div hidden><b>1</b></div>"), first("<div>1</div>"), first("<div></div>")]
    for node in [*nodes, DataNode("<i hidden>1</i>"), parse_xml("<a><b hidden=''/></a>")]:
        assert node.visible() is node


def test_an_invisible_cell_keeps_its_place():
    row = first("<table><tr><td style=visibility:hidden>a<b hidden>b</b><td hidden>c<td>d", "tr")
    assert [cell.content() for cell in row.visible().children("td")] == ["", "d"]
