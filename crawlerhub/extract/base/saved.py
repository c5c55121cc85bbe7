"""What a page's extraction saw besides its body, as JSON, for stored pages and fixtures."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Any

from crawlerhub.extract.base.result import Page
from crawlerhub.rules import Clock


def context_of(page: Page, hide: Callable[[str], str] = str) -> dict[str, Any]:
    """Its clock, headers and answers, as far as it has them. `hide` is applied to their text."""
    context: dict[str, Any] = {}
    if page.clock is not None:
        context["clock"] = list(page.clock)
    if page.headers is not None:
        context["headers"] = {name: hide(text) for name, text in page.headers.items()}
    if page.answers:
        context["answers"] = {
            key: hide(answer) if isinstance(answer, str) else _saved(answer, hide)
            for key, answer in page.answers.items()
        }
    return context


def with_context(page: Page, context: dict[str, Any]) -> Page:
    page.clock = Clock(*context["clock"]) if "clock" in context else None
    page.headers = context.get("headers")
    page.answers = {
        key: answer if isinstance(answer, str) else _restored(answer, page)
        for key, answer in context.get("answers", {}).items()
    }
    return page


def _saved(answer: Page, hide: Callable[[str], str]) -> dict[str, Any]:
    saved = {"url": hide(answer.url), "content_type": answer.content_type}
    body = hide(answer.body.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    try:
        saved["text"] = body.decode()
    except UnicodeDecodeError:
        saved["base64"] = b64encode(body).decode()
    headers = context_of(answer, hide).get("headers")
    return saved | {"encoding": answer.encoding, "headers": headers}


def _restored(saved: dict[str, Any], page: Page) -> Page:
    body = saved["text"].encode() if "text" in saved else b64decode(saved["base64"])
    answer = Page(saved["url"], body, saved["content_type"], page.link, saved["encoding"])
    answer.headers = saved["headers"]
    return answer
