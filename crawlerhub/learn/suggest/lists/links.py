"""Finds the link from each row of a list to its own page, and each row's image."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from crawlerhub.extract.links.resources import image_attribute, image_source
from crawlerhub.learn.suggest import names
from crawlerhub.learn.suggest.lists.fields import LINK, TITLES, Column, Columns, is_heading
from crawlerhub.learn.suggest.lists.parts import Part


def link_of(table: Columns) -> Column | None:
    found, count = [], len(table.rows)
    for part in _parts(table, "a"):
        hrefs = {
            n: (boxes[0].element.attrs.get("href") or "").strip() for n, boxes in part.boxes.items()
        }
        urls = {n: table.documents[n].base.resolve(h) for n, h in hrefs.items() if h[:1] not in "#"}
        if len(set(urls.values()) - {None}) >= max(0.7 * count, 2) and not part.many:
            found.append((part, urls))
    shared = Counter(url for _, urls in found for url in urls.values())

    def merit(entry: tuple[Part, dict[int, str | None]]) -> float:
        part, urls = entry
        length = sum(min(box.size, 60) for box in part.all) / count
        repeats = sum(shared[url] for url in urls.values()) / len(urls)
        spread = len(set(urls.values())) / count
        is_title = is_heading(part) or names.field_name([part.first.element], ()) in TITLES
        return spread**3 * (1 + length / 20 + min(repeats, 3) + 3 * is_title)

    if not found or (spec := _url_in(table, part := max(found, key=merit)[0], "href")) is None:
        return None
    return Column(LINK, spec, table.read(spec), part)


def image_of(table: Columns) -> Any:
    """The value for the rows' images. Often only the first few are not loaded lazily."""
    for part in _parts(table, "img"):
        sources = {image_source(boxes[0].element) for boxes in part.boxes.values()}
        if len({one for one in sources if not one.startswith("data:")}) > len(table.rows) / 2:
            first = Part({number: boxes[:1] for number, boxes in part.boxes.items()})
            used = sorted({image_attribute(box.element) for box in first.all})
            ways = [spec for name in used if (spec := _url_in(table, first, name))]
            return ways[0] if len(ways) == 1 else ways
    return None


def _url_in(table: Columns, part: Part, attribute: str) -> dict[str, Any] | None:
    if (found := table.select(part)) is None:
        return None
    return ({} if found == {"xpath": "."} else found) | {"attr": attribute, "as": "url"}


def _parts(table: Columns, tag: str) -> Iterator[Part]:
    return (part for top in table.tops for part in top.within() if part.first.tag == tag)
