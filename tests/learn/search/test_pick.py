from crawlerhub.extract import parse_html
from crawlerhub.learn.search import pick
from tests.learn.helpers import items, rule_of

PAGE = """<aside><div class=card><h3>Advert</h3></div></aside>
<main><div class=card><h3>One</h3><p class=price>1</p></div>
<div class=card><h3>Two</h3><p class=price>2</p></div>
<div class=card><h3>Three</h3><p class=price>3</p></div></main>
<table><tr><th>Size<td>4<tr><th>Weight<td>5</table>"""


def test_one_element_gives_values_whose_first_match_it_is():
    root = parse_html(PAGE).node
    assert pick.for_value(root.css("td")[1])[0] == {"label": "Weight"}
    second = root.css("main .card")[1]
    assert pick.for_value(second.css_first("p"), row=second)[0] == ".price"
    for spec in pick.for_value(second.css_first("p")):
        assert items(rule_of({"pages": {"page": {"fields": {"x": spec}}}}), PAGE) == [{"x": "2"}]


def test_two_like_things_give_their_list_and_their_rows_without_a_double_elsewhere():
    root = parse_html(PAGE).node
    picked = root.css("main h3")[:2]
    assert [one.text() for one in root.css(pick.for_list(picked)[0])] == ["One", "Two", "Three"]
    assert [row.css_first("p").text() for row in pick.outermost(picked)] == ["1", "2"]
