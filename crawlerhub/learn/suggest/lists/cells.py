"""Reads the cells of a table as columns that are named by their headings."""

from typing import Any

from crawlerhub.extract.links.resources import image_attribute
from crawlerhub.extract.values.types.truth import to_bool
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.suggest import names
from crawlerhub.learn.suggest.lists.fields import LINK, Column, Columns
from crawlerhub.learn.suggest.lists.parts import Part
from crawlerhub.rules.base.templates import RESERVED

MOST_COLUMNS = 100


def headed_columns(headings: list[str], table: Columns) -> list[Column]:
    """A column for each cell. One that is empty or the same all down may not be so further on."""
    found: list[Column] = []
    cells = [part for part in table.tops[0].children if part.first.tag in ("td", "th")]
    for part in cells[:MOST_COLUMNS]:
        number = _place(part)
        heading = headings[number - 1] if number <= len(headings) else ""
        if (spec := _selecting(part, heading, table)) is None:
            continue
        if not any(table.read(spec)):
            spec = _of_picture(part, spec, table) or spec
        values = table.read(spec)
        if heading or any(values):
            taken = [LINK, *RESERVED, *(column.name for column in found)]
            name = names.unused(
                names.slug(heading) or names.slug(f"column {heading or number}"), taken
            )
            found.append(Column(name, spec, values, part))
    return found


def _selecting(part: Part, heading: str, table: Columns) -> dict[str, Any] | None:
    """By its place, unless a class names the column. Another class may be that of some values."""
    is_named = any(words(heading) & words(name) for name in part.first.classes)
    is_simple = len({box.tag for box in part.all}) == 1 and not any(
        box.element.css_first("table") for box in table.tops[0].all
    )
    if is_simple and not is_named:
        return {"css": f"{part.first.tag}:nth-child({_place(part)})"}
    return table.select(part, heading)


def _place(part: Part) -> int:
    """The cell's number in its row, in which hidden cells and scripts count too."""
    cell = part.first.element
    return next(
        n for n, one in enumerate(dom.children(cell.parent or cell), 1) if dom.same(one, cell)
    )


def _of_picture(part: Part, cell: dict[str, Any], table: Columns) -> dict[str, Any] | None:
    """For cells with no text: what their icons say, or else their pictures' URLs."""
    images = [one.element for box in part.all for one in box.within() if one.tag == "img"]
    if not images or "css" not in cell:
        return None
    selects = {"css": f"{cell['css']} img"}
    said = set(filter(None, table.read(selects | {"attr": "alt"})))
    if said and all(to_bool(text) is not None for text in said):
        return selects | {"attr": "alt", "as": "bool"}
    if said and len(said) <= len(images) / 2:
        return selects | {"attr": "alt"}
    return selects | {"attr": image_attribute(images[0]), "as": "url"}
