"""Turns pages into items and links by a rule, within a time limit."""

import logging
import pickle
from collections.abc import Generator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from crawlerhub import plugins
from crawlerhub.errors import RuleError
from crawlerhub.extract.base import limits
from crawlerhub.extract.base.place import CHILD, TRIAL
from crawlerhub.extract.base.result import Extraction, Page, PageError
from crawlerhub.extract.documents.document import TOO_LATE, Document, too_slow
from crawlerhub.extract.item_hook import hooked
from crawlerhub.extract.joins import Steps, Wanted, joined
from crawlerhub.extract.links.sitemaps import read_sitemap
from crawlerhub.extract.page_type import PageReader
from crawlerhub.extract.selectors.query import Cost
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.records import Record
from crawlerhub.extract.values.value import Choice, CompiledValue, compile_fields
from crawlerhub.extract.worst_case import is_quick, suits_trial, suits_trial_without_lxml
from crawlerhub.rules import Clock, Link, Rule, load

logger = logging.getLogger(__name__)

_TAGS = ("a", "button", "div", "form", "header", "img", "input", "li", "nav", "p", "span", "ul")


class RuleExtractor:
    """A compiled rule. It sends a page that may take too long to a child process."""

    def __init__(self, rule: Rule, seconds: float = limits.SECONDS, ordered: bool = False) -> None:
        """Compile the rule. RuleError if it names a plug-in that is not there.

        Putting the links of several values in page order takes a second pass. It is made on
        request, and under `max_pages`, where the order decides which pages are fetched.
        """
        self.rule, self._seconds = rule, seconds
        self._ordered = ordered or rule.spec.scope.max_pages is not None
        self.readers = {name: PageReader(rule, name, self._ordered) for name in rule.pages}
        login, self._login = rule.spec.login, Context(rule, ("login", "check"))
        self._check = CompiledValue(login.check, self._login) if login and login.check else None
        taking = replace(self._login, path=("login", "take"))
        self._take = compile_fields(login.take, taking) if login else {}
        self._blocking = Context(rule, ("fetch", "blocked", "when"))
        self._blocked = {
            name: CompiledValue(blocked.when, self._blocking)
            for name in ("", *rule.pages)
            if (blocked := rule.fetch_for(name).blocked) and blocked.when
        }
        self._late: set[str] = set()
        self._check_plugins()
        self._item_hook = rule.spec.hooks.item and plugins.find("hook", rule.spec.hooks.item)
        needs = [self._login.needs, self._blocking.needs, *(r.needs for r in self.readers.values())]
        self.reads_headers = {name for one in needs for name in one.headers}
        self._at_clock = lru_cache(maxsize=4)(self._compile_at)

    def extract(self, page: Page) -> Extraction:
        """The page's items and links. A bad page gives a `failure` and raises nothing.

        If the page `can_fetch` and the result has `wanted` or `more`, `finish` does the rest.
        """
        if (extractor := self.for_page(page)) is not self:
            return extractor.extract(page)
        extraction = self.extract_one(page)
        if page.can_fetch and (extraction.wanted or extraction.more):
            return extraction
        if not self.has_steps(page):
            return extraction
        steps = self.finish(page, extraction)
        try:
            while True:
                wanted = next(steps)
                if page.can_fetch:  # One of its later views has requests.
                    return Extraction(wanted=wanted.links)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]

    def has_steps(self, page: Page) -> bool:
        """Whether `steps` has work to do even for a page that asks for no further one."""
        return bool(page.answers or self._item_hook)

    def finish(self, page: Page, first: Extraction) -> Generator[Wanted, None, Extraction]:
        """Yield the links whose answers the page lacks, and then give its whole extraction."""
        steps, result = self.steps(page, first), None
        try:
            while True:
                step = steps.send(result)
                result = self.extract_one(step) if isinstance(step, Page) else None
                if isinstance(step, Wanted):
                    yield step
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]

    def steps(self, page: Page, first: Extraction) -> Steps:
        """Like `finish`, for a caller that also reads the pages."""
        if first.failure or (page.link.extra or {}).get("sitemap"):
            return first
        reader = self._reader(page)
        whole = yield from joined(page, first, reader)
        if self._item_hook:
            key, function = self.rule.pages[reader.name].key, self._item_hook.function
            items, whole.items = whole.items, []
            try:
                for item in hooked(items, function, key, document := self.open(page)):
                    whole.items.append(item)
                    with document.paused():
                        yield None
            except PageError as error:
                _log_cause(error)
                return Extraction(failure=error.reason, retry=error.retry, notes=whole.notes)
        return whole

    def for_page(self, page: Page) -> "RuleExtractor":
        """The extractor at the page's own clock, so that a stored page keeps its dates."""
        if not ((page.clock or page.fetched) and self.rule.uses_clock):
            return self
        clock = page.clock or Clock(page.fetched or 0)
        return self if clock == self.rule.clock else self._at_clock(clock)

    def _compile_at(self, clock: Clock) -> "RuleExtractor":
        rule = load(self.rule.bundle, self.rule.overridden, clock)
        return RuleExtractor(rule, self._seconds, self._ordered)

    def _check_plugins(self) -> None:
        for node, expression in self.rule.expressions():
            try:
                expression.check_filters()
                expression.try_arguments()
            except ValueError as error:
                raise RuleError(str(error), node.file, node.line) from None
        # Only the hub calls the start hook, so a worker need not have it.
        for stage in ("request", "item"):
            if name := getattr(self.rule.spec.hooks, stage):
                with Context(self.rule).blame("hooks", stage):
                    plugins.find("hook", name)

    def extract_one(self, page: Page) -> Extraction:
        """The page alone, with nothing joined to it and no item hook. `steps` does the rest."""
        extraction = self._extract(page)
        # Such a page gets only one more try, since each try holds up its run.
        if extraction.failure == TOO_LATE:
            extraction.retry = page.url not in self._late
            self._late ^= {page.url}
        return extraction

    def _extract(self, page: Page) -> Extraction:
        extraction: Extraction
        try:
            document = self.open(page)
            if not (page.link.extra and page.link.extra.get("sitemap")):
                extraction = self._within_limits("_read", document, self._reader(page).costs)
            elif TRIAL.get() or CHILD.get():
                extraction = self._within_limits("_read_sitemap", document, set())
            else:
                extraction = self._read_sitemap(document)
        except PageError as error:
            return Extraction(failure=error.reason, retry=error.retry)
        except RecursionError:
            return Extraction(failure="nested too deep: the data has too many levels")
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in a Rust library is no Exception.
            logger.debug("Extraction failed on %s", page.url, exc_info=True)
            return Extraction(failure=f"extraction failed: {plugins.describe(error)}")
        return extraction

    def login_link(self, page: Page) -> Link:
        """The page's login form, filled in. ValueError if it has none."""
        from crawlerhub.extract.links.forms import login_form

        given = self.rule.spec.login.form if self.rule.spec.login else {}
        try:
            document = self.open(page)
            form = login_form(document, list(given))
        except PageError as error:
            raise ValueError(error.reason) from None
        return form.link(page.link.page, given, self.rule.computed(given, document.values))

    def logged_in(self, page: Page) -> bool:
        """Whether `login.check` holds. A page that cannot be read counts as logged in."""
        try:
            return bool(self._within_limits("_passes_check", self.open(page), self._login.costs))
        except (PageError, RecursionError):
            return True

    def taken(self, page: Page) -> dict[str, Any]:
        """The values of `login.take` on a login's answer. PageError if it cannot be read."""
        return dict(self._within_limits("_read_taken", self.open(page), self._login.costs))

    def blocked(self, page: Page) -> bool:
        """Whether `fetch.blocked.when` holds. A page that cannot be read is no refusal."""
        if page.link.page not in self._blocked:
            return False
        try:
            return bool(self._within_limits("_is_refusal", self.open(page), self._blocking.costs))
        except (PageError, RecursionError):
            return False

    def goes_on(self, page: Page) -> bool:
        """Whether `next.while` holds on a view. ValueError if it needs a request to tell."""
        try:
            holds = self._within_limits("_goes_on", self.open(page), self._reader(page).costs)
        except (PageError, RecursionError):
            return False  # The view fails when it is read.
        if holds is None:
            raise ValueError("`next.while` needs a `request`, and none is made between clicks")
        return bool(holds)

    def open(self, page: Page) -> Document:
        name = page.link.page or self.rule.page_for(page.link.url)
        fetch, timezone = self.rule.fetch_for(name), self.rule.spec.timezone
        document = Document(page, fetch, self.rule.page_values, self._seconds, timezone)
        if reader := self.readers.get(name):
            document.columns = reader.items.selectors.columns
        return document

    def _reader(self, page: Page) -> PageReader:
        name = page.link.page or self.rule.page_for(page.link.url)
        if name not in self.readers:
            raise PageError(f"the rule has no such page type: {name}")
        return self.readers[name]

    def _read(self, document: Document) -> Extraction:
        try:
            return self._reader(document.page).read(document)
        except PageError as error:
            _log_cause(error)
            notes: dict[str, Any] = {"notes": document.notes, "examples": document.examples}
            return Extraction(failure=error.reason, retry=error.retry, **notes)

    def _read_sitemap(self, document: Document) -> Extraction:
        return Extraction(links=read_sitemap(document, self.rule), notes=document.notes)

    def _passes_check(self, document: Document) -> bool:
        if self._check is None or self._check.holds(document.root, document):
            return True
        # A check for HTML has no bearing on an API or a feed behind the same login.
        return document.kind != "html" and all(map(_is_for_html, self._check.choices))

    def _goes_on(self, document: Document) -> bool | None:
        holds = self._reader(document.page).goes_on(document)
        return None if document.reading.incomplete else holds

    def _read_taken(self, document: Document) -> dict[str, Any]:
        # The answer's own content tells its kind: `fetch.type` is that of the rule's pages.
        answer = document.of_answer(document.page)
        return Record(self._take, answer.root, answer, None).all()

    def _is_refusal(self, document: Document) -> bool:
        return self._blocked[document.page.link.page].holds(document.root, document)

    def _within_limits(self, method: str, document: Document, costs: set[Cost]) -> Any:
        """Call one of our methods: here if it is sure to end soon, else in the child process."""
        child = CHILD.get()
        if trial := TRIAL.get():
            if not suits_trial(document, costs):
                if not suits_trial_without_lxml(document, costs):
                    raise trial.give_up()
                trial.bars_lxml = True
            return getattr(self, method)(document)
        if (not child and is_quick(document, costs)) or self._pickled is None:
            return getattr(self, method)(document)
        if not child:
            from crawlerhub.extract import child_process

            child = child_process.child
        try:
            # Starting the child and compiling the rule do not count towards the page's time.
            child.prepare(_prepare, self._pickled)
            # The child has the same limit. The margin lets it stop by itself, where it can, before
            # it is killed.
            cpu, clock = document.seconds * 1.05, self._seconds * limits.CLOCK
            return child.call(cpu, clock, _call, self._pickled, method, document.page)
        except TimeoutError:
            raise too_slow(document.seconds) from None

    @cached_property
    def _pickled(self) -> bytes | None:
        """What the child process compiles the rule from; None if it could not import a plug-in."""
        text = "".join(self.rule.bundle.files.values())
        used = {key: plugin for key, plugin in plugins.registry.items() if key[1] in text}
        if any(plugin.function.__module__ == "__main__" for plugin in used.values()):
            return None
        try:
            rule, options = self.rule, (self._seconds, self._ordered)
            return pickle.dumps(((rule.bundle, rule.overridden, rule.clock), options, used))
        except (pickle.PicklingError, AttributeError):
            return None


def _log_cause(error: PageError) -> None:
    """A run's log keeps this record, whose traceback shows where a plug-in has raised."""
    if error.__cause__:
        logger.debug("Extraction failed", exc_info=error.__cause__)


def _is_for_html(choice: Choice) -> bool:
    query = choice.query
    if query is None:
        return choice.spec.json_ is None
    # `a.logout` is CSS, but `user.name` is a path into JSON.
    if query.path is not None and not query.for_markup:
        return query.path[0] in _TAGS
    return query.for_markup or query.jmespath is None or query.native is not None


@lru_cache(maxsize=512)
def _compiled(pickled: bytes) -> RuleExtractor:
    rule, options, used = pickle.loads(pickled)
    plugins.registry.update(used)
    return RuleExtractor(load(*rule), *options)


def _prepare(pickled: bytes) -> None:
    _compiled(pickled)


def _call(pickled: bytes, method: str, page: Page) -> Any:
    extractor = _compiled(pickled)
    return getattr(extractor, method)(extractor.open(page))
