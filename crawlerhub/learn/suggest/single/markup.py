"""Chooses the object in a page's structured data that describes it, and reads its properties."""

from collections.abc import Iterator
from typing import Any

from crawlerhub.extract.documents.structured.schema_types import with_subtypes
from crawlerhub.learn.search import in_data
from crawlerhub.learn.suggest.single.findings import Finding, Spec, declared
from crawlerhub.learn.suggest.single.subject import Subject, name_of, overlap


class Markup:
    """The objects of one schema.org type that are about the page's subject."""

    def __init__(self, page: Subject, type_: str) -> None:
        self._page, self._type = page, type_
        every = page.objects(type_)
        names = {name for name in map(name_of, every) if name}
        own = {name for name in names if page.is_about(name)}
        self.is_named = bool(own)
        # A page's only object is its own, even if it words the name in another way.
        is_alone = len(names) <= 1
        self.objects = [one for one in every if is_alone or name_of(one) in own]
        self.others = max(len(names) - 1, 0)  # So many other things are described beside it.

    def read(self, *paths: str, steps: Spec | None = None) -> list[Finding]:
        """What the paths give. Where a step is a list, its first member is taken."""
        found: list[Finding] = []
        for path in paths:
            for one in self.objects[:3]:
                for place, value in _follow(one, path.split("."), ()):
                    spec = {"structured": self._type, "json": in_data.jmespath(place)}
                    # `structured` takes the first object that has the path, which may be another's.
                    if self._page.read(spec) == value:
                        found += declared(self._page, [spec | (steps or {})])
        return found


def _follow(data: Any, keys: list[str], path: in_data.Path) -> Iterator[tuple[in_data.Path, Any]]:
    if isinstance(data, list):
        for index, member in enumerate(data[:3] if keys else data[:1]):
            yield from _follow(member, keys, (*path, index))
    elif not keys:
        yield path, data
    elif isinstance(data, dict) and keys[0] in data:
        yield from _follow(data[keys[0]], keys[1:], (*path, keys[0]))


def own_type(page: Subject) -> str | None:
    """The type of the object that the page is about, unless that is an article or a product."""
    for one in page.objects("Thing"):
        type_ = one["@type"][0] if isinstance(one["@type"], list) else one["@type"]
        name = name_of(one)
        is_own = page.heading and overlap(name, page.heading.text) >= 0.6
        if is_own and type_.lower() not in _of_any_page() and page.is_about(name):
            return str(type_)
    return None


def _of_any_page() -> set[str]:
    """The types that describe the page or its site, and so say nothing of its subject."""
    kinds = "Article", "Product", "WebPage", "WebPageElement", "MediaObject", "ItemList"
    names = {"website", "listitem", "organization", "newsmediaorganization", "blog", "creativework"}
    return names.union(*map(with_subtypes, kinds))
