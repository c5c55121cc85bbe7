"""Suggests a rule for a page that is given as text, and runs that rule on it."""

import json
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from crawlerhub.extract import Page
from crawlerhub.learn.suggest import site
from crawlerhub.learn.suggest.writing import next_of, tried
from crawlerhub.rules import Link

URL = "http://shop.test/teas"
TEAS = ["Assam", "Bancha", "Ceylon", "Darjeeling", "Earl Grey", "Genmaicha", "Keemun", "Oolong"]
MENU = "".join(f'<li><a href="/shelf/{n}">Shelf number {n}</a></li>' for n in range(30))


class Suggested(NamedTuple):
    kind: str | None
    rule: str | None
    type: dict[str, Any]  # This is the rule's first page type.
    items: list[dict[str, Any]]
    next: str | None
    doubts: list[str]

    def on(self, body, url=URL):
        """The same rule on another page."""
        return _run(self, body, url)

    def column(self, name):
        return [item[name] for item in self.items]


def page_of(body, url=URL):
    text = body if isinstance(body, str) else json.dumps(body)
    return Page(url, text.encode(), "", Link(url, "page"))


def suggested(body, url=URL, **options):
    proposal = site.from_page(page_of(body, url), "page.html", **options)
    page = next(iter(YAML().load(proposal.rule)["pages"].values())) if proposal.rule else {}
    found = Suggested(proposal.kind, proposal.rule, page, [], None, proposal.doubts)
    return _run(found, body, url) if proposal.rule else found


def _run(found, body, url):
    extraction = tried(found.rule, page_of(body, url))
    assert extraction.failure is None
    items = [{k: v for k, v in item.data.items() if k[0] != "_"} for item in extraction.items]
    following = next_of(extraction)
    return found._replace(items=items, next=following and following.url)


def framed(main, language="en"):
    """A page with a long menu and a footer around its content."""
    return (
        f'<!doctype html><html lang="{language}"><title>Teas</title><nav><ul>{MENU}</ul></nav>'
        f"<h1>Teas</h1>{main}<footer><ul>{MENU}</ul></footer>"
    )


def rows(template, names=TEAS):
    """The template for each name, with its number as {n}. A function is called with both."""
    fill = template if callable(template) else lambda n, name: template.format(n=n, name=name)
    return "".join(fill(n, name) for n, name in enumerate(names, 1))


def cards(names=TEAS):
    card = '<li><h3><a href="/tea/{name}">{name}</a></h3><span>${n}.50</span></li>'
    return f"<ul>{rows(card, names)}</ul>"
