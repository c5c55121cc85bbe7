"""The `request` of a value: its links, and the answers that the page holds for them."""

from typing import Any

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError, answer_key
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.links.targets import Target
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.records import MISSING, Pending, for_all
from crawlerhub.rules import Link
from crawlerhub.rules.base.templates import is_empty, names_in
from crawlerhub.rules.schema.models import RequestValue


class Requester:
    def __init__(self, spec: str | RequestValue, context: Context) -> None:
        own = RequestValue(url=spec) if isinstance(spec, str) else spec
        self._name, self._many = context.name, own.many
        self._target = Target(own, "", context)
        params = context.rule.params if context.rule else {}
        scraped = [slot for slot in names_in(own.url) if slot not in params]
        self._target.words.update(scraped)
        self._carried = [slot for slot in scraped if context.rule and slot in context.rule.carried]
        # Within a link's `carry`, its templates see the carried values above it.
        in_carry = context.path[2:3] == ("follow",) and "carry" in context.path[3:5]
        self._siblings = list(names_in([own.url, own.form, own.body])) if in_carry else []
        context.needs.requests = True

    def __call__(self, scope: Node, document: Document) -> list[Document | None]:
        """The answer for each link, or None for one that has none. Pending if it may yet come."""
        reading = document.reading
        reading.cause = None
        links = self._links(scope, document)
        if not links:
            cause = reading.cause or "its link value finds nothing"
            document.lacks(self._name, "no link to request", f"no link to request: {cause}")
        return for_all(lambda link: self._answer(link, document), links)

    def _links(self, scope: Node, document: Document) -> list[Link]:
        carry, visible = dict(document.page.link.carry or {}), document.reading.visible
        for name in self._siblings:
            if visible and name in visible.record.places:
                found = visible.find(name)
                carry |= {} if found is MISSING else {name: found}
        if empty := next((name for name in self._carried if is_empty(carry.get(name))), None):
            document.reading.cause = f"`{empty}` is empty"
            return []
        links: list[Link] = []
        for match in self._target.matches(scope, document):
            links += self._target.requests(match, scope, document, carry)
            if links and not self._many:
                return links[:1]
        return links

    def _answer(self, link: Link, document: Document) -> Any:
        reading, page, key = document.reading, document.page, answer_key(link)
        reading.requested.add(key)
        if len(reading.requested) > limits.REQUESTS:
            fix = "use `follow` with `carry`, which has no limit"
            raise PageError(f"too many requests: over {limits.REQUESTS:,} for one page; {fix}")
        answer = (page.answers or {}).get(key)
        if answer is None and page.can_fetch:
            reading.wanted[key] = link
            raise Pending
        if answer is None:
            reading.incomplete, answer = True, "no answer is stored with this page"
        if isinstance(answer, str):
            cause = f"request gave nothing, {answer.partition(': ')[0]}"
            document.lacks(self._name, cause, f"{link.url} gave nothing: {answer}")
            return None
        if key not in reading.parsed:
            reading.parsed[key] = document.of_answer(answer)
        return reading.parsed[key]
