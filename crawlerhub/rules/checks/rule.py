"""Finds the mistakes in a whole rule that its schema does not show."""

import time
from collections.abc import Collection
from itertools import islice

from crawlerhub.rules import start
from crawlerhub.rules.base.templates import RESERVED, expand, names_in
from crawlerhub.rules.checks import outputs
from crawlerhub.rules.checks.empty_keys import empty_selectors
from crawlerhub.rules.checks.fetching import FetchChecker
from crawlerhub.rules.checks.names import Problems, unknown_names
from crawlerhub.rules.checks.values import ValueChecker, one_of, region
from crawlerhub.rules.rule import Rule, helpers_of
from crawlerhub.rules.schema.base import suggest
from crawlerhub.rules.schema.models import (
    Follow,
    Next,
    PageType,
    Start,
)
from crawlerhub.rules.schema.schedule import next_after
from crawlerhub.rules.schema.types import as_list
from crawlerhub.rules.scope import host_pattern
from crawlerhub.rules.yaml.reader import KeyPath, YamlNode

ITEM_KEYS = ("_url", "_page")
ROW_NAMES = ("row", "parent", "row_key")
_LONGEST_PAGE_NAME = 255  # It is indexed beside an item's key, and PostgreSQL limits an entry.


class Checker:
    def __init__(self, rule: Rule, source: YamlNode) -> None:
        self._rule, self._spec, self._source = rule, rule.spec, source
        self._names = [*rule.values, *rule.carried, "url"]
        self._values = ValueChecker(source, [*self._names, *ROW_NAMES], None)
        self._fetching = FetchChecker(rule, self._values)

    def problems(self) -> Problems:
        """Each mistake with the path of its key. Later ones may only follow from the first."""
        spec = self._spec
        yield from empty_selectors(spec, self._source)
        for index, entry in enumerate(spec.start):
            yield from self._start(entry, ("start", index))
        yield from self._fetching.fetch(spec.fetch, ("fetch",))
        for name, page in spec.pages.items():
            if len(name) > _LONGEST_PAGE_NAME:
                yield ("pages", name), f"this name is over {_LONGEST_PAGE_NAME} characters long"
            yield from self._page(name, page, ("pages", name))
        yield from self._scope()
        yield from region(spec.locale, spec.timezone, ())
        yield from self._fetching.login()
        yield from self._expect()
        yield from outputs.problems(self._rule)
        if spec.schedule is not None:
            try:
                next_after(spec.schedule, time.time(), spec.timezone)
            except ValueError as error:
                yield ("schedule",), str(error)

    def _start(self, entry: Start, path: KeyPath) -> Problems:
        yield from one_of(entry, ("url", "sitemap", "file"), path, "make two entries")
        if not (entry.url or entry.sitemap or entry.file):
            yield path, "this start entry names no page: add `url`, `sitemap` or `file`"
        for key, names in (("carry", entry.carry), ("for", entry.for_)):
            for name in filter((*RESERVED, *ITEM_KEYS).__contains__, names):
                yield (*path, key, name), f"the name `{name}` is reserved: choose another"
        known = [*self._rule.values, *entry.for_]
        yield from unknown_names(entry.for_, self._rule.values, (*path, "for"), secrets=False)
        yield from unknown_names(entry.carry, known, (*path, "carry"), secrets=False)
        known += self._names if entry.file else entry.carry
        yield from unknown_names(entry.sitemap, known, (*path, "sitemap"), secrets=True)
        yield from ValueChecker(self._source, known, None, self._rule.tokens).request(entry, path)
        yield from self._to(entry.to, path)
        yield from self._values.text(entry.only, "regex", (*path, "only"))
        if entry.only is not None and entry.sitemap is None:
            yield (*path, "only"), "`only` chooses among the sitemaps of an index: use `sitemap`"
        yield from self._start_urls(entry, path)

    def _start_urls(self, entry: Start, path: KeyPath) -> Problems:
        rule, written = self._rule, entry.url or entry.sitemap or entry.file
        try:
            if (count := start.count(entry, rule.values, rule.setting)) > start.MAX_START_URLS:
                limit = f"the limit is {start.MAX_START_URLS:,}: narrow it"
                yield path, f"this start entry makes {count:,} URLs, and {limit}"
            every = start.hosts(entry, rule.values, rule.setting, rule.bundle.files)
            # One host is enough for a file: it may be long, and its bad lines are only warned of.
            hosts = list(islice(every, 1) if entry.file else set(every))
            if not hosts:
                yield path, f"`{written}` gives no URL: list at least one, with its https://"
            elif any(names_in(hosts)):
                yield path, "the hub must know a URL's host: use a param for it, not a secret"
        except ValueError as error:
            if str(error).startswith("${"):  # An expression is at fault, and not the URL.
                yield path, str(error)
            filled = expand(written or "", rule.values)
            example = "write it like https://example.com/page/{1..9}"
            yield path, f"`{filled[:200]}` is no start URL ({error}): {example}"

    def _page(self, name: str, page: PageType, path: KeyPath) -> Problems:
        # This comes first, since `fetch_for` needs it to be sound.
        if page.fetch is not None:
            yield from self._fetching.fetch(page.fetch, (*path, "fetch"))
        rule, names = self._rule, [*self._names, *ROW_NAMES]
        values = ValueChecker(self._source, names, rule.fetch_for(name).type, rule.tokens)
        yield from values.named(page.let, (*path, "let"), (*RESERVED, *ITEM_KEYS))
        values = values.seeing(page.let)
        groups = [group for group in rule.field_names(name) if group not in page.fields]
        with_fields = values.seeing(rule.field_names(name))
        if not name.strip():
            yield path, "a page type needs a name: give it one"
        for key in ("each", "fail_if", "watch"):
            yield from values.spec(getattr(page, key), (*path, key))
        yield from with_fields.spec(page.where, (*path, "where"))
        yield from values.seeing(groups).named(page.fields, (*path, "fields"), ITEM_KEYS)
        yield from values.text(page.match, "regex", (*path, "match"))
        yield from one_of(page, ("xslt", "extractor"), path, "keep one")
        yield from self._links(name, page, with_fields, path)
        yield from self._fields_named(name, page.key, (*path, "key"))

    def _links(self, name: str, page: PageType, values: ValueChecker, path: KeyPath) -> Problems:
        yield from values.spec(page.follow or None, (*path, "follow"))
        for index, link in enumerate(page.follow):
            if isinstance(link, Follow):
                yield from self._follow(link, values, (*path, "follow", index))
        yield from values.spec(page.next, (*path, "next"))
        for index, pager in enumerate(page.next if isinstance(page.next, list) else [page.next]):
            if isinstance(pager, Next):
                yield from self._next(name, pager, values, (*path, "next", index))

    def _follow(self, link: Follow, values: ValueChecker, path: KeyPath) -> Problems:
        yield from self._to(link.to, path)
        yield from values.spec(link.each, (*path, "each"))
        yield from values.named(link.carry, (*path, "carry"), (*RESERVED, *ITEM_KEYS))
        helpers = helpers_of(link.carry)
        for name in self._rule.carried_helpers.intersection(link.carry).difference(helpers):
            yield (*path, "carry", name), f"`{name}` is a helper on another link: mark both or none"
        yield from values.seeing(["value"]).spec(link.where, (*path, "where"))
        yield from values.request(link, path)
        yield from self._patterns(link.allow, (*path, "allow"))
        yield from self._patterns(link.deny, (*path, "deny"))
        for name in link.distinct:
            if name not in self._rule.carried:
                fix = suggest(name, self._rule.carried, "carried values")
                yield (*path, "distinct"), f"`{name}` is not a carried value. {fix}"

    def _next(self, page: str, pager: Next, values: ValueChecker, path: KeyPath) -> Problems:
        yield from values.request(pager, path)
        yield from values.spec(pager.while_, (*path, "while"))
        if pager.click is not None:
            yield from self._click(page, pager, (*path, "click"))
        yield from self._fields_named(page, pager.merge, (*path, "merge"))
        if pager.step == 0:
            yield (*path, "step"), "a `step` of 0 never reaches another page: write 1 or more"

    def _click(self, page: str, pager: Next, path: KeyPath) -> Problems:
        yield from self._values.spec(pager.click, path)
        others = pager.model_fields_set - {"click", "while_", "merge"}
        if others or len(as_list(self._spec.pages[page].next)) > 1:
            yield path, "`click` goes only with `while` and `merge`: remove the rest of `next`"
        if not self._rule.fetch_for(page).render:
            yield path, "`click` needs a browser: give this page type `fetch: {render: true}`"

    def _to(self, page: str | None, path: KeyPath) -> Problems:
        if page is not None and page not in self._spec.pages:
            fix = suggest(page, self._spec.pages, "page types")
            yield (*path, "to"), f"there is no page type `{page}`. {fix}"

    def _fields_named(self, page: str, names: Collection[str], path: KeyPath) -> Problems:
        if names and not (self._spec.hooks.item or _names_own_fields(self._spec.pages[page])):
            known = [*self._rule.field_names(page), *self._rule.carried, *ITEM_KEYS]
            for name in (name for name in names if name not in known):
                yield path, f"`{page}` has no field `{name}`. {suggest(name, known, 'fields')}"

    def _patterns(self, patterns: list[str], path: KeyPath) -> Problems:
        for index, pattern in enumerate(patterns):
            yield from self._values.text(pattern, "regex", (*path, index))

    def _scope(self) -> Problems:
        scope = self._spec.scope
        yield from self._patterns(scope.allow, ("scope", "allow"))
        yield from self._patterns(scope.deny, ("scope", "deny"))
        for index, host in enumerate(scope.hosts):
            try:
                host_pattern(host)
            except ValueError:
                fix = "write example.com, example.com:8080 or '*.example.com'"
                yield ("scope", "hosts", index), f"`{host}` is not a host: {fix}"

    def _expect(self) -> Problems:
        spec = self._spec
        if (
            spec.expect is None
            or spec.hooks.item
            or any(map(_names_own_fields, spec.pages.values()))
        ):
            return
        for name in spec.expect.fill:
            if name not in self._rule.columns:
                fix = suggest(name, self._rule.columns, "fields")
                yield ("expect", "fill", name), f"no page type has a field `{name}`. {fix}"


def _names_own_fields(page: PageType) -> bool:
    """Whether the type's items may have fields that the rule does not list."""
    return bool(page.xslt or page.extractor or (page.each is not None and not page.fields))
