"""Refuses the pages that `suggest` would take too long over, and shortens long lists."""

from collections.abc import Iterator
from contextlib import contextmanager

from crawlerhub.errors import UsageError
from crawlerhub.extract import Document, Page, PageError
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.budget import OutOfTimeError, time_limit
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.targets import document_of

MOST_CHARACTERS = 10_000_000
MOST_TAGS = 100_000
MOST_LEVELS = 200
SECONDS = 10
_FIRST, _LAST = 200, 60  # So many of an element's children are looked at.
_TURNS = 12  # A multiple of this is cut out, so that siblings which take turns stay in step.


def readable(page: Page, name: str) -> Document:
    """The page as a document with the middle of its long lists cut out. `name` is for errors."""
    document = document_of(page)
    try:
        if len(document.source) > MOST_CHARACTERS:
            raise PageError(f"it has over {MOST_CHARACTERS:,} characters; give a shorter page")
        if document.kind in ("html", "xml") and document.tags > MOST_TAGS:
            raise PageError(f"it has over {MOST_TAGS:,} elements; give a shorter page")
        if isinstance(root := document.root, HtmlNode):
            if root.deeper_than(MOST_LEVELS):
                raise PageError(f"its elements are nested over {MOST_LEVELS} levels deep")
            _shorten(root.node)
    except PageError as error:
        raise _refusal(name, error.reason) from None
    return document


@contextmanager
def limited(name: str) -> Iterator[None]:
    try:
        with time_limit(SECONDS):
            yield
    except OutOfTimeError:
        reason = f"it takes over {SECONDS} s of CPU; give a shorter page"
        raise _refusal(name, reason) from None


def _refusal(name: str, reason: str) -> UsageError:
    return UsageError(f"cannot suggest a rule for {name}: {reason}.")


def _shorten(root: Element) -> None:
    """A selector by position takes time in the square of a list's length."""
    waiting = [root]
    while waiting:
        children = dom.children(waiting.pop())
        count = max(len(children) - _FIRST - _LAST, 0) // _TURNS * _TURNS
        for child in children[_FIRST : _FIRST + count]:
            child.decompose()
        waiting += children[:_FIRST] + children[_FIRST + count :]
