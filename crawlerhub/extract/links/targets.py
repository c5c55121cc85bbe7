"""A link value: where each of its matches leads, and the request that it makes."""

from collections.abc import Iterator
from typing import Any

from crawlerhub.extract.documents.base_url import script_target
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.documents.url_text import UrlText
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.formulas import Template, uses_value
from crawlerhub.extract.values.value import CompiledValue
from crawlerhub.rules import Link
from crawlerhub.rules.base.templates import build_link
from crawlerhub.rules.schema.models import RequestValue
from crawlerhub.rules.urls.parsing import MAX_URL_LENGTH

_SCRIPT = "javascript:"
ELSEWHERE = ("data-href", "data-url", "data-link")
OWN_ATTRIBUTE = {"iframe": "src", "frame": "src", "option": "value"}


def read_link(match: Any, document: Document) -> Any:
    """Where a click on the match leads: a URL as written, or the element itself for a postback."""
    if not isinstance(match, HtmlNode):
        return (match.attr("href") or match.content()) if isinstance(match, Node) else match
    href = match.attr("href")
    if href and href[0] not in "#jJ":
        return href
    scripted = (href or "").lower().startswith(_SCRIPT)
    if href and href[0] != "#" and not scripted:
        return href
    script = f"{match.attr('onclick') or ''};{_percent_decoded(href) if href and scripted else ''}"
    if "PostBack" in script:
        return match
    if target := script_target(script):
        return target
    if href and href != "#" and not scripted:
        return href
    names = (*ELSEWHERE, OWN_ATTRIBUTE.get(match.node.tag or "", "data-href"))
    return next(filter(None, map(match.attr, names)), None)


def without_script(link: Any) -> Any:
    """The link or, if it is a javascript: URL, where that leads."""
    return script_target(link) if isinstance(link, str) and link[:11] == _SCRIPT else link


def _is_int(match: Any) -> bool:
    return isinstance(match, int) and not isinstance(match, bool)


def _percent_decoded(script: str) -> str:
    """A javascript: URL, whose quotes may be percent-encoded."""
    return script.replace("%27", "'").replace("%22", '"').replace("%20", " ")


def _read_value(match: Any, document: Document) -> Any:
    """What `${value}` stands for: the link of an element that has one, else its text."""
    link = read_link(match, document)
    return match.content() if isinstance(match, Node) and not isinstance(link, str) else link


class Target:
    """A link value: its matches, and the request that each of them makes."""

    def __init__(
        self, spec: str | RequestValue, page: str, context: Context, as_value: bool = False
    ) -> None:
        self.page = page
        self.spec = own = RequestValue() if isinstance(spec, str) else spec
        self.builds = any(
            part is not None for part in (own.url, own.method, own.form, own.body, own.submit)
        )
        read = _read_value if self.builds or as_value else read_link
        if own.request is not None and read is read_link and not own.as_:
            spec = own.model_copy(update={"as_": "url"})  # It is relative to the answer.
        self.value = CompiledValue(spec, context, many=True, read=read)
        self.reads = bool(
            self.value.choices[0].selects or own.attr or own.regex or own.json_ or own.request
        )
        self._template = Template([own.form, own.body], context, own.url)
        self.words = set(self._template.formulas)  # Within a path, these values are plain text.
        self._name = f"link to {page}" if page else context.name
        self._sends_value = uses_value([own.form, own.body], context)
        self._submit = context.query(own.submit, "css") if own.submit else None

    def matches(self, scope: Node, document: Document) -> list[Any]:
        # The request is made of templates alone, and selects nothing.
        if self.builds and not self.reads:
            return [None if scope is document.root else _read_value(scope, document)]
        found = self.value(scope, document)
        found = found if isinstance(found, list) else [found]
        return [match for match in map(without_script, found) if match or _is_int(match)]

    def requests(
        self, match: Any, scope: Node, document: Document, carry: dict[str, Any] | None
    ) -> Iterator[Link]:
        values = {**document.values, **(carry or {}), "value": match}
        if self._template.formulas:
            value = match.content() if isinstance(match, Node) else match
            if (results := self._template.results(scope, document, value)) is None:
                return
            values |= results
        try:
            if self._submit is not None:
                buttons = scope.select(self._submit) or document.root.select(self._submit)
                for button in buttons:
                    yield from self._submitted(button, document, values)
            elif isinstance(match, HtmlNode):
                yield from self._submitted(match, document, values)
            elif self.builds:
                yield self._built(match, document, values)
            elif isinstance(match, str) and (url := self.resolve(match, document)):
                yield Link(url, self.page)
        except ValueError as error:
            document.note(f"{self._name}: {error}")

    def resolve(self, href: str, document: Document) -> str | None:
        """The absolute URL, or None. An overlong one is noted, but mailto: and the like are not."""
        url = document.base.resolve(href)
        if url is None and len(href) > MAX_URL_LENGTH // 9 and not href.startswith("data:"):
            document.note(f"{self._name}: longer than {MAX_URL_LENGTH:,} characters")
        return url

    def _built(self, match: Any, document: Document, values: dict[str, Any]) -> Link:
        spec = self.spec
        uses_match = self._sends_value or not isinstance(match, str)
        url = spec.url or ("${url}" if uses_match or not self.reads else "${value}")
        request: dict[str, Any] = {"method": spec.method, "form": spec.form, "body": spec.body}
        if url == "${value}" and isinstance(match, UrlText):
            values = values | {"value": document.base.resolve(match)}
        return build_link(
            url, self.page, values, base=document.base.url, words=self.words, **request
        )

    def _submitted(self, node: Any, document: Document, values: dict[str, Any]) -> Iterator[Link]:
        from crawlerhub.extract.links.forms import names_postback, read_form

        given = self.spec.form or {}
        if isinstance(node, HtmlNode):
            form = read_form(node, document, press=not names_postback(given))
            if form is not None:
                form = form._replace(method=(self.spec.method or form.method).upper())
                yield form.link(self.page, given, values)
