"""A page's links in the order of the page, for people to read. A crawl has no need of it."""

from collections.abc import Iterator

from crawlerhub.extract.document import Document
from crawlerhub.extract.html import HtmlNode
from crawlerhub.extract.links import read_link
from crawlerhub.extract.pages import PageReader
from crawlerhub.rules import Link


def in_page_order(links: list[Link], reader: PageReader, document: Document) -> list[Link]:
    """The links of all link values together. One that no element gave follows its predecessor."""
    if len(reader.followers) + bool(reader.pager) < 2 or not isinstance(document.root, HtmlNode):
        return links
    numbers = {node.mem_id: number for number, node in enumerate(document.root.node.traverse())}
    places: dict[tuple[str, str | None], int] = {}
    for page, match in _elements(reader, document):
        if isinstance(written := read_link(match, document), str):
            target, number = (
                (page, document.base.resolve(written)),
                numbers.get(match.node.mem_id, 0),
            )
            places[target] = min(number, places.get(target, number))
    place, placed = 0, []
    for link in links:
        place = places.get((link.page, link.url), place)
        placed.append((place, link))
    return [link for _, link in sorted(placed, key=lambda pair: pair[0])]


def _elements(reader: PageReader, document: Document) -> Iterator[tuple[str, HtmlNode]]:
    targets = [(follower.target, follower.each) for follower in reader.followers]
    targets += [(way.target, None) for way in (reader.pager.ways if reader.pager else ())]
    for target, each in targets:
        for scope in each(document) if each else [document.root]:
            for match in target.value.choices[0].select(scope, document):
                if isinstance(match, HtmlNode):
                    yield target.page, match
