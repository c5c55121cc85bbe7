import pytest

from crawlerhub.learn.suggest.single.kinds import kind_of, product_of
from tests.learn.suggest.single.pages import (
    BUY,
    cards,
    document,
    html,
    linked,
    meta,
    paragraphs,
    sentences,
)

AS_ARTICLE = meta("og:type", "article")
PUBLISHED = AS_ARTICLE + meta("article:published_time", "2024-03-04")
STORY = f"<h1>Blue Teapot</h1><time>4 March 2024</time><div>{paragraphs(sentences(6))}</div>"
COMMENTS = "".join(
    f'<li class="comment"><a href="/u/{n}">Reader {n}</a>{paragraphs(sentences(3, "reply"))}</li>'
    for n in range(9)
)


def posts(count, size):
    return "".join(
        f'<article class="post"><h2><a href="/post/{n}">Story {n}</a></h2><time>1 May 2024</time>'
        f'<div class="entry-content">{paragraphs(sentences(size))}</div></article>'
        for n in range(count)
    )


def thread(*sizes):
    return "<h1>Blue Teapot</h1>" + "".join(
        f'<div class="message"><div class="user"><a href="/u/{n}">User {n}</a></div>'
        f'<time>1 May 2024</time><div class="words">{"<br><br>".join(sentences(size)) or "Thanks"}'
        "</div></div>"
        for n, size in enumerate(sizes)
    )


PRODUCTS = {
    "with a button": html(f'<h1>Blue Teapot</h1><p class="price">$24.00</p>{BUY}{cards()}'),
    "with no classes": html(
        "<h1>Blue Teapot</h1><p>24,00 €</p><p>Art.-Nr.: 5512</p><button>In den Warenkorb</button>"
    ),
    "sold out": html(
        f"<h1>Blue Teapot</h1>{cards()}",
        head=linked("Product", name="Blue Teapot", offers={"price": 24}),
    ),
    "marked up among others": html(
        f'<h1>Blue Teapot</h1><p class="price">$24.00</p>{cards()}',
        head="".join(linked("Product", name=name) for name in ("Mug", "Jug", "Blue Teapot")),
    ),
    "with a long description": html(
        f'<h1>Blue Teapot</h1><p class="price">$24.00</p>{BUY}{paragraphs(sentences(20))}',
        head=AS_ARTICLE,
    ),
}
ARTICLES = {
    "plain": html(STORY),
    "with more comments than text": html(f"{STORY}<ol>{COMMENTS}</ol>"),
    "short, with teasers": html(
        f"<h1>Blue Teapot</h1><div>{paragraphs(sentences(2))}</div><div>{posts(5, 1)}</div>",
        head=PUBLISHED,
    ),
    "a review": html(
        f'{STORY}<p>It costs <span class="price">$24</span></p>',
        head=linked("NewsArticle", headline="Blue Teapot") + linked("Product", name="Blue Teapot"),
    ),
}
OTHERS = {
    "category": html(f"<h1>Mugs</h1>{cards(12, BUY)}", "Mugs", meta("og:type", "product")),
    "category of marked products": html(
        f"<h1>Mug</h1>{cards(12)}",
        "Mug",
        "".join(linked("Product", name=f"Mug {n}", offers={"price": n + 3.5}) for n in range(12)),
    ),
    "category marked as one product": html(
        f"<h1>Mugs</h1>{cards(12)}",
        "Mugs",
        linked("Product", name="Mugs", offers={"@type": "AggregateOffer", "lowPrice": 3.5}),
    ),
    "category with a range of prices": html(
        '<h1>Mugs</h1><label>In stock</label><div class="price-range"><span>$3</span> to '
        f"<span>$15</span></div>{cards(12, BUY)}",
        "Mugs",
    ),
    "category of two": html(f"<h1>Mugs</h1>{cards(2, BUY)}", "Mugs"),
    "category with an introduction": html(
        f"<h1>Mugs</h1><div>{paragraphs(sentences(8))}</div>{cards(24)}", "Mugs", AS_ARTICLE
    ),
    "index of excerpts": html(f"<h1>News</h1>{posts(10, 1)}", "News", AS_ARTICLE),
    "index marked as an article": html(
        f"<h1>News</h1>{posts(10, 2)}", "News", PUBLISHED + linked("Article", headline="News")
    ),
    "index of whole posts": html(posts(3, 9), "News", linked("BlogPosting", headline="Story 0")),
    "thread": html(thread(4, 3, 5), head=AS_ARTICLE),
    "thread with short replies": html(thread(12, 0, 0, 0), head=AS_ARTICLE),
    "marked thread": html(
        thread(12, 0), head=linked("DiscussionForumPosting", headline="Blue Teapot")
    ),
    "job": html(STORY, head=linked("JobPosting", title="Blue Teapot")),
    "empty": "<html></html>",
    "too deep": html("<div>" * 600 + STORY),
}


@pytest.mark.parametrize("name", PRODUCTS)
def test_a_product_is_claimed(name):
    assert kind_of(product_of(document(PRODUCTS[name]))) == "product"


@pytest.mark.parametrize("name", ARTICLES)
def test_an_article_is_claimed(name):
    assert kind_of(product_of(document(ARTICLES[name]))) == "article"


@pytest.mark.parametrize("name", OTHERS)
def test_a_list_or_any_other_page_is_not_claimed(name):
    assert kind_of(product_of(document(OTHERS[name]))) is None
