import pytest

from tests.learn.suggest.single.pages import html, linked, meta, paragraphs, sentences, suggested

TEXT = sentences(8)
START, END = paragraphs(TEXT[:4]), paragraphs(TEXT[4:])
AD = '<div class="ad-slot">Advertisement</div>'
FIGURE = f"<figure><img src=a.jpg><figcaption>{sentences(1, 'photo')[0]}</figcaption></figure>"
LINKS = (
    "<ul class=more>"
    + '<li><a href="/other">Another story that you may like</a></li>' * 3
    + "</ul>"
)
BYLINE = '<p class="byline">By <a href="/ann">Ann Lee</a> <time>4 March 2024</time></p>'


def article(inner, head="", byline=BYLINE):
    side = f"<aside>{paragraphs(sentences(3, 'sidebar'))}</aside>"
    comments = f'<div id="comments">{paragraphs(sentences(14, "comment"))}</div>'
    body = f"<article><h1>Harbour works</h1>{byline}{inner}</article>{comments}{side}"
    return html(body, "Harbour works", head)


def test_an_article_has_its_four_fields():
    suggestion, item = suggested(article(f'<div class="story">{START}{FIGURE}{AD}{END}</div>'))
    assert (suggestion.kind, suggestion.doubts) == ("article", [])
    assert suggestion.page["fields"]["text"] == {"css": ".story", "remove": "figure, .ad-slot"}
    assert item == {
        "title": "Harbour works",
        "author": "Ann Lee",
        "date": "2024-03-04",
        "text": "\n".join(TEXT),
    }


@pytest.mark.parametrize(
    "inner",
    [
        START + END,
        f'<div class="part">{START}</div>{AD}<div class="part">{END}</div>',
        f'<div class="row"><div class="part">{START}</div></div>{FIGURE}'
        f'<div class="row"><div class="part">{END}</div></div>',
        f"<div>{'<br><br>'.join(TEXT)}</div>",
        "<div>" + "".join(f'<div class="block"><p>{text}</p></div>' for text in TEXT) + "</div>",
        f"<div>{START}{LINKS}{END}</div>",
        f'<div>{START}<p>Read more: <a href="/b">Another story for you to read</a></p>{END}</div>',
        f"<div>{START}<p hidden>{sentences(1, 'form')[0]}</p>{END}</div>",
        f'<div>{paragraphs(TEXT[:3])}<div style="display: none">{paragraphs(TEXT[3:])}</div></div>',
        f"<div>{paragraphs(TEXT[:2])}{paragraphs(TEXT[2:], '<p class=paywall>')}</div>",
        f"<div>{paragraphs(TEXT[:2])}<div class=rest>{paragraphs(TEXT[2:])}</div></div>",
    ],
)
def test_the_text_is_whole_and_holds_nothing_else(inner):
    assert suggested(article(inner))[1]["text"] == "\n".join(TEXT)


def test_subheadings_lists_and_quotations_belong_to_the_text():
    inner = (
        f"<div>{START}<h2>Costs</h2><ul><li>Steel</li></ul><blockquote>No.</blockquote>{END}</div>"
    )
    lines = [*TEXT[:4], "Costs", "Steel", "No.", *TEXT[4:]]
    assert suggested(article(inner))[1]["text"] == "\n".join(lines)


def test_what_any_of_the_pages_needs_is_removed():
    pages = (article(f'<div class="story">{START}{aside}{END}</div>') for aside in (AD, FIGURE))
    _, first, second = suggested(*pages)
    assert first["text"] == second["text"] == "\n".join(TEXT)


def test_structured_data_gives_every_author_and_the_date():
    authors = [{"name": "Ann Lee"}, {"name": "Bo Chen"}]
    head = linked(
        "NewsArticle", headline="Harbour works", author=authors, datePublished="2024-03-03"
    )
    suggestion, item = suggested(article(f"<div>{START}{END}</div>", head))
    assert (item["author"], item["date"]) == ("Ann Lee, Bo Chen", "2024-03-03")
    assert suggestion.doubts == []


def test_an_author_that_the_page_does_not_show_comes_with_a_doubt():
    head = meta("article:author", "admin") + meta("article:published_time", "0001-01-01")
    suggestion, item = suggested(article(f"<div>{START}{END}</div>", head, byline=""))
    assert (item["author"], "date" in item) == ("admin", False)
    assert "does not confirm" in suggestion.doubts[0]
