"""Finds the title, the author and the date of an article."""

import re
from collections.abc import Iterator
from dataclasses import replace

from crawlerhub.learn.suggest.single import words
from crawlerhub.learn.suggest.single.findings import Finding, Spec, declared, shown_in
from crawlerhub.learn.suggest.single.markup import Markup
from crawlerhub.learn.suggest.single.outline import Part
from crawlerhub.learn.suggest.single.subject import Subject

_DATE: Spec = {"as": "date"}
_DATE_METAS = """article:published_time og:article:published_time og:published_time datepublished
    pubdate publishdate publish-date date dc.date.issued dc.date dcterms.created dcterms.date
    citation_publication_date"""
_OF_AUTHOR = re.compile(r"author|byline|\b(autor|auteur|writer)\b")
_OF_DATE = re.compile(
    r"\b(date|datum|fecha|time|timestamp|published|posted|pubdate|dateline|meta)\b"
)
_OF_CHANGE = re.compile(r"updated|modified")
_MOST_NEAR = 300
_NEAR = 600  # So much text may stand between the heading and the byline.


def title(page: Subject) -> Iterator[Finding]:
    if page.heading:
        yield from shown_in(page, page.heading.node)
    yield from declared(page, [*page.meta_values("og:title"), {"css": "title"}])


def author(page: Subject) -> Iterator[Finding]:
    found: list[Finding] = []
    for one in Markup(page, "Article").read("author.name", "author"):
        every = one.steps["json"].replace("[0]", "[]")
        joined = one.steps | {"json": every, "clean": ["unique", {"join": ", "}]}
        found += declared(page, [joined]) if "[]" in every else [one]
    found += declared(page, page.meta_values("author", "article:author", "dc.creator"))
    names, shown = [one for one in found if _is_name(one.value)], page.shown.casefold()
    yield from (one for one in names if one.value.partition(",")[0].strip().casefold() in shown)
    yield from _bylines(page)
    doubt = "`author` comes from the page's data for machines; its text does not confirm it."
    yield from (replace(one, doubt=doubt) for one in names)


def _is_name(value: object) -> bool:
    is_short = isinstance(value, str) and 1 < len(value) < 80
    return is_short and not re.search(r"//|\d\d|\n", str(value))


def _bylines(page: Subject) -> Iterator[Finding]:
    near = _near_heading(page)
    named = [part for part in near if part.attr("rel") == "author" or _OF_AUTHOR.search(part.names)]
    named = [
        part for part in named if not any(one is not part and part.holds(one) for one in named)
    ]
    for part in named + [part for part in near if words.BYLINE.match(part.text)]:
        links = [inner for inner in page.within(part) if inner.tag == "a" and inner.size]
        part = links[0] if len(links) == 1 else part
        lead = words.BYLINE.match(part.text)
        steps = {"regex": rf"{lead[0].strip()}\s*([^|·•,\n]+)"} if lead else {}
        for one in shown_in(page, part.node, steps):
            if _is_name(one.value) and not words.BYLINE.fullmatch(f"{one.value} "):
                yield one
                return


def date(page: Subject) -> Iterator[Finding]:
    # Some programs write the first day of their calendar for a date that they lack.
    return (one for one in _dates(page) if one.value[:10] not in ("0001-01-01", "1970-01-01"))


def _dates(page: Subject) -> Iterator[Finding]:
    yield from Markup(page, "Article").read("datePublished", "dateCreated", steps=_DATE)
    yield from declared(page, (meta | _DATE for meta in page.meta_values(*_DATE_METAS.split())))
    near = sorted(_near_heading(page), key=lambda part: bool(_OF_CHANGE.search(part.names)))
    for part in near:
        if part.tag == "time" and part.attr("datetime"):
            yield from shown_in(page, part.node, {"attr": "datetime", **_DATE})
    dated = [part for part in near if re.search(r"\b(19|20)\d\d(?!\d)", part.text)]
    dated = [
        part for part in dated if not any(one is not part and part.holds(one) for one in dated)
    ]
    named = [part for part in dated if any(map(_is_named_date, part.nearest(3)))]
    # A date that is not named as one may be a part of the story, or a value in its table.
    alone = [part for part in dated if part.block.size < 100 and part.block.tag not in ("td", "dd")]
    for part in (named or alone)[:3]:
        if len(re.findall(r"\d+", part.text)) > 1:
            yield from shown_in(page, part.node, _DATE)


def _is_named_date(part: Part) -> bool:
    return part.tag == "time" or bool(_OF_DATE.search(part.names))


def _near_heading(page: Subject) -> list[Part]:
    """The short texts around the heading, those after it first."""
    heading = page.heading
    if heading is None:
        return []
    near = [
        part
        for part in page.parts
        if 0 < part.size < 100 and -_NEAR / 4 < part.start - heading.start < _NEAR + heading.size
    ]
    near = [p for p in near if not (p.hidden or p.holds(heading) or heading.holds(p))]
    own = (part for part in near[:_MOST_NEAR] if not page.card_of(part))
    return sorted(own, key=lambda part: part.index < heading.index)
