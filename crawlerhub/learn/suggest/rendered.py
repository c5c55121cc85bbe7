"""Finds the JSON request from which a rendered page has drawn its content."""

from contextlib import suppress

from crawlerhub.errors import UsageError
from crawlerhub.extract import Document, Page
from crawlerhub.learn.search.in_data import walk
from crawlerhub.learn.search.targets import bare
from crawlerhub.learn.suggest.data import suggest_data
from crawlerhub.learn.suggest.limits import readable
from crawlerhub.learn.suggest.proposal import Suggestion

_LEAST_SHOWN = 2  # The page shows at least so many of the answer's texts.
_DISTINCTIVE = 4
_MOST_TEXTS = 500


def data_behind(page: Document, answers: list[Page]) -> tuple[Document, Suggestion] | None:
    """The answer of which the page shows the most, and a page type for it."""
    shown, found = bare(page.root.content()), []
    for answer in answers:
        with suppress(UsageError):
            data = readable(answer, answer.url)
            parts = walk(data.root.content()) if data.kind == "json" else ()
            texts = dict.fromkeys(bare(part) for _, part in parts if isinstance(part, str))
            sample = [text for text in texts if len(text) >= _DISTINCTIVE][:_MOST_TEXTS]
            found.append((sum(text in shown for text in sample), data))
    count, best = max(found, key=lambda entry: entry[0], default=(0, page))
    suggestion = suggest_data(best) if count >= _LEAST_SHOWN else None
    return (best, suggestion) if suggestion else None
