"""Finds the `next` page by a link, a cursor or a counter, until a page is empty or repeats."""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any
from urllib.parse import parse_qsl, quote

from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.links.targets import Target
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.formulas import uses_value
from crawlerhub.extract.values.value import CompiledValue
from crawlerhub.rules import Link, Rule
from crawlerhub.rules.base.templates import as_text
from crawlerhub.rules.schema.models import Next
from crawlerhub.rules.urls.link import Extra

# This number is filled into a template to see where the counter lands in the URL.
_SAMPLE = 918_273_645
# So many recent pages are remembered, to notice a repeat. The first page is remembered too, since
# many sites return to it after the last.
_REMEMBERED = 3


def state_of(link: Link) -> dict[str, Any]:
    """What a link remembers of the earlier pages of its list.

    `seen` holds their fingerprints and `value` the counter. With `merge`, `visited` holds their
    keys. `view` numbers the later views of a page that is clicked through.
    """
    return (link.extra or {}).get("paging", {})


class Pager:
    def __init__(self, specs: list[str | Next], rule: Rule, page: str, context: Context) -> None:
        self._rule = rule
        self.choices = [_NextChoice(spec, page, context) for spec in specs]
        self.merge = [name for choice in self.choices for name in choice.spec.merge]
        self.counts = any(choice.counts for choice in self.choices)
        self.click = self.choices[0].spec.click

    def goes_on(self, document: Document) -> bool:
        """Whether every `while` holds, so that no fallback leads past the end."""
        whiles = (choice.while_ for choice in self.choices if choice.while_)
        return all(document.admits(one.judge(document.root, document), "next") for one in whiles)

    def after(self, document: Document, fingerprint: str) -> Link | None:
        """The link to the next page, with what that page must know of this one."""
        asked = document.page.link
        earlier = state_of(asked)
        here = [self._rule.key(asked), self._rule.key(asked._replace(url=document.url))]
        visited = list(dict.fromkeys([*earlier.get("visited", ()), *here]))
        seen = [*earlier.get("seen", ()), fingerprint]
        state: dict[str, Any] = {"seen": seen[:1] + seen[1:][-_REMEMBERED:]}
        if self.merge:
            state["visited"] = visited
        for choice in self.choices if self.goes_on(document) and not self.click else ():
            count = choice.count(document) if choice.counts else None
            for request in choice.requests(document, count):
                extra = (request.extra or Extra()) | Extra(paging=state | {"value": count})
                if distinct := (asked.extra or {}).get("distinct"):
                    extra["distinct"] = distinct
                link = Link(request.url, request.page, asked.carry, asked.priority, False, extra)
                if self._rule.key(link) not in visited:
                    return link
        return None


class _NextChoice:
    """One of the fallbacks of `next`."""

    def __init__(self, spec: str | Next, page: str, context: Context) -> None:
        self.spec = own = Next() if isinstance(spec, str) else spec
        if own.param and own.submit:
            spec = own.model_copy(update={"form": {**(own.form or {}), own.param: "${value}"}})
        self.target = Target(spec, page, context, as_value=bool(own.param))
        self.while_ = CompiledValue(own.while_, context.at("while")) if own.while_ else None
        templated = uses_value([own.url, own.form, own.body], context)
        self.counts = not self.target.reads and bool(own.param or templated)

    def requests(self, document: Document, count: int | None) -> Iterator[Link]:
        param, asked = self.spec.param, document.page.link
        for match in [count] if self.counts else self.target.matches(document.root, document):
            if not param or self.spec.submit:
                yield from self.target.requests(match, document.root, document, None)
            elif self.target.builds:
                for link in self.target.requests(match, document.root, document, None):
                    yield _with(link, param, match)
            else:
                # If the first page was redirected, the later pages are at the new URL too.
                url = asked.url if asked.extra or _read(asked, param) else document.url
                yield _with(asked._replace(url=url, page=self.target.page), param, match)

    def count(self, document: Document) -> int:
        asked, spec = document.page.link, self.spec
        current = state_of(asked).get("value")
        if current is None and spec.param:
            current = _read(asked, spec.param)
        elif current is None and spec.url:
            current = self._count_in_url(document)
        if re.fullmatch(r"-?\d{1,18}", str(current)):
            return int(str(current)) + spec.step
        if spec.from_ is not None:
            return spec.from_
        return 2 if spec.step == 1 else spec.step  # Page numbers start at 1, and offsets at 0.

    def _count_in_url(self, document: Document) -> int | None:
        """The counter of a page that `next` has not led to, if its URL fits the template."""
        for sample in self.target.requests(_SAMPLE, document.root, document, None):
            before, found, after = map(re.escape, sample.url.partition(str(_SAMPLE)))
            fit = found and re.fullmatch(rf"{before}(\d{{1,18}}){after}", document.url)
            if fit and (
                self.spec.from_ is None or (int(fit[1]) - self.spec.from_) * self.spec.step >= 0
            ):
                return int(fit[1])
        return None


