"""Writes `next`: the value that leads from each of the pages to the one after it."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urldefrag, urlsplit

from crawlerhub.extract import Document
from crawlerhub.learn.search import columns, css_selectors, dom
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.matching import Matcher, html_of
from crawlerhub.learn.suggest.paging import words
from crawlerhub.learn.suggest.paging.links import NextPage, address_of
from crawlerhub.learn.suggest.paging.numbers import Numbered

# A page, and its next page as its own signs show it.
Step = tuple[Document, NextPage | None]

_HINTS = frozenset({"next", "pagination", "pager", "paging"})


def next_value(steps: list[Step]) -> Any:
    """A selector that holds on every page, or else a counter. The first page has a next one."""
    document, found = steps[0]
    assert found is not None
    matches = Matcher()
    for _, selector in sorted(_guesses(found)):
        if all(_leads_to(selector, *step, matches) for step in steps):
            return selector
    return None if "#" in found.url else _counter(document.url, found.url)


def button_value(button: Element) -> str | None:
    """A selector whose first match is the button."""
    spec = columns.for_column([(dom.lineage(button)[-1], button)], _HINTS | {"more", "load"}) or {}
    return spec.get("css") or spec.get("xpath")


def _leads_to(selector: str, document: Document, found: NextPage | None, matches: Matcher) -> bool:
    linked = (address_of(one, document) for one in matches(selector, html_of(document).node))
    urls = [url for url in linked if url and url != urldefrag(document.url).url]
    # On the last page, a selector that also matches other links would lead back.
    return set(urls) == {found.url} if found else not urls


def _guesses(found: NextPage) -> Iterator[css_selectors.Css]:
    """Only what says "next" will do: the link in the same place on page 2 may lead back."""
    for link in found.links:
        tag = dom.css_name(link.tag or "")
        if "next" in (link.attrs.get("rel") or "").lower().split():
            is_only = link.attrs.get("rel") == "next"
            yield 0.2 * (tag == "link"), f"{tag}[rel{'=' if is_only else '~='}next]"
        for cost, css in css_selectors.selectors(link, None, _HINTS):
            if _says_next(css) and ":nth" not in css:
                yield cost, css
        for cost, own in _by_content(link, tag):
            # The title of a row on a later page may hold the same word.
            yield cost + 2 * (":contains(" in own), own
            for anchor in dom.lineage(link)[1:5]:
                more, name = css_selectors.names(anchor, _HINTS)[0]
                if not own.startswith("//"):
                    yield cost + more, f"{name} {own}"
                elif path := _as_xpath(anchor):
                    yield cost + more, path + own
    if found.number:
        yield from _after_current(found.number)


def _says_next(css: str) -> bool:
    own = re.sub(r"(?i)prev\w*?[-_]?next|next[-_]?prev", "", css)
    return bool(words.NAMED_NEXT.search(own) or words.NAMED_MORE.search(own))


def _by_content(link: Element, tag: str) -> Iterator[css_selectors.Css]:
    """Selectors by the link's text, its title, or the icon in it."""
    text = dom.text_of(link)
    fixed = max(re.split(r"\d+", text), key=len).strip()
    if fixed and (literal := dom.quoted(fixed)):
        yield 1.6 + 0.5 * (text in words.ARROWS), f"{tag}:contains({literal})"
        if fixed == text:
            yield 3.0, f"//{tag}[normalize-space()={literal}]"
    for one in [link, *link.css("img, i, span, svg")[:4]]:
        for name in ("title", "aria-label", "alt", "src"):
            value = one.attrs.get(name) or ""
            part = value.rpartition("/")[2] if name == "src" else re.split(r"\d", value)[0].strip()
            if 0 < len(part) < 60 and (literal := dom.quoted(part)):
                test = (
                    f"[{name}{'=' if part == value else '$=' if name == 'src' else '^='}{literal}]"
                )
                yield (1.9, tag + test) if one is link else (2.4, f"{tag}:has({test})")
        for name in dom.classes(one):
            says = words.NAMED_NEXT.search(name) or words.NAMED_ARROW.search(name)
            if says and one is not link:
                yield 2.0, f"{tag}:has(.{dom.css_name(name)})"


def _as_xpath(anchor: Element) -> str | None:
    for name in ("id", "class"):
        if literal := dom.quoted(anchor.attrs.get(name) or "") if anchor.attrs.get(name) else None:
            return f"//{anchor.tag}[@{name}={literal}]"
    return None


def _after_current(number: Numbered) -> Iterator[css_selectors.Css]:
    """Selectors for the link that follows the current page's number."""
    if number.current is None:
        return
    entry = dom.lineage(number.link, number.pager)[-1]
    inner = "" if dom.same(entry, number.link) else " a"
    after = f"{dom.css_name(entry.tag or '')}{inner}"
    line = dom.lineage(number.current, number.pager)
    holder = line[-1]
    own = [name for _, name in css_selectors.names(holder, frozenset({"current", "active"}))]
    marks = [name for name in own if words.NAMED_CURRENT.search(name)]
    if holder.attrs.get("aria-current"):
        marks.append("[aria-current]")
    if holder.tag != entry.tag:
        marks += own
    elif len(line) > 1:
        inside = css_selectors.names(line[-2], frozenset({"current", "active"}))
        is_link = line[-2].tag == "a"
        marks += [
            f"{holder.tag}:has(> {name})"
            for _, name in inside
            if not is_link or words.NAMED_CURRENT.search(name)
        ]
    scopes = [name for _, name in css_selectors.names(number.pager, _HINTS)[:2]]
    for rank, mark in enumerate(marks[:4]):
        for scope in scopes:
            yield 5 + rank / 10, f"{scope} > {mark} + {after}"
            yield 6 + rank / 10, f"{scope} > {mark} + * + {after}"


def _counter(here: str, url: str) -> dict[str, Any] | None:
    """A counter, for a next page whose URL differs from this one's by a number."""
    own, other = dict(parse_qsl(urlsplit(here).query)), dict(parse_qsl(urlsplit(url).query))
    changed = [name for name, value in other.items() if own.get(name) != value]
    if urlsplit(here).path == urlsplit(url).path and len(changed) == 1:
        name, value = changed[0], other[changed[0]]
        if value.isdecimal() and len(value) < 10:
            return {"param": name} | _steps(own.get(name, ""), int(value))
    numbers = [one for one in re.finditer(r"(?<![\d%])\d{1,6}(?!\d)", url) if one.start() > 8]
    seen = re.findall(r"\d+", here)
    new = [one for one in numbers if seen.count(one[0]) < re.findall(r"\d+", url).count(one[0])]
    if not new:
        return None
    before, after = url[: new[-1].start()], url[new[-1].end() :]
    current = re.fullmatch(f"{re.escape(before)}(\\d+){re.escape(after)}", here)
    template = "${value}".join(part.replace("${", "$${") for part in (before, after))
    return {"url": template} | _steps(current[1] if current else "", int(new[-1][0]))


def _steps(current: str, following: int) -> dict[str, int]:
    if current.isdecimal() and len(current) < 10:
        step = following - int(current)
        return {} if step == 1 else {"step": step}
    return {} if following == 2 else {"from": 1} if following == 1 else {"step": following}
