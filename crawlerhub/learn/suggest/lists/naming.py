"""Names the columns of a list that has no headings."""

import re

from crawlerhub.learn.search import dom
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.suggest import names
from crawlerhub.learn.suggest.conversions import is_price
from crawlerhub.learn.suggest.lists.fields import (
    LINK,
    TITLES,
    Column,
    is_constant,
    is_control,
    is_heading,
    members,
)
from crawlerhub.learn.suggest.lists.parts import Part

_STRUCK = re.compile(r"\b(old|was|regular|original|strike\w*|compare|rrp|msrp|list)\b")


def named(found: list[Column], link: Column | None) -> list[Column]:
    """The columns with names of their own. What the page leaves unnamed is named by its values."""
    title = _title(found, link)
    wanted = ["title" if column is title else _name(column) for column in found]
    if "old_price" in wanted and not any("price" in name != "old_price" for name in wanted):
        wanted[wanted.index("old_price")] = "price"  # A "regular" price may be the only one.
    chosen: dict[int, str] = {}
    # Of several columns with one name, the fullest keeps it as it is.
    for number in sorted(range(len(found)), key=lambda n: -sum(map(bool, found[n].values))):
        taken = [LINK, "image", *["title"] * (found[number] is not title), *chosen.values()]
        chosen[number] = names.unused(wanted[number], taken)
    return [column._replace(name=chosen[number]) for number, column in enumerate(found)]


def _name(column: Column) -> str:
    texts = [one for value in column.values for one in members(value)]
    if all(map(is_price, texts)):
        line = dom.lineage(column.part.first.element)[:2]
        marks = " ".join(" ".join(words(" ".join(dom.classes(one)))) for one in line)
        is_struck = any(one.tag in ("del", "s", "strike") for one in line) or _STRUCK.search(marks)
        is_own = "price" in column.name and names.is_known(column.name.replace("price", ""))
        is_own = is_own and not column.name.endswith("amount")
        return "old_price" if is_struck else column.name if is_own else "price"
    has_digits = any(sign.isdigit() for text in texts for sign in text)
    own = (
        "" if column.name == "title" or ("price" in column.name and not has_digits) else column.name
    )
    if own and (column.is_labelled or names.is_known(own)):
        return f"{own}s" if column.part.many and own in ("tag", "author", "topic", "genre") else own
    if all(re.match(r"https?://|www\.", text) for text in texts):
        return "shown_url"
    units = {re.sub(r"^[\d.,]+[KMk]? |s$", "", text) for text in texts if text[0].isdigit()}
    if len(units) == 1 and all(text[0].isdigit() for text in texts) and units.pop().isalpha():
        return names.slug(max(texts, key=len).rpartition(" ")[2])
    if sum(map(len, texts)) > 70 * len(texts):
        return "description"
    if is_constant(column.values) and len(texts[0]) < 20 and is_control(column.part):
        return names.slug(texts[0]) or "text"
    return own or ("tags" if column.part.many else "text")


def _title(found: list[Column], link: Column | None) -> Column | None:
    def merit(column: Column) -> float:
        texts = [value for value in column.values if isinstance(value, str)]
        if not any(sign.isalpha() for text in texts for sign in text) or all(map(is_price, texts)):
            return 0
        is_linked = link is not None and _is_within(column.part, link.part)
        is_named = column.name in TITLES
        marks = 2 * is_heading(column.part) + 1.5 * is_linked + 2 * is_named
        return marks * len(set(texts)) / len(column.values)

    best = max(found, key=merit, default=None)
    return best if best and merit(best) >= 1 else None


def _is_within(part: Part | None, outer: Part) -> bool:
    return part is not None and (part is outer or _is_within(part.parent, outer))
