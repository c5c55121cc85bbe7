"""Tells whether a page is mainly about one product or one article, and so is no list."""

from crawlerhub.extract import Document
from crawlerhub.learn.suggest.single import prices
from crawlerhub.learn.suggest.single.body import body_of
from crawlerhub.learn.suggest.single.product import Product
from crawlerhub.learn.suggest.single.subject import Subject, subject_of


def kind_of(document: Document) -> str | None:
    """The word "product" or "article" if that is what the page is mainly about."""
    page = subject_of(document)
    return page and kind_of_subject(page)


def kind_of_subject(page: Subject) -> str | None:
    product = Product(page)
    if product.markup.objects and product.markup.others < 2:
        return "product"
    if page.heading and product.amounts and product.amounts[0].score >= prices.SURE:
        return "product"
    body = body_of(page)
    return "article" if body and body.prose > 800 else None
