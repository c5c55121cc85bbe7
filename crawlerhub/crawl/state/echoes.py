"""Hides the tokens that a site repeats in its pages, and remembers which links held them."""

import html
import re
from contextlib import suppress

from crawlerhub.extract import Page
from crawlerhub.rules import Link, absolute, origin_of
from crawlerhub.rules.base.templates import MARKED, as_template, mark, redact, unmarked
from crawlerhub.rules.base.tokens import Tokens

_WORD = re.compile(r"""[^\s"'<>]+""")
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|/)|&#?\w+;")
_PLACEHOLDER = re.compile(r"\$+(?:\{|%7B)(login\.[\w-]+)(?:\}|%7D)")
_JSON = re.compile(r"\s*[{\[]")
_STRING_OR_MARK = re.compile(rf'"(?:[^"\\]|\\.)*+"?|{MARKED.pattern}')


class Echoes:
    """For the pages of one lease.

    Extraction sees a placeholder in the place of a token. Anyone who can write on a page can
    spell that too, so a link gets the token back only if the site has put it in that very URL.
    """

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._templates: dict[str, str] = {}  # By the URL as extraction finds it.
        self._folders: set[str] = set()  # Pages' paths up to a token, which relative links keep.

    def hide(self, page: Page, sent: str) -> None:
        """Take the tokens out of the page, which is the answer of the URL `sent`."""
        base = self._marked_url(sent)
        self._note(base)
        if found := MARKED.search(base.partition("?")[0]):
            self._folders.add(unmarked(base[: found.end()]))
        page.url = unmarked(self._marked_url(page.url))
        page.content_type = self._hidden(page.content_type, base)
        if page.headers:
            page.headers = {name: self._hidden(text, base) for name, text in page.headers.items()}
        text = page.body.decode(errors="surrogateescape")
        if (hidden := self._hidden(text, base)) is not text:
            page.body = hidden.encode(errors="surrogateescape")

    def update(self, other: "Echoes") -> None:
        """Take over what was noted on an answer that several leases share."""
        self._templates |= other._templates
        self._folders |= other._folders

    def restore(self, link: Link) -> Link:
        """The link as a template, if the site has put a token in its URL."""
        if not (template := self.template(link.url)):
            return link
        extra = link.extra or {}
        return link._replace(
            url=template,
            extra=(extra if extra.get("secrets") else as_template(extra)) | {"secrets": True},
        )

    def template(self, url: str) -> str | None:
        if not self._templates or "login." not in url:
            return None
        url = _respelled(url)
        for folder in self._folders:
            if url.startswith(folder) and url not in self._templates:
                return f"{folder}{as_template(url.removeprefix(folder))}"
        return self._templates.get(url)

    def _marked_url(self, url: str) -> str:
        origin = origin_of(url)
        return origin + self._tokens.replace(url.removeprefix(origin), mark)

    def _hidden(self, text: str, base: str) -> str:
        marked = self._tokens.replace(text, mark)
        if marked == text:
            return text
        for word in _WORD.findall(marked):
            if ("/" in word or "?" in word) and MARKED.search(word):
                with suppress(ValueError):
                    self._note(absolute(_ESCAPE.sub(_unescaped, word).rstrip("\\"), base))
        if _JSON.match(marked):  # A token that is a number has no quotes around it.
            marked = _STRING_OR_MARK.sub(lambda m: m[0] if m[0][0] == '"' else f'"{m[0]}"', marked)
        return unmarked(marked)

    def _note(self, marked: str) -> None:
        if MARKED.search(marked):
            # A link may come with the rule's own secrets in it, or with those hidden already.
            template = redact(as_template(marked.partition("#")[0]))
            for url in (unmarked(marked), template):
                self._templates[_respelled(url)] = template


def _respelled(url: str) -> str:
    """Resolving a link may have encoded its placeholder, and making it a template escaped it."""
    return _PLACEHOLDER.sub(r"${\1}", url.partition("#")[0])


def _unescaped(found: re.Match[str]) -> str:
    if found[0][0] == "&":
        return html.unescape(found[0])
    return chr(int(found[1], 16)) if found[1] else "/"
