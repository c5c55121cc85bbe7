"""Tells whether a page is mainly about one product or one article, and so is no list."""

import re

from crawlerhub.extract import Document
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.suggest.single import article, prices, words
from crawlerhub.learn.suggest.single.asides import is_beside_text, prose_in
from crawlerhub.learn.suggest.single.body import Body, body_of, path_of
from crawlerhub.learn.suggest.single.markup import Markup, own_type
from crawlerhub.learn.suggest.single.pairs import Pair
from crawlerhub.learn.suggest.single.product import Product
from crawlerhub.learn.suggest.single.subject import Subject, subject_of

_OF_PRODUCT = re.compile(r"\b(product (title|name|details?|info|main|view)|single product|pdp)\b")
_IN_URL = re.compile(
    r"(?i)[/_?&-](p|pd|dp|prod|produ[ck]t[eos]?|produits?|produtos?|prodotto|items?|goods|sku|tovar"
    r"|urun|artikel|details?)(_?id)?[/=._-]\w"
)
_OF_FORUMS = "DiscussionForumPosting", "QAPage"
_ENOUGH = 3  # So many points make a page that of a product.
_LISTED_PRICES = 2
_FARTHEST_BODY = 2000  # So much text may stand between the heading and an article's text.
_SHORT, _LONG = 400, 1000  # An article needs so much prose with a date, and with nothing else.
_MOST_PAIRS = 4


def product_of(document: Document) -> Product | None:
    """The page read as that of a product, from which its kind is told. None if it cannot be."""
    page = subject_of(document)
    return Product(page) if page else None


def kind_of(product: Product | None) -> str | None:
    """The word "product" or "article" if that is what the page is mainly about, or else None."""
    if product is None:
        return None
    page, points = product.page, _product_points(product)
    # A review or a piece of shopping advice shows a price too, and may mark up its product.
    if points >= _ENOUGH + 3 * is_declared_article(page):
        return "product"
    body = body_of(page)
    if body and _is_article(body, product):
        return "article"
    # With no article to compete, a price of its own by the heading is enough.
    return "product" if points >= _ENOUGH - 1 and (points >= _ENOUGH or product.price()) else None


def is_sure_product(product: Product) -> bool:
    """Whether the signs of a product are so many that no list on its page counts against them."""
    return _product_points(product) >= _ENOUGH + 2


def is_priced_within(product: Product, rows: list[Element]) -> bool:
    """Whether the price that the page would be given is only that of one of these rows."""
    line = {up.node.mem_id for amount in product.amounts[:1] for up in amount.part.line()}
    return any(row.mem_id in line for row in rows)


def is_declared_article(page: Subject) -> bool:
    """Whether the page's data says that it is an article. Many lists have the type alone."""
    is_published = page.meta("og:type").lower() == "article" and page.meta("article:published_time")
    return bool(is_published) or Markup(page, "Article").is_named


def _product_points(product: Product) -> float:
    """Each sign of a product's page counts, and a list of other products counts against it."""
    page, markup = product.page, product.markup
    is_typed = page.meta("og:type").lower().endswith(("product", "item"))
    points = max(3.0 * markup.is_named, 2.0 * (is_typed or bool(product.declared_prices)))
    if page.heading is None and not points:
        return 0.0
    best = max((one.score for one in product.amounts if not one.is_teaser), default=0.0)
    points += sum(best >= level for level in (prices.LIKELY, prices.SURE, prices.PLAIN))
    points += bool(product.buttons) + any(product.stock_shown()) + _is_named_product(page)
    points += best >= prices.LIKELY and bool(_IN_URL.search(page.document.url))
    # A shop may mark up a whole category as a product, but then with a range of prices.
    paths = [one.steps.get("json", "") for one in product.declared_prices]
    is_offered = markup.others == 0 and any(path.endswith(".price") for path in paths)
    is_sold = is_offered or (markup.is_named and bool(product.buttons))
    points += is_offered - (1 if is_sold else 4) * _lists_prices(product)
    # Labels take long to find, so they are sought only where they may decide.
    if 0 <= points < 2 * _ENOUGH and (points or product.amounts):
        points += any(words.BRAND.fullmatch(pair.label) for pair in product.pairs)
        for one in product.sku()[:1]:
            points += 0 if one.doubt else 1 + (one.value in page.document.url)
    return points


def _is_named_product(page: Subject) -> bool:
    """Whether the heading, or a block that holds it, is named as that of one product."""
    return page.heading is not None and any(
        _OF_PRODUCT.search(up.names) for up in page.heading.line()
    )


def _lists_prices(product: Product) -> bool:
    """Whether the heading leads to the prices of other products, and not to one of its own."""
    heading = product.page.heading
    after = [one for one in product.amounts if not heading or one.part.index > heading.index]
    listed = [one.part.index for one in after if one.is_teaser and not one.is_aside]
    if len(listed) < _LISTED_PRICES:
        return False
    least = prices.LIKELY if product.buttons else prices.SURE
    own = [
        one.part
        for one in product.amounts
        if one.score >= least and not (one.is_teaser or one.is_aside)
    ]
    return not any(part.index < min(listed) for part in own) or (
        len({part.text for part in own if part.index < min(listed)}) > 4 and not product.buttons
    )


def _is_article(body: Body, product: Product) -> bool:
    page, heading = product.page, product.page.heading
    is_declared = is_declared_article(page)
    if any(map(page.objects, _OF_FORUMS)) or _is_one_of_several(body, page):
        return False
    if heading is None:
        return is_declared and body.prose >= _LONG
    own = sum(prose_in(block) for block in body.kept if prose_in(block) and not page.card_of(block))
    if 2 * own < body.prose:
        # An article may itself be a list, of ten best books or the like, after its introduction.
        is_introduced = (
            own >= _SHORT / 2 if is_declared else own >= _LONG and any(article.date(page))
        )
        return is_introduced and page.is_titled(heading.text)
    is_near = -body.container.size < body.container.start - heading.start < _FARTHEST_BODY
    if is_declared:
        return own >= _LONG or (is_near and (own >= _SHORT or _listed(body, page) < 15 * own))
    if not is_near or own < _SHORT * 0.75 or own_type(page) or _is_record(product.pairs, body):
        return False
    # The introduction to a list has no date, and is short beside its list.
    is_dated = any(article.date(page))
    if not is_dated and _lists_prices(product):
        return False
    signs = is_dated + (page.meta("og:type").lower() == "article") + (own >= 3 * _LONG)
    return (signs > 0 or own >= _LONG) and _listed(body, page) < own * (1 + signs + 4 * is_dated)


def _is_record(pairs: list[Pair], body: Body) -> bool:
    """Whether labelled values make up much of the page, as on that of a job or a film."""
    labelled = [one for one in pairs if one.is_marked and not one.is_in_prose]
    beside = [one for one in labelled if not body.container.holds(one.part)]
    return len(beside) > _MOST_PAIRS and body.prose < _SHORT * len(beside)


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
    if twins and heading and page.is_titled(heading.text) and not page.leads_away(heading):
        post = [*core.apart_from(twins[0])][-1:]
        if is_declared_article(page) or (post and post[0].holds(heading) and heading.tag == "h1"):
            return False
    # A twin may be one of a list of posts, but a box that holds a list of teasers is none.
    blocks = ((twin, block) for twin in twins for block in page.within(twin) if prose_in(block))
    prose = sum(prose_in(one) for twin, one in blocks if page.card_of(one) is page.card_of(twin))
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
