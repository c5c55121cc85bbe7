"""Proposes the fields of pages that are each about one thing."""

from collections import Counter
from typing import Any

from crawlerhub.extract import Document
from crawlerhub.learn.suggest.proposal import Suggestion
from crawlerhub.learn.suggest.single import article, product
from crawlerhub.learn.suggest.single.body import body_of
from crawlerhub.learn.suggest.single.findings import Fields
from crawlerhub.learn.suggest.single.kinds import kind_of_subject
from crawlerhub.learn.suggest.single.subject import subject_of
from crawlerhub.learn.suggest.single.text_value import text_value
from crawlerhub.rules.yaml.writer import short


def suggest_single(documents: list[Document]) -> Suggestion | None:
    """A page type for pages of one type, or None if nothing is found on them."""
    pages = [page for page in map(subject_of, documents) if page]
    kinds = Counter(filter(None, map(kind_of_subject, pages)))
    kind = next((kind for kind, count in kinds.most_common(1) if 2 * count >= len(pages)), "page")
    fields = Fields(pages)
    if kind == "product":
        products = [product.Product(page) for page in pages]
        for name, find in product.FIELDS.items():
            fields.add(name, [find(one) for one in products])
    else:
        fields.add("title", [article.title(page) for page in pages])
        if kind == "article":
            fields.add("author", [article.author(page) for page in pages])
            fields.add("date", [article.date(page) for page in pages])
        _add_text(fields)
    page: dict[str, Any] = {"fields": fields.specs}
    return Suggestion(kind, page, fields.doubts) if fields.specs else None


def _add_text(fields: Fields) -> None:
    bodies = [(page, body) for page in fields.pages if (body := body_of(page))]
    spec, _ = text_value(bodies)
    if spec:
        fields.specs["text"] = short(spec)
