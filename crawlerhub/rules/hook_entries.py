"""Checks the start entries that a hook yields, and turns them into links.

They are data, and may hold scraped text, so nothing in them names a param, a secret or a range.
Only an entry's own `for` names are filled in, as `for` would otherwise do nothing.
"""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

import orjson
from pydantic import ValidationError

from crawlerhub.rules import start
from crawlerhub.rules.base.patterns import regex_problem
from crawlerhub.rules.base.templates import expand_data
from crawlerhub.rules.checks.rule import ITEM_KEYS
from crawlerhub.rules.checks.values import METHODS
from crawlerhub.rules.rule import Rule
from crawlerhub.rules.schema.base import suggest
from crawlerhub.rules.schema.models import Start
from crawlerhub.rules.urls.link import Link


def entry_links(given: Any, rule: Rule) -> Iterator[Link]:
    """The links of one entry. A bad entry raises ValueError."""
    entry = _parsed(given)
    for problem in _problems(entry, rule):
        raise ValueError(problem)
    own = "|".join(rf"{re.escape(name)}\}}" for name in entry.for_)
    foreign = re.compile(rf"\$\{{(?!{own})" if own else r"\$\{")
    url, carry, form, body = (
        _escaped(part, foreign)
        for part in (entry.url or entry.sitemap, entry.carry, entry.form, entry.body)
    )
    template = entry.model_copy(update={"form": form, "body": body})
    for chosen in itertools.product(*entry.for_.values()):
        values = dict(zip(entry.for_, chosen, strict=True))
        yield start.link(template, url, values, expand_data(carry, values))


def _parsed(given: Any) -> Start:
    if not isinstance(given, str | Mapping):
        raise ValueError("yield a URL, or a mapping with `url` or `sitemap`")
    try:
        # The hub stores JSON, in which a date is its ISO text.
        data = orjson.loads(orjson.dumps({"url": given} if isinstance(given, str) else dict(given)))
        return Start.model_validate(data)
    except TypeError as error:
        raise ValueError(f"it has no form in JSON ({error})") from None
    except ValidationError as error:
        details = error.errors()[0]
        place = ".".join(map(str, details["loc"]))
        cause = details.get("ctx", {}).get("error") or details["msg"]
        raise ValueError(f"`{place}`: {cause}" if place else str(cause)) from None


def _problems(entry: Start, rule: Rule) -> Iterator[str]:
    if entry.file is not None or bool(entry.url) == bool(entry.sitemap):
        yield "give either `url` or `sitemap`, and no `file`"
    if entry.to is not None and entry.to not in rule.pages:
        yield f"there is no page type `{entry.to}`. {suggest(entry.to, rule.pages, 'page types')}"
    if entry.method is not None and entry.method.upper() not in METHODS:
        yield f"unknown method `{entry.method}`"
    if entry.form is not None and entry.body is not None:
        yield "a request sends `form` or `body`, not both"
    if entry.only is not None and (problem := regex_problem(entry.only)):
        yield f"`only` is no regex: {problem}"
    for name in entry.carry.keys() & ITEM_KEYS:
        yield f"the name `{name}` is reserved"
    for name, values in entry.for_.items():
        if not name.isidentifier() or not values:
            yield f"`for` needs a plain name and at least one value, which `{name}` is not"


def _escaped(data: Any, foreign: re.Pattern[str]) -> Any:
    """The data as a template in which each `${` that `foreign` finds stands for itself."""
    if isinstance(data, str):
        return foreign.sub("$${", data)
    if isinstance(data, dict):
        return {_escaped(key, foreign): _escaped(value, foreign) for key, value in data.items()}
    return [_escaped(part, foreign) for part in data] if isinstance(data, list) else data
