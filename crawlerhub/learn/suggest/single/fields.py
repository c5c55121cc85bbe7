"""Proposes the fields of pages that are each about one thing."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from crawlerhub.extract import Document
from crawlerhub.learn.suggest.names import slug, unused
from crawlerhub.learn.suggest.proposal import Suggestion
from crawlerhub.learn.suggest.single import article, details
from crawlerhub.learn.suggest.single.body import body_of
from crawlerhub.learn.suggest.single.findings import Fields, Finding
from crawlerhub.learn.suggest.single.kinds import kind_of
from crawlerhub.learn.suggest.single.pairs import pairs_of
from crawlerhub.learn.suggest.single.product import FIELDS, Product
from crawlerhub.learn.suggest.single.subject import subject_of
from crawlerhub.learn.suggest.single.text_value import GOOD_FIT, text_value
from crawlerhub.rules import is_empty

_MOST_OF_PRODUCT, _MOST_OF_PAGE = 12, 40  # So many labelled values become fields.
# Other fields may be worded in several right ways, but for these the second best is wrong.
_EXACT = frozenset({"price", "sku", "date"})


def suggest_single(documents: list[Document]) -> Suggestion | None:
    """A page type for pages of one type, or None if nothing is found on them."""
    pages = [page for page in map(subject_of, documents) if page]
    if not pages:
        return None
    products = [Product(page) for page in pages]
    kinds = Counter(filter(None, map(kind_of, products)))
    kind = next((kind for kind, count in kinds.most_common(1) if 2 * count >= len(pages)), "page")
    fields = Fields(pages)
    if kind == "product":
        _add_product(fields, products)
    elif kind == "article":
        _add_article(fields)
    else:
        _add_page(fields)
    # Any page has a title, even one that says only that nothing was found.
    if not fields.specs.keys() - {"title"}:
        return None
    if lacking := [name for name, values in fields.values.items() if any(map(is_empty, values))]:
        fields.doubts.append(f"Some of the pages have no `{'`, `'.join(lacking)}`.")
    page: dict[str, Any] = {"key": "sku"} if _is_key(fields, "sku") else {}
    return Suggestion(kind, page | {"fields": fields.specs}, fields.doubts)


def _add_product(fields: Fields, products: list[Product]) -> None:
    for name, find in FIELDS.items():
        _add(fields, name, [find(one) for one in products])
    price = fields.specs.get("price")
    if isinstance(price, dict) and "css" in price and price.keys() <= {"css", "as", "locale"}:
        # Another product may be on sale, with its former price struck out in the same place.
        fields.specs["price"] = {"css": price["css"], "remove": "del, s"} | price
    if not any(one.price() for one in products):
        fields.doubts.append("No price was found. The page may have to be rendered to show one.")
    # A value that was not good enough for one of those fields must not come back under its name.
    pairs = [[pair for pair in one.pairs if slug(pair.label) not in FIELDS] for one in products]
    details.add_labelled(fields, pairs, _MOST_OF_PRODUCT)


def _add_article(fields: Fields) -> None:
    _add(fields, "title", map(article.title, fields.pages))
    _add(fields, "author", map(article.author, fields.pages))
    _add(fields, "date", map(article.date, fields.pages))
    _add_text(fields)


def _add(fields: Fields, name: str, found: Iterable[Iterable[Finding]]) -> None:
    if fields.add(name, list(found), is_exact=name in _EXACT) and name not in fields.specs:
        fields.doubts.append(f"`{name}` is left out, since no selector reads it on every page.")


def _add_page(fields: Fields) -> None:
    _add(fields, "title", map(article.title, fields.pages))
    details.add_structured(fields)
    details.add_labelled(fields, [pairs_of(page) for page in fields.pages], _MOST_OF_PAGE)
    _add_text(fields)


def _add_text(fields: Fields) -> None:
    bodies = [(page, body) for page in fields.pages if (body := body_of(page))]
    # A table's long cell is a labelled value, and has its field already.
    bodies = [(page, body) for page, body in bodies if not fields.has(body.container.text)]
    if not bodies or 2 * len(bodies) < len(fields.pages):
        return
    spec, fit = text_value(bodies)
    if spec is None or fit < GOOD_FIT / 2:
        fields.doubts.append("The main text is left out, since no selector reads it on every page.")
        return
    fields.put(unused("text", fields.specs), spec)
    if fit < GOOD_FIT:
        fields.doubts.append("Check `text`: it may lack a part, or hold something else too.")


def _is_key(fields: Fields, name: str) -> bool:
    """Whether every page has a value of its own, of which there is no doubt."""
    values = fields.values.get(name, [None])
    is_doubted = any(f"`{name}`" in doubt for doubt in fields.doubts)
    return all(values) and len(set(values)) == len(values) and not is_doubted
