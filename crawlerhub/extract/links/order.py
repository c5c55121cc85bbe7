"""The links of several link values, put into the order of the page."""

from collections.abc import Iterable

from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.links.follow import Keyed, Target, read_link
from crawlerhub.extract.values.value import Rows
from crawlerhub.rules import Link, Rule


def in_page_order(
    links: Keyed, targets: Iterable[tuple[Target, Rows | None]], rule: Rule, document: Document
) -> list[Link]:
    """Each as it is first written. One that no element gave follows its predecessor."""
    if not isinstance(document.root, HtmlNode):
        return list(links.values())
    numbers = {node.mem_id: number for number, node in enumerate(document.root.node.traverse())}
    first: dict[str, tuple[int, str]] = {}
    for target, each in targets:
        for scope in each(document) if each else [document.root]:
            for match in target.value.choices[0].select(scope, document):
                written = read_link(match, document) if isinstance(match, HtmlNode) else None
                if isinstance(written, str) and (url := document.base.resolve(written)):
                    key, found = (
                        rule.key(Link(url, target.page)),
                        (numbers.get(match.node.mem_id, 0), url),
                    )
                    first[key] = min(found, first.get(key, found))
    place, placed = 0, []
    for key, link in links.items():
        place, url = first.get(key, (place, link.url))
        placed.append((place, link._replace(url=url)))
    return [link for _, link in sorted(placed, key=lambda pair: pair[0])]
