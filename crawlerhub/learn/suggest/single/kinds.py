"""Tells whether a page is mainly about one product or one article, and so is no list."""

from crawlerhub.extract import Document
from crawlerhub.learn.suggest.single import article, prices, words
from crawlerhub.learn.suggest.single.body import Body, body_of, is_beside_text, path_of, prose_in
from crawlerhub.learn.suggest.single.markup import Markup, own_type
from crawlerhub.learn.suggest.single.product import Product
from crawlerhub.learn.suggest.single.subject import Subject, subject_of

_ENOUGH = 3  # So many points make a page that of a product.
_LISTED_PRICES = 3
_FARTHEST_BODY = 2000  # So much text may stand between the heading and an article's text.
_SHORT, _LONG = 400, 1000  # An article needs so much prose with a date, and with nothing else.
_MOST_PAIRS = 4  # A text with more labelled values beside it is that of a job or the like.


def kind_of(document: Document) -> str | None:
    """The word "product" or "article" if that is what the page is mainly about, or else None."""
    page = subject_of(document)
    return kind_of_subject(page) if page else None


def kind_of_subject(page: Subject) -> str | None:
    product = Product(page)
    points = _product_points(product)
    # A review or a piece of shopping advice shows a price too, and may mark up its product.
    is_marked = Markup(page, "Article").is_named
    if points >= _ENOUGH + 3 * is_marked:
        return "product"
    body = body_of(page)
    if body and _is_article(body, product, is_marked):
        return "article"
    return "product" if points >= _ENOUGH else None


def _product_points(product: Product) -> float:
    page, markup = product.page, product.markup
    is_typed = page.meta("og:type").lower().endswith(("product", "product.item"))
    # A shop may mark up a whole category as a product, with the range of its prices.
    is_offered = any(
        one.steps.get("json", "").endswith(".price") for one in product.declared_prices
    )
    points = max(3.0 * markup.is_named, 2.0 * (is_typed or bool(product.declared_prices)))
    points += 1.0 * (is_offered and not markup.others)
    if page.heading is None and not points:
        return 0.0
    best = max((one.score for one in product.amounts if not one.is_teaser), default=0.0)
    points += sum(best >= level for level in (prices.LIKELY, prices.SURE, prices.PLAIN))
    points += bool(product.buttons) + any(product.stock_shown())
    if points:
        points += any(words.SKU.fullmatch(pair.label) for pair in product.pairs)
    return points - (2 if is_offered and not markup.others else 4) * _lists_prices(product)


def _lists_prices(product: Product) -> bool:
    """Whether the heading leads to the prices of other products, and not to one of its own."""
    heading = product.page.heading
    after = [one for one in product.amounts if not heading or one.part.index > heading.index]
    listed = [one.part.index for one in after if one.is_teaser and not one.is_aside]
    if len(listed) < _LISTED_PRICES:
        return False
    own = [one.part for one in product.amounts if one.score >= prices.SURE and not one.is_teaser]
    return not any(part.index < min(listed) for part in own) or (
        len({part.text for part in own if part.index < min(listed)}) > 4 and not product.buttons
    )


def _is_article(body: Body, product: Product, is_marked: bool) -> bool:
    page, heading = product.page, product.page.heading
    is_typed = page.meta("og:type").lower() == "article"
    is_declared = is_marked or (is_typed and bool(page.meta("article:published_time")))
    if _is_one_of_several(body, page):
        return False
    if heading is None:
        return is_declared and body.prose >= _LONG
    own = sum(prose_in(block) for block in body.kept if prose_in(block) and not page.card_of(block))
    if 2 * own < body.prose:
        # An article may itself be a list, of ten best books or the like, after its introduction.
        return is_marked and is_typed and own >= _SHORT / 2
    is_near = -body.container.size < body.container.start - heading.start < _FARTHEST_BODY
    if is_declared and (is_near or own >= _LONG):
        return own >= _LONG or _listed(body, page) < 6 * own
    if not is_near or own < _SHORT or own_type(page):
        return False
    is_dated = is_typed or any(article.date(page))
    pairs = [one for one in product.pairs if one.is_marked and not body.container.holds(one.part)]
    if (
        not is_typed
        and len(pairs) > _MOST_PAIRS
        and own < 3 * sum(p.part.size + 100 for p in pairs)
    ):
        return False
    return own >= (_SHORT if is_dated else _LONG) and _listed(body, page) < own * (1 + 2 * is_dated)


def _is_one_of_several(body: Body, page: Subject) -> bool:
    """Whether the text has its like beside it, as the posts of a forum or of a blog's index do."""
    core, heading = body.core, page.heading
    path = path_of(core)
    twins = [
        part
        for part in page.parts
        if part.tag == core.tag and part.size and not part.hidden and part.shape == core.shape
    ]
    twins = [part for part in twins if not body.container.holds(part) and path_of(part) == path]
    # A page may go on with further articles, but then its title is that of the first alone.
    if twins and heading and page.is_about(heading.text) and not page.leads_away(heading):
        post = [*core.apart_from(twins[0])][-1:]
        if post and post[0].holds(heading) and heading.tag == "h1":
            return False
    prose = sum(prose_in(block) for twin in twins for block in page.within(twin))
    return prose > body.prose / 2 or (len(twins) >= 3 and bool(core.shape[1]) and prose > 0)


def _listed(body: Body, page: Subject) -> int:
    """The size of the teasers after the heading, other than those of a sidebar or comments."""
    start = page.heading.index if page.heading else 0
    cards = {
        page.card_of(part)
        for part in page.parts[start:]
        if part.link is part and not part.hidden and not body.container.holds(part)
    }
    rich = (card for card in cards if card and card.size > 40 and card.last > card.index + 2)
    return sum(card.size for card in rich if not is_beside_text(card, page))
