"""A loaded rule, and the questions that the hub and workers ask of it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from pydantic import BaseModel

from crawlerhub.rules import start
from crawlerhub.rules.base.bundle import Bundle
from crawlerhub.rules.base.patterns import Patterns
from crawlerhub.rules.base.templates import Values, build_link, expand, expand_known, names_in
from crawlerhub.rules.expressions.clock import Clock
from crawlerhub.rules.expressions.expression import Expression, compiled, computed, expressions_in
from crawlerhub.rules.expressions.runtime import Setting
from crawlerhub.rules.schema.models import Fetch, Follow, Next, RuleFile, Value, ValueSpec
from crawlerhub.rules.schema.types import as_list
from crawlerhub.rules.scope import CompiledScope
from crawlerhub.rules.urls.fingerprint import Normaliser, digest, link_key
from crawlerhub.rules.urls.link import Link
from crawlerhub.rules.urls.parsing import is_private, scope_host
from crawlerhub.rules.urls.userinfo import userinfo_of, with_userinfo
from crawlerhub.rules.yaml.reader import YamlNode

logger = logging.getLogger(__name__)

# The fetch keys that change what a page says, not how fast or by which way it comes.
_READING_KEYS = {"encoding", "type", "render"}
_START_URLS_READ = 1000


class Params(NamedTuple):
    """A rule's params, as they are for one run."""

    own: dict[str, Any]
    overridden: dict[str, str]  # These differ from their default, and so name the dataset.
    moving: set[str]  # These names depend on the clock, whose own names are among them.
    values: dict[str, Any]  # Every template may use these: the clock, the task and the params.
    clock: Clock
    setting: Setting


