"""Finds the next page of a JSON API: a URL, or else a cursor, or else a counter."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from crawlerhub.extract import Document
from crawlerhub.learn.search.in_data import Path, jmespath
from crawlerhub.learn.suggest.names import slug

_NEXT = re.compile(r"next|after|cursor|continuation|scroll_id")
_NOT_NEXT = re.compile(r"prev|before|start|has_|current")
_PAGE = re.compile(r"(current_|cur_)?(page|p)(_?(num|number|no|index))?|number|current")
_OFFSET = re.compile(r"offset|skip|start(_index|_at)?|from")
_UNNAMED = re.compile(r"current|cur_|number")  # The data's word for the page is not the request's.
_TOTAL = re.compile(r"total(_(count|results|items|elements|hits|rows))?|count|num_found")
_MORE = re.compile(r"has_(more|next)(_page)?|more")
_DEPTH = 6


def next_in(data: Any, document: Document, rows: int) -> Any:
    told = {path: value for path, value in _scalars(data) if not isinstance(value, bool)}
    named = {path: slug("_".join(map(str, path[-2:]))) for path in told}
    onward = [
        path for path, name in named.items() if _NEXT.search(name) and not _NOT_NEXT.search(name)
    ]
    for path in onward:
        if re.match(r"https?://|[/?]", str(told[path])):
            return jmespath(path)
    if re.search(r"""rel=["']?next""", (document.page.headers or {}).get("link", "")):
        return {"header": "Link"}
    asked = _params(document)
    counter = _counter(asked, told, rows)
    if not onward:
        return counter
    path = min(onward, key=lambda path: "next" not in named[path])
    is_count = counter and isinstance(told[path], int) and slug(str(path[-1])) == "next"
    param = counter["param"] if counter and is_count else _param_for(str(path[-1]), asked)
    return {"json": jmespath(path), "param": param}


def tells_of_more(data: Any, rows: int) -> bool:
    """Whether the data says that there are more rows than it holds."""
    return any(
        value is True if _MORE.fullmatch(name) else isinstance(value, int) and value > rows
        for path, value in _scalars(data)
        if _MORE.fullmatch(name := slug(str(path[-1]))) or _TOTAL.fullmatch(name)
    )


def _scalars(data: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The texts, numbers and flags that stand outside any list."""
    for key, value in data.items() if isinstance(data, dict) and len(path) < _DEPTH else ():
        if isinstance(value, str | int) and value != "":
            yield (*path, key), value
        yield from _scalars(value, (*path, key))


def _counter(asked: list[str], told: dict[Path, Any], rows: int) -> dict[str, Any] | None:
    """The request's own counter, or else one that goes on from the page that the data names."""
    for param in asked:
        if _PAGE.fullmatch(slug(param)) or _OFFSET.fullmatch(slug(param)):
            return {"param": param} | ({} if _PAGE.fullmatch(slug(param)) else {"step": rows})
    for path, value in told.items():
        key = str(path[-1])
        if len(path) <= 2 and rows > 1 and re.fullmatch(r"\d{1,9}", str(value)):
            if _PAGE.fullmatch(slug(key)):
                param = "page" if _UNNAMED.match(slug(key)) else key
                return {"param": param} | ({} if int(value) == 1 else {"from": int(value) + 1})
            if _OFFSET.fullmatch(slug(key)):
                first = {"from": int(value) + rows} if int(value) else {}
                return {"param": key} | first | {"step": rows}
    return None


def _params(document: Document) -> list[str]:
    """The names in the request's query, and in its JSON or form body."""
    body = (document.page.link.extra or {}).get("body")
    sent = re.findall(r'(?:^|[&"])(\w+)(?:"\s*:|=)', body) if isinstance(body, str) else []
    return [*(name for name, _ in parse_qsl(urlsplit(document.url).query, True)), *sent]


def _param_for(key: str, asked: list[str]) -> str:
    """The parameter that takes a cursor: `nextPageToken` goes into `pageToken`."""
    own = re.sub(r"(?i)^(next|end)[_-]?", "", key)
    own = "after" if key == "endCursor" else own[:1].lower() + own[1:] or "cursor"
    return next((name for name in asked if slug(name) == slug(own) or _NEXT.search(name)), own)
