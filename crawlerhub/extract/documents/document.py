"""One response, decoded and parsed as far as its rule needs."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.guesses import Guesses, Settled
from crawlerhub.extract.base.place import TRIAL
from crawlerhub.extract.base.result import Page, PageError
from crawlerhub.extract.documents.base_url import Base
from crawlerhub.extract.documents.data.csv_text import is_csv, parse_csv
from crawlerhub.extract.documents.data.json_text import find_json, follows_warnings, parse_json
from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.decoding import decode, markup_kind, refuse_binary
from crawlerhub.extract.documents.files.reader import FILE_TYPES, file_type, read_file
from crawlerhub.extract.documents.html import HtmlNode, count_tags, parse_html
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.documents.reading import Reading
from crawlerhub.extract.documents.scripts import next_js, nuxt
from crawlerhub.rules.schema.models import Fetch

if TYPE_CHECKING:
    from parsel import Selector

TOO_LATE = "extraction took too long: it ran out of time by the clock; is the machine too busy?"
_LONGEST_EXAMPLE = 80
_LONG_PAGE = 2**20


class Document:
    """What an extractor reads. Its parts raise PageError for a body that cannot be read."""

    def __init__(
        self,
        page: Page,
        fetch: Fetch | None = None,
        values: Mapping[str, Any] | None = None,
        seconds: float = limits.SECONDS,
        timezone: str | None = None,
    ) -> None:
        self.page, self.url, self.body = page, page.url, page.body
        self.encoding, self.source = decode(page, fetch.encoding if fetch else None)
        self.values = {**(values or {}), **(page.link.carry or {}), "url": page.url}
        self.notes: dict[str, int] = {}
        self.examples: dict[str, str] = {}  # This holds the first text that gave rise to a note.
        self.guesses = Guesses()
        self.filtered: dict[str, int] = {}
        # This counts the rows that `each` has matched, before `where` leaves any out.
        self.rows: int | None = None
        self.columns: Collection[str] = ()  # The rule names these, if the page is a table.
        self.seconds = seconds * min(2, 1 + len(self.source) / 10**7)
        allowed = min(self.seconds, limits.TRIAL_SECONDS) if TRIAL.get() else self.seconds
        self._cpu_deadline = time.thread_time() + allowed
        self._deadline = time.monotonic() + seconds * limits.CLOCK
        self._next_check = min(time.monotonic() + allowed, self._deadline)
        self._last_json: tuple[str, Any] = "", None
        self._last_state: tuple[Any, Any] = None, None
        self.forced_kind: str | None = fetch.type if fetch else None
        self._fetch, self._timezone = fetch, timezone
        self._media = page.content_type.partition(";")[0].strip().lower()

    @cached_property
    def source(self) -> str:
        """The page's text. That of a long page gives way to its tree until it is needed again."""
        return decode(self.page, self._fetch.encoding if self._fetch else None)[1]

    @cached_property
    def kind(self) -> str:
        """The kind of document: html, xml, json or csv, or a kind of file that is read as data."""
        if self.forced_kind and self.forced_kind in FILE_TYPES:
            return self.forced_kind
        refuse_binary(self.page, self.source)
        if not self.forced_kind and follows_warnings(self.source):
            return "json"
        return self.forced_kind or markup_kind(self.source, self._media) or self._data_kind()

    @cached_property
    def tags(self) -> int:
        return count_tags(self.source)

    @cached_property
    def root(self) -> Node:
        if self.kind == "html":
            # lexbor reads UTF-8 bytes, so the body itself saves encoding the text again. It differs
            # from the text if it is gzipped, has a byte order mark, or has invalid bytes.
            intact = self.encoding == "utf-8" and self.body[:64].lstrip().startswith(b"<")
            if not intact or "\ufffd" in self.source:
                return parse_html(self.source, self.tags)
            tags = self.tags
            if len(self.body) > _LONG_PAGE:
                del self.source
            return parse_html(self.body, tags)
        if self.kind == "xml":
            from crawlerhub.extract.documents.xml import parse_xml

            return parse_xml(self.source)
        if self.kind in FILE_TYPES:
            data = read_file(self.kind, self.page, self._timezone, self.columns)
            return DataNode(data, data["text"] if self.kind == "pdf" else None)
        if self.kind == "csv":
            return DataNode(parse_csv(self.source, self.columns, self.note), self.source)
        return DataNode(self._json, self.source)

    @cached_property
    def selector(self) -> "Selector":
        """The page as a parsel Selector, for plug-ins.

        Markup is parsed anew, so that a plug-in which drops elements changes no field or link.
        """
        from parsel import Selector

        if self.kind == "html":
            return Selector(self.source, type="html", base_url=self.url)
        if self.kind == "xml":
            from crawlerhub.extract.documents.xml import parse_xml

            return Selector(root=parse_xml(self.source).element, type="xml")
        return Selector(root=self.root.content(), type="json")

    @cached_property
    def base(self) -> Base:
        """The URL and the encoding against which the page's links are resolved."""
        own = Base(self.url, self.encoding if self.kind == "html" else "utf-8")
        root = self.root if self.kind == "html" else None
        if isinstance(root, HtmlNode) and (tag := root.node.css_first("base[href]")):
            return Base(own.resolve(tag.attrs.sget("href", "")) or self.url, self.encoding)
        return own

    @cached_property
    def pushed_jsonld(self) -> list[str]:
        """The JSON-LD scripts that Next.js would add to the page in a browser."""
        if next_js.MARK not in self.source or not isinstance(self.root, HtmlNode):
            return []
        scripts = [script.text() for script in self.root.node.css("script")]
        return list(dict.fromkeys(next_js.pushed_jsonld(scripts, self.check_time)))

    @cached_property
    def reading(self) -> Reading:
        return Reading()

    def of_answer(self, answer: Page) -> "Document":
        """The answer to a `request`, which shares this page's fields, notes and time."""
        page = self.page.with_body_of(answer, self.page.link)
        # The rule's `fetch.type` is that of its page, and JSON is always in UTF-8.
        fetch = None if "json" in answer.content_type else self._fetch
        document = Document(page, fetch, self.values, timezone=self._timezone)
        document.forced_kind, document.notes, document.reading = (
            file_type(page),
            self.notes,
            self.reading,
        )
        document.examples, document.guesses = self.examples, self.guesses
        document.seconds, document._next_check = self.seconds, self._next_check
        document._cpu_deadline, document._deadline = self._cpu_deadline, self._deadline
        if self.reading.places is not None and isinstance(document.root, DataNode):
            self.reading.track(document.root.value)
        return document

    def json_in(self, text: str) -> Any:
        """The data in a text. Fields often read one large script, so the last is remembered."""
        if text != self._last_json[0]:
            self._last_json = text, find_json(text, self.check_time)
            self.reading.track(self._last_json[1])
        return self._last_json[1]

    def state_in(self, data: Any) -> Any:
        """The state that the data stands for if it is a table of Nuxt 3, or else None."""
        if data is not self._last_state[0]:
            if not nuxt.is_table(data):
                return None
            self._last_state = data, nuxt.read_table(data, self.check_time)
            self.reading.track(self._last_state[1])
        return self._last_state[1]

    def note(self, text: str, example: str | None = None, count: int = 1) -> None:
        """Count something that the run's summary should show."""
        self.notes[text] = self.notes.get(text, 0) + count
        if example and text not in self.examples:
            self.examples[text] = example[:_LONGEST_EXAMPLE]

    def start_again(self, settled: Settled) -> None:
        """Forget what was read, so that the page can be read in the ways that it has shown."""
        self.notes, self.examples, self.filtered, self.guesses = {}, {}, {}, Guesses(settled)
        self.reading = Reading()
        self._last_json, self._last_state = ("", None), (None, None)
        vars(self).pop("root", None)  # Parsing makes notes too.

    def admits(self, verdict: bool | None, gauge: str) -> bool:
        """Whether a `where` or `while` holds. If it is false, that counts in `filtered`."""
        if verdict is False:
            self.filtered[gauge] = self.filtered.get(gauge, 0) + 1
        return bool(verdict)

    def lacks(self, name: str, cause: str, in_detail: str) -> None:
        """Count why a value is empty. `try` shows the details, which may differ for each row."""
        self.note(f"{name}: {cause}")
        self.reading.cause = in_detail

    def check_time(self) -> None:
        """Raise PageError once the page has used up its time."""
        # CPU time is slow to read, so it is read only once it may have run out.
        if (now := time.monotonic()) > self._next_check:
            left = min(self._cpu_deadline - time.thread_time(), self._deadline - now)
            if left <= 0:
                if trial := TRIAL.get():
                    raise trial.give_up()
                raise too_late() if now >= self._deadline else too_slow(self.seconds)
            self._next_check = now + left

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave out of the page's time what is spent on other work."""
        cpu, began = time.thread_time(), time.monotonic()
        yield
        self._cpu_deadline += time.thread_time() - cpu
        self._deadline += time.monotonic() - began

    def _data_kind(self) -> str:
        try:
            if isinstance(self._json, dict | list) or "json" in self._media:
                return "json"
        except PageError:
            if "json" in self._media or self.source.lstrip().startswith(('{"', '[{"')):
                raise
        named = self._media.endswith(("/csv", "-separated-values")) or self.url.endswith(".csv")
        has_tags = "</" in self.source and self._media == "text/html"
        return "csv" if named or (not has_tags and is_csv(self.source, self.columns)) else "html"

    @cached_property
    def _json(self) -> Any:
        lenient = self.forced_kind == "json" or self._media.endswith(
            ("json", "jsonl", "javascript")
        )
        try:
            return (
                parse_json(self.source, lenient, self.check_time) if self.source.strip() else None
            )
        except ValueError as error:
            whole = self.source.rstrip("); \r\n").endswith(("}", "]"))
            raise PageError(f"not valid JSON: {error}", retry=not whole) from None


def too_slow(seconds: float) -> PageError:
    return PageError(
        f"extraction took too long: over {seconds:.3g} s; simplify the selectors or the stylesheet"
    )


def too_late() -> PageError:
    """The error for a page that has CPU time left, but not clock time: the machine may be busy."""
    return PageError(TOO_LATE, retry=True)
