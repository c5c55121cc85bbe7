"""Adds the fields that a page names itself: its labelled values and its structured data."""

from collections import Counter
from typing import Any

from crawlerhub.learn.suggest.conversions import conversion_for
from crawlerhub.learn.suggest.names import slug, unused
from crawlerhub.learn.suggest.single.findings import Fields
from crawlerhub.learn.suggest.single.markup import Markup, own_type
from crawlerhub.learn.suggest.single.pairs import Pair
from crawlerhub.learn.suggest.single.subject import Subject
from crawlerhub.rules.base.templates import RESERVED

_MOST_PAIRS = 1000  # A page with more is a table, and each label would take long to read.
_MOST_PROPERTIES = 15
_LONGEST_PROPERTY = 300
_OF_THE_PAGE = frozenset({"mainEntityOfPage", "potentialAction", "isPartOf", "review", "sameAs"})
_CONTROLS = "select, textarea, input:not([type=hidden])"  # Their label is that of a form.


def add_labelled(fields: Fields, pairs: list[list[Pair]], most: int) -> None:
    """Add the labelled values that most of the pages have, up to `most` of them."""
    if max(map(len, pairs)) > _MOST_PAIRS:
        fields.doubts.append("The labelled values are left out, since there are so many.")
        return
    by_label = [_by_label(some) for some in pairs]
    counts = Counter(label for some in by_label for label in some)
    common = [label for label, count in counts.items() if 2 * count > len(pairs)]
    common = [label for label in common if slug(label) and not label[0].isdigit()]
    # Tables and definition lists are meant for such values, and so have the first claim.
    tabled = {label for some in by_label for label, pair in some.items() if pair.is_in_table}
    chosen = set(sorted(common, key=lambda label: label not in tabled)[:most])
    for label in filter(chosen.__contains__, common):
        own = [some.get(label) for some in by_label]
        texts = [pair and pair.text for pair in own]
        # What every page has, as a link or above its heading, belongs to the site.
        is_same = len(own) > 1 and len(set(texts)) == 1
        is_of_site = is_same and all(map(_is_apart, own, fields.pages))
        if (is_of_site and label not in tabled) or _is_known(fields, label, texts):
            continue
        name = unused(slug(label), RESERVED)
        steps = conversion_for([text for text in texts if text], fields.pages[0].document, name)
        found = [
            pair.findings(page, steps) if pair else ()
            for page, pair in zip(fields.pages, own, strict=True)
        ]
        fields.add(name, found)
    if len(common) > most:
        fields.doubts.append(f"Only {most} of the {len(common)} labelled values are read.")


def _is_apart(pair: Pair | None, page: Subject) -> bool:
    is_above = pair and page.heading and pair.part.last < page.heading.index
    return bool(pair and (pair.part.linked or is_above))


def _by_label(pairs: list[Pair]) -> dict[str, Pair]:
    """A label that has several values belongs to the rows of a list, and is left out."""
    shown = [pair for pair in pairs if pair.is_marked and not pair.is_in_prose]
    shown = [pair for pair in shown if pair.is_in_table or not pair.part.hidden]
    shown = [pair for pair in shown if pair.is_bare or not pair.part.node.css_first(_CONTROLS)]
    values = Counter(label for label, _ in {(pair.label, pair.text) for pair in shown})
    found: dict[str, Pair] = {}
    for pair in shown:
        if values[pair.label] == 1:
            found.setdefault(pair.label, pair)
    return found


def _is_known(fields: Fields, label: str, texts: list[Any]) -> bool:
    """Whether a field gives these values already. Short ones may be the same by chance."""
    is_distinctive = any(len(str(text or "")) > 3 for text in texts)
    is_copy = is_distinctive and texts in fields.values.values()
    return is_copy or slug(label) in fields.specs


def add_structured(fields: Fields) -> None:
    """Add the short properties of the object that the pages are about."""
    type_ = next(filter(None, map(own_type, fields.pages)), None)
    if type_ is None:
        return
    markups = [Markup(page, type_) for page in fields.pages]
    paths = dict.fromkeys(
        path for markup in markups for one in markup.objects[:1] for path in _paths(one)
    )
    for path in list(paths)[:_MOST_PROPERTIES]:
        values = [next((one.value for one in markup.read(path)), None) for markup in markups]
        label = path.removesuffix(".name").removesuffix(".value").rpartition(".")[2]
        if not slug(label) or _is_known(fields, label, values):
            continue
        name = unused(slug(label), RESERVED)
        texts = [value for value in values if isinstance(value, str)]
        steps = conversion_for(texts, fields.pages[0].document, name)
        fields.add(name, [markup.read(path, steps=steps) for markup in markups])


def _paths(data: dict[str, Any], depth: int = 0) -> list[str]:
    """The paths to an object's short values. Of an object with a name, that is enough."""
    found = []
    for key, value in data.items():
        if not key.isalnum() or key in _OF_THE_PAGE or key == "url":
            continue
        # Of several values, the first alone would pass for all of them.
        value = value[0] if isinstance(value, list) and len(value) == 1 else value
        if isinstance(value, dict) and depth < 2:
            inner = ["name"] if "name" in value else _paths(value, depth + 1)
            found += [f"{key}.{path}" for path in inner]
        elif isinstance(value, str | int | float) and len(str(value)) <= _LONGEST_PROPERTY:
            found.append(key)
    return found
