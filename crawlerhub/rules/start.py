"""Turning a rule's `start` entries into links."""

import io
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from crawlerhub.rules.base.templates import Values, build_link, expand, expand_data
from crawlerhub.rules.base.url_lists import ListedUrl, read_url_list
from crawlerhub.rules.schema.models import Start
from crawlerhub.rules.urls.link import Link
from crawlerhub.rules.urls.parsing import scope_host

MAX_START_URLS = 10_000_000  # The ranges and `for` of one entry may make this many.

_END = r"(-?[0-9]{1,18}|\$\{[^{}]+\})"
_RANGE = re.compile(rf"(?<!\$)\{{{_END}\.\.{_END}(?:\.\.{_END})?\}}")
_PAST_HOST = re.compile(r"(?<![/:])/|\?")


def links(entry: Start, values: Values, files: Mapping[str, str]) -> Iterator[Link]:
    """The entry's links, one at a time. Their type is "" where the entry names none."""
    for chosen in _combinations(entry, values):
        known = {**values, **chosen}
        carry = expand_data(entry.carry, known)
        if entry.file is None:
            for url in _counted(entry.url or entry.sitemap or "", known):
                yield _link(entry, url, known | carry, carry)
            continue
        for row in listed(files[entry.file]):
            if row.problem is None:
                carried = carry | (row.carry or {})
                yield _link(entry, "${url}", known | carried | {"url": row.url}, carried)


def hosts(entry: Start, values: Values, files: Mapping[str, str]) -> Iterator[str]:
    """The entry's hosts, with repeats. Ranges in the path are not expanded: they may be huge."""
    if entry.file is not None:
        return (scope_host(row.url) for row in listed(files[entry.file]) if row.problem is None)
    url = entry.url or entry.sitemap or ""
    cut = found.start() if (found := _PAST_HOST.search(url)) else len(url)
    url = url[:cut] + _RANGE.sub(r"\1", url[cut:])
    used = {name: each for name, each in entry.for_.items() if f"${{{name}}}" in url[:cut]}
    choices = {name: used.get(name, each[:1]) for name, each in entry.for_.items()}
    fewer = entry.model_copy(update={"url": url, "for_": choices})
    return (scope_host(link.url) for link in links(fewer, values, files))


def count(entry: Start, values: Values) -> int:
    """How many URLs the entry's ranges and `for` make. A bad range raises ValueError."""
    known = {**values, **next(_combinations(entry, values), {})}
    ranges = [_numbers(found, known) for found in _RANGE.finditer(entry.url or entry.sitemap or "")]
    return math.prod(map(len, [*ranges, *_choices(entry, values)]))


def listed(text: str) -> Iterator[ListedUrl]:
    return read_url_list(io.BytesIO(text.encode(errors="replace")))


def _link(entry: Start, url: str, values: Values, carry: dict[str, Any]) -> Link:
    return build_link(
        url,
        entry.to or "",
        values,
        method=entry.method,
        form=entry.form,
        body=entry.body,
        carry=carry,
        extra={"sitemap": True} if entry.sitemap else None,
    )


def _combinations(entry: Start, values: Values) -> Iterator[dict[str, Any]]:
    for chosen in itertools.product(*_choices(entry, values)):
        yield dict(zip(entry.for_, chosen, strict=True))


def _choices(entry: Start, values: Values) -> list[list[Any]]:
    """The values of each `for` name. A param that is a list gives all of its values."""
    return [
        [one for part in expand_data(each, values) for one in _as_list(part)]
        for each in entry.for_.values()
    ]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _counted(url: str, values: Values) -> Iterator[str]:
    if not (found := _RANGE.search(url)):
        yield url
        return
    ends = expand(found[1], values), expand(found[2], values)
    width = max(map(len, ends)) if any(re.match(r"0[0-9]", end) for end in ends) else 1
    for number in _numbers(found, values):
        for rest in _counted(url[found.end() :], values):
            yield f"{url[: found.start()]}{number:0{width}}{rest}"


def _numbers(found: re.Match[str], values: Values) -> range:
    parts = [expand(part, values) for part in found.groups("1")]
    if not all(re.fullmatch(r"-?[0-9]{1,18}", part) for part in parts):
        raise ValueError(f"{found[0]} needs whole numbers")
    first, last, step = int(parts[0]), int(parts[1]), abs(int(parts[2]))
    if step == 0:
        raise ValueError(f"the step in {found[0]} is 0")
    return range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
