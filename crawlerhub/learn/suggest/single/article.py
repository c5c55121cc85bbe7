"""Finds the title, the author and the date of an article."""

import re
from collections.abc import Iterator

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
_NEAR = 600  # So much text may stand between the heading and the byline.


def title(page: Subject) -> Iterator[Finding]:
    if page.heading:
        yield from shown_in(page, page.heading.node)
    yield from declared(page, [*page.meta_values("og:title"), {"css": "title"}])


def author(page: Subject) -> Iterator[Finding]:
    markup = Markup(page, "Article")
    found = markup.read("author.name", "author")
    for one in found:
        if "author[0].name" in one.steps["json"] and len(markup.objects[0].get("author", ())) > 1:
            every = one.steps | {"json": "author[].name", "clean": [{"join": ", "}]}
            yield from declared(page, [every])
            break
    found += declared(page, page.meta_values("author", "article:author", "dc.creator"))
    names = [one for one in found if _is_name(one.value)]
    yield from (one for one in names if one.value.casefold() in page.shown.casefold())
    yield from _bylines(page)
    for one in names:
        one.doubt = (
            "`author` comes from the page's data for machines; its text does not confirm it."
        )
        yield one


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
    dated.sort(key=lambda part: not (part.tag == "time" or _OF_DATE.search(part.names)))
    for part in dated[:3]:
        yield from shown_in(page, part.node, _DATE)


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
    return sorted((p for p in near if not page.card_of(p)), key=lambda p: p.index < heading.index)
