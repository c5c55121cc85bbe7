"""The way to the next page, which must hold on the later pages and end on the last."""

import pytest

from tests.learn.suggest.helpers import URL, cards, framed, suggested

LAST = 4


def link(number, text=None, more=""):
    return f'<a href="?seite={number}" {more}>{number if text is None else text}</a>'


def in_words(back, onward, more=""):
    return lambda at: link(at - 1, back) * (at > 1) + link(at + 1, onward, more) * (at < LAST)


def in_numbers(current, around="{}"):
    def pager(at):
        shown = (
            current.format(n) if n == at else around.format(link(n)) for n in range(1, LAST + 1)
        )
        return f'<div class="pages">{" ".join(shown)}</div>'

    return pager


def with_numbers(back, onward):
    return lambda at: f"<p>{in_words(back, onward)(at)}{in_numbers('<b>{}</b>')(at)}</p>".replace(
        '<div class="pages">', ""
    ).replace("</div>", "")


PAGERS = {
    "rel": in_words("a", "b", 'rel="next"'),
    "English": in_words("Previous", "Next »"),
    "older": in_words("Newer posts", "« Older posts"),
    "German": in_words("Zurück", "Weiter"),
    "Russian": in_words("Назад", "Следующая"),
    "Chinese": in_words("上一页", "下一页"),
    "Japanese": in_words("前へ", "次へ"),
    "Arabic": in_words("السابق", "التالي"),
    "Turkish": in_words("Önceki", "Sonraki"),
    "an unknown language": with_numbers("Emuva", "Phambili"),
    "arrows": lambda at: in_words("‹", "›")(at) + link(LAST, "»") * (at < LAST),
    "an icon": in_words('<i class="icon-left"></i>', '<i class="icon-chevron-right"></i>'),
    "a picture": in_words('<img src="l.gif">', '<img src="r.gif" alt="Next page">'),
    "a label": in_words("<svg></svg>", "<svg></svg>", 'aria-label="Page suivante"'),
    "a bold number": in_numbers("<strong>{}</strong>"),
    "an active item": in_numbers('<li class="active"><a href="#">{}</a></li>', "<li>{}</li>"),
    "aria-current": in_numbers('<a aria-current="page" href="?seite={0}">{0}</a>'),
}


@pytest.mark.parametrize("pager", PAGERS.values(), ids=PAGERS)
def test_next_leads_through_every_page_and_no_further(pager):
    found = suggested(framed(cards() + pager(1)))
    urls = [found.next]
    for at in range(2, LAST + 1):
        urls.append(found.on(framed(cards() + pager(at)), f"{URL}?seite={at}").next)
    assert urls == [f"{URL}?seite=2", f"{URL}?seite=3", f"{URL}?seite=4", None]


@pytest.mark.parametrize("pager", PAGERS.values(), ids=PAGERS)
def test_a_middle_page_leads_onward_and_the_last_nowhere(pager):
    assert suggested(framed(cards() + pager(2)), f"{URL}?seite=2").next == f"{URL}?seite=3"
    assert suggested(framed(cards() + pager(LAST)), f"{URL}?seite={LAST}").next is None


@pytest.mark.parametrize(
    ("url", "links", "counter"),
    [
        (URL, ["?p=2", "?p=3"], {"param": "p"}),
        (URL, ["?start=20", "?start=40"], {"param": "start", "step": 20}),
        (URL, ["/teas/page/2", "/teas/page/3"], {"url": URL + "/page/${value}"}),
    ],
)
def test_numbers_that_no_selector_can_follow_become_a_counter(url, links, counter):
    pager = f'<div class="pager">1 <a href="{links[0]}">2</a> <a href="{links[1]}">3</a></div>'
    found = suggested(framed(cards() + pager), url)
    assert found.type["next"] == counter
    assert found.next.endswith(links[0])


@pytest.mark.parametrize(
    "other",
    [
        '<a href="/news/why-tea" rel="next">Why tea is good for you and me</a>',
        '<a href="/news/why-tea" class="next">Next article</a>',
        '<div class="carousel"><a class="next" href="?slide=2">›</a></div>',
        '<a href="http://other.test/teas?page=2">Next page</a>',
        'Show <a href="?size=10">10</a> <a href="?size=20">20</a> <a href="?size=50">50</a>',
        '<a href="/about">More</a>',
        '<table><tr><td>1<td><a href="?day=2">2</a><td><a href="?day=3">3</a><td>4<td>5<td>6<td>7'
        + ("<tr>" + "<td>" * 7) * 4
        + "</table>",
    ],
)
def test_other_links_are_no_next_page(other):
    assert "next" not in suggested(framed(cards() + other)).type


def test_a_later_title_that_says_next_is_not_followed():
    pager = in_words("Previous", "Next")
    found = suggested(framed(cards() + pager(1)))
    later = framed(cards(["Next level", "Sencha"]) + pager(2))
    assert found.on(later, f"{URL}?seite=2").next == f"{URL}?seite=3"


def test_a_button_with_no_url_is_clicked_in_a_browser():
    found = suggested(framed(f'{cards()}<p><button id="extend">Mehr laden</button></p>'))
    assert found.type["next"] == {"click": "#extend"}
    assert "render: true" in found.rule
    assert "needs a browser" in found.doubts[0]


def test_the_pages_of_an_article_are_merged():
    text = "<p>Tea is picked by hand, and then it is left to wither for a night or two.</p>" * 12
    head = '<meta property="og:type" content="article">'
    body = f"{head}<article><h1>On tea</h1>{text}</article>{PAGERS['a bold number'](1)}"
    found = suggested(body)
    assert (found.kind, found.type["next"]["merge"]) == ("article", "text")
    assert found.next == f"{URL}?seite=2"


def test_a_pager_that_links_to_the_current_page_too_is_counted_through():
    pager = " ".join(f'<a href="?start={5 * n}">{n + 1}</a>' for n in range(4))
    assert suggested(framed(cards() + pager)).type["next"] == {"param": "start", "step": 5}


@pytest.mark.parametrize(
    "pager",
    [
        """<p><b>1</b> <a href="javascript:__doPostBack('list','Page$2')">2</a></p>""",
        '<p><input type="submit" value="Next"></p>',
        '<p><button name="go" value="on">Next</button></p>',
    ],
)
def test_a_form_is_sent_for_the_next_page(pager):
    found = suggested(framed(f'<form method="post" action="/again">{cards()}{pager}</form>'))
    assert (found.next, found.doubts) == ("http://shop.test/again", [])


def test_a_pager_that_a_script_writes_is_mentioned():
    pager = '<div class="page"><script>writePager(3, 0)</script></div>'
    assert "pager that gives no URL" in suggested(framed(cards() + pager)).doubts[-1]
