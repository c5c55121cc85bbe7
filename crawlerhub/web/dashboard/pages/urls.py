"""The URL library: looking through it, changing it, and the history of one URL."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Annotated, BinaryIO, Literal

from fastapi import APIRouter, Form, UploadFile
from starlette.responses import Response

from crawlerhub.errors import UsageError
from crawlerhub.protocol.messages import UrlState
from crawlerhub.protocol.messages.sizes import in_batches
from crawlerhub.rules import Link
from crawlerhub.rules.base.url_lists import ListedUrl, read_url_list
from crawlerhub.text import counted
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.view import Id, Search, Task

router = APIRouter(route_class=Route)

MOST_REJECTS = 10_000  # The page lists this many rejected lines, and counts the rest.


@dataclass
class AddedUrls:
    new: int = 0
    known: int = 0
    rejected: int = 0
    examples: list[tuple[str, str]] = field(default_factory=list)

    def reject(self, line: int, text: str, reason: str) -> None:
        self.rejected += 1
        if len(self.examples) < MOST_REJECTS:
            self.examples.append((text, f"line {line}: {reason}"))

    def rows(self, stream: BinaryIO) -> Iterator[ListedUrl]:
        for row in read_url_list(stream):
            if row.problem:
                self.reject(row.line, row.url, row.problem)
            else:
                yield row

    def __str__(self) -> str:
        return (
            f"{counted(self.new, 'URL')} added, {self.known:,} known, {self.rejected:,} rejected."
        )


@router.get("/tasks/{task}/urls")
def urls(view: Task, state: UrlState | Literal[""] = "", q: Search = "", after: Id = 0) -> Response:
    found = view.hub.reader.search_urls(view.dataset, state or None, q, after)
    return view.page("urls", found=found, state=state, q=q, after=after)


@router.get("/tasks/{task}/urls/story")
def url_history(view: Task, url: str) -> Response:
    return view.page("url", url=url, history=view.hub.why(view.task, url, view.params))


@router.get("/tasks/{task}/urls/add")
def add_form(view: Task) -> Response:
    return view.page("add")


@router.post("/tasks/{task}/urls/add")
def add(
    view: Task,
    pasted: Annotated[str, Form()] = "",
    file: UploadFile | None = None,
    page: Annotated[str, Form()] = "",
    start: Annotated[bool, Form()] = False,
) -> Response:
    streams: list[BinaryIO] = [file.file] if file and file.size else []
    if pasted.strip():
        streams.append(io.BytesIO(pasted.encode()))
    added_urls = AddedUrls()
    rows = chain(*map(added_urls.rows, streams))
    for batch in in_batches(rows):
        links = [Link(row.url, page, row.carry) for row in batch]
        added = view.hub.add(view.task, links, view.params, start)
        added_urls.new += added.new
        added_urls.known += added.known
        lines = {row.url: row.line for row in batch}
        for url, reason in added.rejected:
            added_urls.reject(lines[url], url, reason)
    if added_urls.new + added_urls.known and not added_urls.rejected:
        return view.go(view.url("/urls"), str(added_urls))
    return view.page(
        "add",
        200 if added_urls.new + added_urls.known else 400,
        added_urls=added_urls,
        pasted=pasted,
    )


@router.post("/tasks/{task}/urls")
def change(
    view: Task,
    action: Annotated[Literal["retry", "retry-failed", "remove"], Form()],
    url: Annotated[list[str] | None, Form()] = None,
    state: str = "",
    q: str = "",
) -> Response:
    if action == "retry-failed":
        count = view.hub.retry(view.task, None, view.params)
    elif url:
        act = view.hub.remove if action == "remove" else view.hub.retry
        count = act(view.task, url, view.params)
    else:
        raise UsageError(f"Tick the URLs to {action} first.")
    outcome = "removed" if action == "remove" else "pending again"
    return view.go(view.url("/urls", state=state, q=q), f"{counted(count, 'URL')} {outcome}.")