def _body(link: Link) -> Any:
    """The request's JSON body, if it has one."""
    body = (link.extra or {}).get("body")
    try:
        return json.loads(body) if isinstance(body, str) else deepcopy(body)
    except ValueError:
        return None


def _place(body: Any, param: str) -> tuple[dict[str, Any], str] | None:
    """The object of a JSON body that holds the param, named by a dotted path or found within."""
    if not isinstance(body, dict):
        return None
    if param in body:
        return body, param
    head, dot, rest = param.partition(".")
    if dot and isinstance(body.get(head), dict):
        return _place(body[head], rest) or (body[head], rest)
    return next(filter(None, (_place(inner, param) for inner in body.values())), None)


def _read(link: Link, param: str) -> Any:
    if place := _place(_body(link), param):
        return place[0].get(place[1])
    extra = link.extra or {}
    pairs = parse_qsl(link.url.partition("#")[0].partition("?")[2], keep_blank_values=True)
    if isinstance(extra.get("body"), str):
        pairs += parse_qsl(extra["body"])
    return dict(pairs + [(name, text) for name, text in extra.get("form", ())]).get(param)


def _with(link: Link, param: str, value: Any) -> Link:
    """The same request with the param set.

    A param that the request lacks goes into its form or body if it has one, and else into its
    query.
    """
    extra = (link.extra or Extra()).copy()
    if extra.get("secrets") and isinstance(value, str):
        value = value.replace("${", "$${")
    body = _body(link)
    in_query = _read(Link(link.url, ""), param) is not None
    if place := _place(body, param):
        was_text = isinstance(place[0].get(place[1]), str)
        place[0][place[1]] = as_text(value) if was_text else value
        extra["body"] = body
    elif "form" in extra and (not in_query or any(pair[0] == param for pair in extra["form"])):
        pairs = [[name, text] for name, text in extra["form"] if name != param]
        extra["form"] = [*pairs, [param, as_text(value)]]
    elif isinstance(body, dict) and not in_query:
        extra["body"] = {**body, param: value}
    elif isinstance(extra.get("body"), str) and body is None and not in_query:
        extra["body"] = _with_pair(extra["body"], param, value)
    else:
        path, _, query = link.url.partition("#")[0].partition("?")
        link = link._replace(url=f"{path}?{_with_pair(query, param, value)}")
    return link._replace(extra=extra)


def _with_pair(query: str, param: str, value: Any) -> str:
    """The query with one pair changed or added, and the others as they were written."""
    pair = f"{quote(param, safe='[]')}={quote(as_text(value), safe='', errors='replace')}"
    pairs = [
        pair if param in dict(parse_qsl(old, keep_blank_values=True)) else old
        for old in query.split("&")
        if old
    ]
    return "&".join(pairs if pair in pairs else [*pairs, pair])
