"""Tells what kind of page this is, and proposes its page type."""

import re
from typing import Any
from urllib.parse import urlsplit

from crawlerhub.extract import Document
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.suggest.data import suggest_data, suggest_embedded
from crawlerhub.learn.suggest.feeds import suggest_xml
from crawlerhub.learn.suggest.limits import limited
from crawlerhub.learn.suggest.lists.page_type import FoundList, find_list, suggest_list
from crawlerhub.learn.suggest.paging.buttons import find_button, has_unread_pager, submits
from crawlerhub.learn.suggest.paging.links import find_next
from crawlerhub.learn.suggest.paging.value import button_value, next_value
from crawlerhub.learn.suggest.proposal import Suggestion
from crawlerhub.learn.suggest.single.fields import suggest_single
from crawlerhub.learn.suggest.single.kinds import (
    is_declared_article,
    is_priced_within,
    is_sure_product,
    kind_of,
    product_of,
)
from crawlerhub.learn.suggest.single.product import Product
from crawlerhub.rules.base.selectors import language

LIST_TOO = "The page has a list too, which --rows would read."
_LEAST_DETAILS = 4
# This finds the path and query of a front page, a search, a category or a later page.
_OF_LISTS = re.compile(
    r"^/\?$|/(search|results?|page/\d+|(category|tags?|collections)/[^/]+)(\.\w+)?/?\?"
    r"|[?&](q|s|query|search|keywords?)=[^&]+(&page=\d+)?$"
)


def suggest_type(documents: list[Document], rows: bool | None = None) -> Suggestion | None:
    """The page type of a page, judged also on its next page if that is given.

    `rows` says whether an HTML page is a list, if the user knows.
    """
    with limited(documents[0].url):
        return _page_type(documents, rows)


def _page_type(documents: list[Document], rows: bool | None) -> Suggestion | None:
    first = documents[0]
    if first.kind == "xml":
        return suggest_xml(first)
    if first.kind != "html":
        return suggest_data(first)
    documents = [document for document in documents if document.kind == "html"]
    found = None if rows is False else find_list(first)
    if found and (rows or _is_about(found)):
        others = (find_list(other, like=found) for other in documents[1:])
        if suggestion := suggest_list([found, *filter(None, others)]):
            return _with_next(suggestion, documents, found)
    suggestion = None if rows else suggest_single([first])
    if suggestion is None or len(suggestion.page["fields"]) < _LEAST_DETAILS - 1:
        suggestion = (rows is not False and suggest_embedded(first)) or suggestion
    if (
        suggestion
        and found
        and found.is_content
        and not found.is_slight
        and suggestion.kind != "product"
    ):
        suggestion.doubts.append(LIST_TOO)
    return suggestion and _with_next(suggestion, documents, None)


def _is_about(found: FoundList) -> bool:
    """Whether the list is what its page is about."""
    if not found.is_content:
        return False
    if (product := product_of(found.document)) and (kind := kind_of(product)):
        return not found.is_slight and _outweighs(found, kind, product)
    if not found.is_slight or find_next(found.document):
        return True
    single = suggest_single([found.document])
    return single is None or len(single.page["fields"]) < _LEAST_DETAILS


def _outweighs(found: FoundList, kind: str, product: Product) -> bool:
    """Whether a page that also reads as an article or a product is more of a list."""
    if kind == "product" and is_sure_product(product):
        return False
    url = urlsplit(found.document.url)
    if _OF_LISTS.search(f"{url.path}?{url.query}"):
        return True
    if kind == "product":
        return (
            len(found.rows) > 3 and found.share > 0.5 and is_priced_within(product, found.elements)
        )
    # A long table has some text above it, and a blog's index may show its latest post whole.
    is_table = found.rows[0][0].tag == "tr" and found.share > 0.7 and len(found.rows) > 30
    following = find_next(found.document)
    is_paged = following is not None and following.is_numbered and len(found.rows) > 4
    return is_table or (is_paged and not is_declared_article(product.page))


def _with_next(
    suggestion: Suggestion, documents: list[Document], found: FoundList | None
) -> Suggestion:
    steps = [(document, find_next(document)) for document in documents]
    following, page = steps[0][1], suggestion.page
    # On a page about one thing, "next" mostly leads to another thing.
    if following and (found or (following.is_numbered and suggestion.kind != "product")):
        value: Any = next_value(steps)
        if value is None:
            suggestion.doubts.append(f"No selector for the next page holds: {following.url}")
        elif suggestion.kind == "article" and "text" in page["fields"]:
            keys = value if isinstance(value, dict) else {language(value): value}
            page["next"] = keys | {"merge": "text"}
        else:
            page["next"] = value
    elif found and (button := find_button(documents[0], found.elements[-1])):
        page |= _by_button(button, suggestion.doubts)
    elif found and has_unread_pager(documents[0]):
        suggestion.doubts.append(
            "The page has a pager that gives no URL: try --render, or add `next`."
        )
    return suggestion


def _by_button(button: Element, doubts: list[str]) -> dict[str, Any]:
    if (value := button_value(button)) is None:
        return {}
    if submits(button) and not value.startswith("/"):
        return {"next": {"submit": value}}
    doubts.append(f"The button `{value}` seems to show more rows. Clicking it needs a browser.")
    return {"next": {"click": value}}
