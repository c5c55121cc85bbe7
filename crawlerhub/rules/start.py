"""Turning a rule's `start` entries into links."""

import io
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from crawlerhub.rules.base.templates import Values, build_link, expand, expand_data, names_in
from crawlerhub.rules.base.url_lists import ListedUrl, read_url_list
from crawlerhub.rules.expressions.expression import computed, null_in_text, variables_of
from crawlerhub.rules.expressions.runtime import Setting
from crawlerhub.rules.schema.models import Start
from crawlerhub.rules.schema.types import as_list
from crawlerhub.rules.urls.link import Extra, Link
from crawlerhub.rules.urls.parsing import scope_host
from crawlerhub.rules.urls.userinfo import split_userinfo

MAX_START_URLS = 10_000_000  # The ranges and `for` of one entry may make this many.

_MOST_RANGES = 100
_END = r"(-?[0-9]{1,18}|\$\{[^{}]+\})"
_RANGE = re.compile(rf"(?<!\$)\{{{_END}\.\.{_END}(?:\.\.{_END})?\}}")
_PAST_HOST = re.compile(r"(\$\{[^{}]+\})|(?<![/:])/|\?")  # A slot is passed over.


def links(
    entry: Start, values: Values, setting: Setting, files: Mapping[str, str]
) -> Iterator[Link]:
    """The entry's links, one at a time. Their type is "" where the entry names none."""
    return _links(entry, _choices(entry, values, setting), values, setting, files)


def hosts(
    entry: Start, values: Values, setting: Setting, files: Mapping[str, str]
) -> Iterator[str]:
    """The entry's hosts, with repeats. Ranges in the path are not expanded: they may be huge."""
    if entry.file is not None:
        return (scope_host(row.url) for row in listed(files[entry.file]) if row.problem is None)
    url = entry.url or entry.sitemap or ""
    past_host = (found for found in _PAST_HOST.finditer(url) if not found[1])
    cut = next((found.start() for found in past_host), len(url))
    url = url[:cut] + _RANGE.sub(r"\1", url[cut:])
    known = [*values, *entry.for_, *entry.carry]
    used = {name for slot in names_in(url[:cut]) for name in variables_of(slot, known)}
    choices = {
        name: each if name in used else each[:1]
        for name, each in _choices(entry, values, setting).items()
    }
    fewer = _links(entry.model_copy(update={"url": url}), choices, values, setting, files)
    return (scope_host(one.url) for one in fewer)


def count(entry: Start, values: Values, setting: Setting) -> int:
    """How many URLs the entry's ranges and `for` make. A bad range raises ValueError."""
    choices = _choices(entry, values, setting)
    known = {**values, **next(_combinations(choices), {})}
    written = list(_RANGE.finditer(entry.url or entry.sitemap or ""))
    if len(written) > _MOST_RANGES:
        raise ValueError(f"it has more than {_MOST_RANGES} ranges")
    ranges = [_numbers(found, computed(found[0], known, setting)) for found in written]
    return math.prod(map(len, [*ranges, *choices.values()]))


def listed(text: str) -> Iterator[ListedUrl]:
    return read_url_list(io.BytesIO(text.encode(errors="replace")))


def link(entry: Start, url: str, values: Values, carry: dict[str, Any]) -> Link:
    """The entry's link to one URL, which is a template."""
    extra = Extra(sitemap=True) if entry.sitemap else None
    if extra and entry.only is not None:
        extra["only"] = entry.only
    built = build_link(
        url,
        entry.to or "",
        values,
        method=entry.method,
        form=entry.form,
        body=entry.body,
        carry=carry,
        extra=extra,
    )
    return split_userinfo(built)


def _links(
    entry: Start,
    choices: dict[str, list[Any]],
    values: Values,
    setting: Setting,
    files: Mapping[str, str],
) -> Iterator[Link]:
    for chosen in _combinations(choices):
        known = {**values, **chosen}
        carry = expand_data(entry.carry, _computed(entry.carry, known, setting))
        if entry.file is None:
            written = entry.url or entry.sitemap or ""
            ends = computed([found[0] for found in _RANGE.finditer(written)], known, setting)
            filled = _computed([written, entry.form, entry.body], known | carry, setting)
            for url in _counted(written, ends):
                yield link(entry, url, filled, carry)
            continue
        for row in listed(files[entry.file]):
            if row.problem is None:
                carried = carry | (row.carry or {})
                own = known | carried | {"url": row.url}
                filled = computed([entry.form, entry.body], own, setting)
                yield link(entry, "${url}", filled, carried)


def _computed(template: Any, values: Values, setting: Setting) -> Values:
    results = computed(template, values, setting)
    if slot := null_in_text(template, values, results):
        raise _empty(slot)
    return results


def _empty(slot: str) -> ValueError:
    return ValueError(f"${{{slot}}} is empty; give it a fallback, as in `last_run or today`")


def _combinations(choices: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    for chosen in itertools.product(*choices.values()):
        yield dict(zip(choices, chosen, strict=True))


def _choices(entry: Start, values: Values, setting: Setting) -> dict[str, list[Any]]:
    """The values of each `for` name. A slot that is a list gives all of its values."""
    results = computed(entry.for_, values, setting)
    for slot in results.keys() - values.keys():
        if results[slot] is None:
            raise _empty(slot)
    return {
        name: [one for part in expand_data(each, results) for one in as_list(part)]
        for name, each in entry.for_.items()
    }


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
