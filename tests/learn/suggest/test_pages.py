"""The limits of `suggest`, and the pages that it cannot read as they are."""

import pytest

from crawlerhub.errors import UsageError
from crawlerhub.learn.suggest import limits
from tests.learn.suggest.helpers import TEAS, cards, framed, rows, suggested


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<p>" + "x" * 10_000_000, "over 10,000,000 characters"),
        ("<p>x" * 100_001, "over 100,000 elements"),
        ("<div>" * 300 + "x", "nested over 200 levels deep"),
        ("%PDF-1.7\0\0", "not a page"),
        ('{"teas": [{"name": ', "not valid JSON"),
    ],
    ids=["long", "wide", "deep", "binary", "cut short"],
)
def test_a_page_past_the_limits_is_refused_with_the_reason(body, reason):
    with pytest.raises(UsageError, match=f"cannot suggest a rule for page.html: .*{reason}"):
        suggested(body)


@pytest.mark.parametrize(
    "main",
    [
        '<div id="root"></div>',
        "<ul><li>{{ tea.name }} {{ tea.price }} {{ tea.day }}</ul>" + "<p>Some words.</p>" * 300,
        "<p>Some words.</p>" * 60 + "<table><thead><tr><th>Tea</thead><tbody></tbody></table>",
    ],
)
def test_a_page_that_scripts_draw_is_noticed(main):
    assert "Scripts seem to draw" in suggested(framed(main + "<script>draw()</script>")).doubts[0]
    assert not any("Scripts" in doubt for doubt in suggested(framed(main)).doubts)


def test_a_page_that_takes_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0)
    with pytest.raises(UsageError, match="takes over 0 s of CPU; give a shorter page"):
        suggested(framed(cards()))


@pytest.mark.parametrize(
    ("path", "after", "kind"),
    [
        ("/on-tea", "", "article"),
        ("/search?q=tea", "", "list"),
        ("/on-tea", '<a href="?page=2">Next page</a>', "list"),
    ],
)
def test_the_url_or_a_pager_tells_a_list_with_an_introduction_from_an_article(path, after, kind):
    text = "<p>Tea is picked by hand, and then it is left to wither for a night or two.</p>" * 50
    card = '<li><h3><a href="/{n}">{name}</a></h3><p>A tea from slope {n}</p><i>{n} cups</i></li>'
    body = framed(f"<div>{text}</div><ul>{rows(card, TEAS * 3)}</ul>{after}")
    assert suggested(body, f"http://shop.test{path}").kind == kind


def test_a_list_that_is_there_needs_no_browser():
    assert suggested(framed(cards() + "<script>count()</script>")).doubts == []
