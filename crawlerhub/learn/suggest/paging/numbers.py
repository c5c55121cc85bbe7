"""Reads pagers of numbers, in which the next page is the one after the page that is no link."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from crawlerhub.learn.search import dom
from crawlerhub.learn.search.budget import check_time
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.suggest.paging import words

_NUMBER = re.compile(r"[\[(|]?\s*(?:\w{1,8}\s)?(\d{1,5})\s*[\])|,.页]?")
_HIGHEST = 4  # A pager is at most so many levels above its links.
_MOST_NODES = 1500


class Numbered(NamedTuple):
    """The link to the page after the current one."""

    link: Element
    current: Element | None  # This holds the current page's number, if an element does.
    is_marked: bool  # The pager shows which page is the current one.
    pager: Element
    is_run: bool = False  # The pager has several numbers in a row, though it marks none.


class _Entry(NamedTuple):
    number: int
    node: Element
    link: Element | None


def number_of(text: str) -> int | None:
    found = _NUMBER.fullmatch(text.strip())
    return int(found[1]) if found else None


def numbered(links: dict[int, tuple[Element, str]], here: str) -> Iterator[Numbered]:
    """`links` holds the page's links by their `mem_id`, each with its URL."""
    seen: set[int] = set()
    for link, _ in links.values():
        if number_of(dom.text_of(link)) is None:
            continue
        check_time()
        for pager in dom.lineage(link)[1 : _HIGHEST + 1]:
            if pager.mem_id in seen:
                break
            entries = _entries(pager, links)
            if entries is None or len(entries) > 1:
                seen.add(pager.mem_id)
            is_pager = entries and (len(entries) > 1 or _is_named(pager))
            if entries and is_pager and (found := _after_current(entries, pager, links, here)):
                yield found
            if pager.mem_id in seen:
                break


def _is_named(element: Element) -> bool:
    return bool(words.NAMED_PAGER.search(f"{element.attrs.get('class')} {element.attrs.get('id')}"))


def _entries(pager: Element, links: dict[int, tuple[Element, str]]) -> list[_Entry] | None:
    """The numbers in an element, or None if it is too large to be a pager."""
    found = []
    for count, node in enumerate(pager.traverse(include_text=True)):
        if count > _MOST_NODES:
            return None
        if node.is_text_node and node.parent and node.parent.tag not in ("option", "script"):
            text = (node.text_content or "").strip(" \t\r\n\xa0|·•-")
            if (number := number_of(text)) is not None:
                line = dom.lineage(node.parent, pager)
                link = next((one for one in line if one.mem_id in links), None)
                found.append(_Entry(number, line[0] if line else node, link))
    return found


def _after_current(
    entries: list[_Entry], pager: Element, links: dict[int, tuple[Element, str]], here: str
) -> Numbered | None:
    linked = {entry.number: entry.link for entry in reversed(entries) if entry.link is not None}
    if not linked or _is_calendar(pager):
        return None
    marked = [
        entry
        for entry in entries
        if entry.link is None or _is_current(entry, pager) or links[entry.link.mem_id][1] == here
    ]
    ids = set(map(id, marked))
    # "Page 1 of 9" and a count of results are numbers with no link too.
    for entry, following in pairwise(entries):
        is_next = following.number == entry.number + 1
        if is_next and following.link and id(entry) in ids and id(following) not in ids:
            current = entry.node if entry.node.is_element_node else None
            return Numbered(following.link, current, True, pager)
    if any(entry.number - 1 in linked for entry in marked):
        return None  # This is the last page.
    numbers = sorted(linked)
    gaps = [after for before, after in pairwise(numbers) if after == before + 2]
    number = 2 if numbers[0] == 2 else gaps[0] if gaps else 2
    is_run = len(numbers) == 1 or any(after == before + 1 for before, after in pairwise(numbers))
    return (
        Numbered(linked[number], None, False, pager, len(numbers) > 1)
        if number in linked and is_run
        else None
    )


def _is_calendar(pager: Element) -> bool:
    table = next((one for one in dom.lineage(pager)[:3] if one.tag == "table"), None)
    return table is not None and sum(len(dom.children(row)) == 7 for row in table.css("tr")) > 3


def _is_current(entry: _Entry, pager: Element) -> bool:
    for one in dom.lineage(entry.node, pager) if entry.node.is_element_node else ():
        names = re.sub(
            r"(?i)(non|not|in|un)[-_]?(active|selec\w+)", "", one.attrs.get("class") or ""
        )
        if one.attrs.get("aria-current") not in (None, "false") or words.NAMED_CURRENT.search(
            names
        ):
            return True
    return False
