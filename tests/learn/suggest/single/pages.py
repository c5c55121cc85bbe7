"""Parts of pages, and what a suggested page type reads from whole ones."""

import json

from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.learn.search.targets import document_of
from crawlerhub.learn.suggest.single.fields import suggest_single
from crawlerhub.rules import Link
from tests.learn.helpers import rule_of

URL = "http://shop.test/thing"
BUY = "<form><button>Add to cart</button></form>"


def html(body, title="Blue Teapot", head=""):
    menu = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("home", "new", "help"))
    return (
        f"<html><head><title>{title} | Example</title>{head}</head><body>"
        f"<nav><ul>{menu}</ul></nav>{body}<footer>All rights reserved.</footer></body></html>"
    )


def linked(type_, **properties):
    data = json.dumps({"@context": "https://schema.org", "@type": type_, **properties})
    return f'<script type="application/ld+json">{data}</script>'


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def cards(count=6, extra=""):
    """Teasers of other products."""
    rows = (
        f'<li class="card"><a href="/p/{n}"><img src="/{n}.jpg"><h3>Mug number {n}</h3></a>'
        f'<span class="price">${n + 3}.50</span>{extra}</li>'
        for n in range(count)
    )
    return f"<ul>{''.join(rows)}</ul>"


def sentences(count, topic="harbour"):
    return [
        f"Report {n} on the {topic} says that the work will go on through the winter, and that "
        f"the people who live nearby have been told what to expect."
        for n in range(count)
    ]


def paragraphs(texts, opening="<p>"):
    return "".join(f"{opening}{text}</p>" for text in texts)


def page_of(body, url=URL):
    return Page(url, body.encode(), "text/html; charset=utf-8", Link(url, "page"))


def document(body, url=URL):
    return document_of(page_of(body, url))


def suggested(*bodies, url=URL):
    """The suggestion for the pages, and the item that its rule gives for each."""
    suggestion = suggest_single([document(body, url) for body in bodies])
    extractor = RuleExtractor(rule_of({"start": [url], "pages": {"page": suggestion.page}}))
    items = [extractor.extract(page_of(body, url)).items[0].data for body in bodies]
    return suggestion, *({k: v for k, v in item.items() if k[0] != "_"} for item in items)