class Rule:
    def __init__(self, bundle: Bundle, spec: RuleFile, params: Params, source: YamlNode) -> None:
        self.task, self.bundle, self.spec, self.pages = bundle.task, bundle, spec, spec.pages
        self.params, self.overridden, self.moving, self.values, self.clock, self.setting = params
        self.normalise: Callable[[str], str] = Normaliser(
            spec.scope.ignore_params, spec.scope.keep_fragments
        ).normalise
        self.source = source
        self._first_page = next(iter(spec.pages))
        self._fetches: dict[str, Fetch] = {}
        self._signatures: dict[str, str] = {}

    def locate(self, *path: str | int) -> tuple[str, int | None]:
        """The file and line of a key, such as `"pages", "book", "fields", "title"`."""
        node = self.source.nearest(path)
        return node.file, node.line

    def computed(self, template: Any, values: Values) -> dict[str, Any]:
        """`values`, and the result of each of the template's expressions under its text.

        One that needs an empty value gives None. Any other fault is a ValueError.
        """
        return computed(template, values, self.setting)

    def expressions(self, *path: str | int) -> Iterator[tuple[YamlNode, Expression]]:
        """The expressions in a part of the file, each with its place."""
        for node, key in self._texts(path):
            # A field, a param or a form's entry may have such a name too.
            written = key in ("expr", "then") and node.value in self._formulas
            for text in [node.value] * written or expressions_in(node.value, self.page_values):
                with suppress(ValueError):  # The checks tell of one that is not valid.
                    yield node, compiled(text)

    def variables(self, *path: str | int) -> set[str]:
        """The names that the templates and expressions in a part of the file use."""
        bare = {slot for node, _ in self._texts(path) for slot in names_in(node.value)}
        return bare.union(*(expression.names for _, expression in self.expressions(*path)))

    def moves(self, *path: str | int) -> bool:
        """Whether a part of the file depends on the clock."""
        carried = set(self.carried) - self.params.keys() if path[:1] == ("pages",) else set()
        return not (self.moving - carried).isdisjoint(self.variables(*path))

    @cached_property
    def uses_clock(self) -> bool:
        return any(map(self.moves, self.source.value))

    @cached_property
    def page_values(self) -> dict[str, Any]:
        """What a page's templates see before its own carried values: each of those is null."""
        return self.values | dict.fromkeys(name for name in self.carried if name not in self.params)

    def fetch_for(self, page: str) -> Fetch:
        """The `fetch` of a page type. Pass its headers, cookies and proxies to `reveal_text`."""
        if page not in self._fetches:
            self._fetches[page] = self._merged_fetch(page)
        return self._fetches[page]

    def page_for(self, url: str) -> str:
        """The page type for a URL that was given without one."""
        return self.sure_page_for(url) or self._first_page

    def sure_page_for(self, url: str) -> str | None:
        """The type whose `match` fits, or the only type."""
        for page, pattern in self._matches:
            try:
                if pattern.search(url):
                    return page
            except TimeoutError:
                continue
        return self._first_page if len(self.pages) == 1 else None

    def key(self, link: Link) -> str:
        """The link's deduplication key."""
        url = with_userinfo(link) if link.extra else link.url
        return link_key(link, link.page or self.page_for(link.url), self.normalise(url))

    def refusal(self, url: str, added: Callable[[str], bool] = lambda host: False) -> str | None:
        """Why the URL is out of scope. `added` says whether an added URL has a given host."""
        return self._scope.refusal(url, added)

    def rejected_lines(self) -> Iterator[str]:
        """A message for each line of a start file that gives no URL."""
        for file in dict.fromkeys(entry.file for entry in self.spec.start if entry.file):
            for row in start.listed(self.bundle.files[file]):
                if row.problem is not None:
                    yield f"{file}:{row.line}: left out {row.url!r}: {row.problem}"

    def start_links(self) -> Iterator[Link]:
        for message in self.rejected_lines():
            logger.warning(message)
        for entry in self.spec.start:
            for link in start.links(entry, self.values, self.setting, self.bundle.files):
                typed = link.page or entry.sitemap
                yield link if typed else link._replace(page=self.page_for(link.url))

    def signature(self, page: str) -> str:
        """A hash that changes when the page type would extract something else."""
        if page not in self._signatures:
            what = _dump(self.pages[page], exclude={"fetch", "revisit", "removal", "match"})
            reading = _dump(self.fetch_for(page), include=_READING_KEYS)
            parts: list[Any] = [what, list(self.pages[page].fields), reading]
            if self.carried_helpers or self.spec.hooks.item:
                parts += [sorted(self.carried_helpers), self.spec.hooks.item]
            self._signatures[page] = self._sign(parts, "pages", page)
        return self._signatures[page]

    def field_signature(self, page: str, field: str) -> str:
        """A hash that changes when the field is read in another way."""
        what = _dump(self.pages[page], include={"fields", "each", "xslt", "extractor", "options"})
        return self._sign([what.pop("fields", {}).get(field), what], "pages", page, "fields", field)

    @cached_property
    def carried(self) -> list[str]:
        """The names of all carried values."""
        names = [name for entry in self.spec.start for name in entry.carry]
        for entry in self.spec.start:
            if entry.file is not None:
                rows = start.listed(self.bundle.files[entry.file])
                names += next((row.carry or () for row in rows if row.problem is None), ())
        for page in self.pages.values():
            names += [n for link in page.follow if isinstance(link, Follow) for n in link.carry]
        return list(dict.fromkeys(names))

    @cached_property
    def carried_helpers(self) -> set[str]:
        """The carried values that items leave out."""
        links = (link for page in self.pages.values() for link in page.follow)
        carried = (link.carry for link in links if isinstance(link, Follow))
        return {name for carry in carried for name in helpers_of(carry)}

    @cached_property
    def tokens(self) -> list[str]:
        """The names by which templates know the values that `login.take` reads."""
        return [f"login.{name}" for name in self.spec.login.take] if self.spec.login else []

    @cached_property
    def columns(self) -> list[str]:
        """The keys of this task's items, as far as the rule names them."""
        names = [name for name in self.carried if name not in self.carried_helpers]
        for page, spec in self.pages.items():
            helpers = helpers_of(spec.fields)
            names += [name for name in self.field_names(page) if name not in helpers]
        return list(dict.fromkeys([*names, "_url", "_page"]))

    def field_names(self, page: str) -> list[str]:
        """The named groups of the type's `each`, then its fields."""
        each, groups = self.pages[page].each, []
        for value in each if isinstance(each, list) else [each]:
            if isinstance(value, Value) and value.regex:
                import regex

                index = regex.compile(value.regex).groupindex
                groups += sorted(index, key=index.__getitem__)
        return list(dict.fromkeys([*groups, *self.pages[page].fields]))

    @cached_property
    def sticky(self) -> bool:
        """Whether a run needs one session, and so one worker at a time."""
        links = [
            link
            for page in self.pages.values()
            for link in (*page.follow, *(page.next if isinstance(page.next, list) else [page.next]))
        ]
        return (
            self.spec.login is not None
            or any(isinstance(link, Follow | Next) and link.submit for link in links)
            or any(self.fetch_for(page).session for page in self.pages)
        )

    @cached_property
    def public(self) -> bool:
        """Whether no start URL is private."""
        return not any(is_private(f"//{host}") for host in self._start_hosts)

    @cached_property
    def login_page(self) -> Link | None:
        if (login := self.spec.login) is None:
            return None
        return build_link(login.url, "", self.computed(login.url, self.values))

    @cached_property
    def named_hosts(self) -> set[str]:
        """The hosts that its author has written out, and which may thus be on an intranet."""
        urls = [link.url for link in islice(self.start_links(), _START_URLS_READ)]
        urls += [f"http://{host}/" for host in self.spec.scope.hosts if "*" not in host]
        urls += [self.login_page.url] if self.login_page else []
        return {scope_host(url) for url in urls}

    @cached_property
    def userinfos(self) -> list[str]:
        """The origins of its start entries that have a user and password, with those."""
        known, found = (self.values, self.setting, self.bundle.files), []
        for entry in self.spec.start:
            if "@" in expand(entry.url or entry.sitemap or "", self.values):
                found += [userinfo_of(link) for link in islice(start.links(entry, *known), 1)]
        return list(filter(None, found))

    @cached_property
    def _formulas(self) -> set[str]:
        """The texts of all values' `expr` and `then`."""
        return {text for one in _values_in(self.spec) for text in (one.expr, one.then) if text}

    @cached_property
    def _start_hosts(self) -> set[str]:
        known = self.values, self.setting, self.bundle.files
        return {host for entry in self.spec.start for host in start.hosts(entry, *known)}

    @cached_property
    def _scope(self) -> CompiledScope:
        return CompiledScope(self.spec.scope, lambda: self._start_hosts)

    @cached_property
    def _matches(self) -> list[tuple[str, Patterns]]:
        return [(name, Patterns([page.match])) for name, page in self.pages.items() if page.match]

    def _merged_fetch(self, page: str) -> Fetch:
        top = self.spec.fetch
        own = (self.pages[page].fetch if page in self.pages else None) or Fetch()
        merged = top.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})
        replaced = {name.lower() for name in own.headers}
        headers = {name: text for name, text in top.headers.items() if name.lower() not in replaced}
        merged.headers = self._filled(headers | own.headers)
        merged.cookies = self._filled(top.cookies | own.cookies)
        values = self.computed(merged.proxies, self.values)
        merged.proxies = [expand_known(proxy, values) for proxy in merged.proxies]
        return merged

    def _filled(self, templates: dict[str, str]) -> dict[str, str]:
        values = self.params | {"task": self.task}  # A carried value may be named `today`.
        return {name: expand_known(text, values) for name, text in templates.items()}

    def _sign(self, what: Any, *path: str) -> str:
        """The clock is left out: it moves in every run, while the rule stays the same."""
        names = {*names_in(what), *(n for _, one in self.expressions(*path) for n in one.names)}
        used = {name: None if name in self.moving else self.params.get(name) for name in names}
        return digest([what, used, self.spec.locale, self.spec.timezone])

    def _texts(self, path: tuple[str | int, ...]) -> Iterator[tuple[YamlNode, str | int]]:
        """Each scalar in a part of the file, with its key."""
        node: YamlNode | None = self.source
        for step in path:
            node = node and node.child(step)
        waiting = [(node, path[-1] if path else "")] if node else []
        for node, key in waiting:
            if isinstance(node.value, dict):
                waiting += [(part, name) for name, part in node.value.items() if name != "xslt"]
            elif isinstance(node.value, list):
                waiting += [(part, "") for part in node.value]
            else:
                yield node, key


def helpers_of(values: dict[str, ValueSpec]) -> list[str]:
    """The names of those values that are marked `helper`."""
    return [
        name
        for name, spec in values.items()
        if any(isinstance(one, Value) and one.helper for one in as_list(spec))
    ]


def _values_in(part: Any) -> Iterator[Value]:
    if isinstance(part, Value):
        yield part
    inner = vars(part) if isinstance(part, BaseModel) else part
    if isinstance(inner, dict | list):
        for one in inner.values() if isinstance(inner, dict) else inner:
            yield from _values_in(one)


def _dump(model: BaseModel, **chosen: Any) -> dict[str, Any]:
    # Without defaults, a key that a later release adds changes no signature.
    return model.model_dump(exclude_defaults=True, warnings=False, **chosen)
