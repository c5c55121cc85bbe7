"""A loaded rule, and the questions that the hub and workers ask of it."""

import logging
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from pydantic import BaseModel

from crawlerhub.rules import start
from crawlerhub.rules.base.bundle import Bundle
from crawlerhub.rules.base.patterns import Patterns
from crawlerhub.rules.base.templates import build_link, expand_known, names_in
from crawlerhub.rules.schema.models import Fetch, Follow, Next, RuleFile, Value
from crawlerhub.rules.scope import CompiledScope
from crawlerhub.rules.urls.fingerprint import Normaliser, digest, link_key
from crawlerhub.rules.urls.link import Link
from crawlerhub.rules.urls.parsing import is_private, scope_host
from crawlerhub.rules.yaml.reader import YamlNode

logger = logging.getLogger(__name__)

# The fetch keys that change what a page says, not how fast or by which way it comes.
_READING_KEYS = {"encoding", "type", "render"}
_START_URLS_READ = 1000


class Rule:
    def __init__(
        self,
        bundle: Bundle,
        spec: RuleFile,
        params: dict[str, Any],
        overridden: dict[str, str],
        source: YamlNode,
    ) -> None:
        self.task, self.bundle, self.spec, self.pages = bundle.task, bundle, spec, spec.pages
        self.params, self.overridden = params, overridden
        self.values = {**params, "task": bundle.task}  # Every template may use these.
        self.normalise: Callable[[str], str] = Normaliser(
            spec.scope.ignore_params, spec.scope.keep_fragments
        ).normalise
        self._source = source
        self._first_page = next(iter(spec.pages))
        self._fetches: dict[str, Fetch] = {}
        self._signatures: dict[str, str] = {}

    def locate(self, *path: str | int) -> tuple[str, int | None]:
        """The file and line of a key, such as `"pages", "book", "fields", "title"`."""
        node = self._source.nearest(path)
        return node.file, node.line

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
        return link_key(link, link.page or self.page_for(link.url), self.normalise(link.url))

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
            for link in start.links(entry, self.values, self.bundle.files):
                typed = link.page or entry.sitemap
                yield link if typed else link._replace(page=self.page_for(link.url))

    def signature(self, page: str) -> str:
        """A hash that changes when the page type would extract something else."""
        if page not in self._signatures:
            what = _dump(self.pages[page], exclude={"fetch", "revisit", "removal", "match"})
            reading = _dump(self.fetch_for(page), include=_READING_KEYS)
            self._signatures[page] = self._sign([what, list(self.pages[page].fields), reading])
        return self._signatures[page]

    def field_signature(self, page: str, field: str) -> str:
        """A hash that changes when the field is read in another way."""
        what = _dump(self.pages[page], include={"fields", "each", "xslt", "extractor", "options"})
        return self._sign([what.pop("fields", {}).get(field), what])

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
    def tokens(self) -> list[str]:
        """The names by which templates know the values that `login.take` reads."""
        return [f"login.{name}" for name in self.spec.login.take] if self.spec.login else []

    @cached_property
    def columns(self) -> list[str]:
        """The keys of this task's items, as far as the rule names them."""
        fields = [name for page in self.pages for name in self.field_names(page)]
        return list(dict.fromkeys([*self.carried, *fields, "_url", "_page"]))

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
        return build_link(self.spec.login.url, "", self.values) if self.spec.login else None

    @cached_property
    def named_hosts(self) -> set[str]:
        """The hosts that its author has written out, and which may thus be on an intranet."""
        urls = [link.url for link in islice(self.start_links(), _START_URLS_READ)]
        urls += [f"http://{host}/" for host in self.spec.scope.hosts if "*" not in host]
        urls += [self.login_page.url] if self.login_page else []
        return {scope_host(url) for url in urls}

    @cached_property
    def _start_hosts(self) -> set[str]:
        files = self.bundle.files
        return {
            host for entry in self.spec.start for host in start.hosts(entry, self.values, files)
        }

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
        merged.proxies = [expand_known(proxy, self.values) for proxy in merged.proxies]
        return merged

    def _filled(self, templates: dict[str, str]) -> dict[str, str]:
        return {name: expand_known(text, self.values) for name, text in templates.items()}

    def _sign(self, what: Any) -> str:
        used = {name: self.params.get(name) for name in names_in(what)}
        return digest([what, used, self.spec.locale, self.spec.timezone])


def _dump(model: BaseModel, **chosen: Any) -> dict[str, Any]:
    # Without defaults, a key that a later release adds changes no signature.
    return model.model_dump(exclude_defaults=True, warnings=False, **chosen)
