"""Proposes the page type of JSON, or of a CSV file: its rows, fields and next page."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from crawlerhub.extract import Document
from crawlerhub.learn.search.columns import spread
from crawlerhub.learn.search.in_data import Path, jmespath
from crawlerhub.learn.suggest import names
from crawlerhub.learn.suggest.conversions import conversion_for
from crawlerhub.learn.suggest.keys import key_of
from crawlerhub.learn.suggest.proposal import Suggestion
from crawlerhub.rules.yaml.writer import short

MOST_FIELDS = 40
_SAMPLE = 200
_DEPTH = 8
_URL_NAME = re.compile(r"(^|_)(url|uri|href|link|image|thumbnail|photo)$")
_NEXT = re.compile(r"next|after|cursor|continuation|scroll_id")
_NOT_NEXT = re.compile(r"prev|before|start|has_|current")
_COUNTERS = {"page": 1, "page_number": 1, "p": 1, "offset": 0, "skip": 0, "start": 0, "from": 0}


def suggest_data(document: Document) -> Suggestion | None:
    data = document.root.content()
    kind = "table" if document.kind == "csv" else "api"
    if (found := main_rows(data)) is None:
        fields = fields_of([data], document) if isinstance(data, dict) else {}
        return Suggestion(kind, {"fields": fields}) if fields else None
    path, each, rows = found
    page: dict[str, Any] = {"each": each}
    headings = _headings(data, path, rows[0])
    fields = fields_of(spread(rows, _SAMPLE), document, headings)
    if not fields:
        return None
    top = dict(enumerate(headings)) if headings else {key: key for key in rows[0]}
    values = {
        names.slug(name): [row[key] if _has(row, key) else None for row in rows]
        for key, name in top.items()
        if isinstance(name, str) and names.slug(name) in fields
    }
    page |= key_of(values, "url", "link") | {"fields": fields}
    doubts = [f"Only the first {MOST_FIELDS} fields are listed."] * (len(fields) == MOST_FIELDS)
    if following := _next(data, document, len(rows)):
        page["next"] = following
    return Suggestion(kind, page, doubts)


def main_rows(data: Any) -> tuple[Path, str, list[Any]] | None:
    """The largest list of records in the data: its place, its `each`, and the records."""
    found = []
    for path, part in _parts(data):
        each = jmespath(path)
        if isinstance(part, dict) and len(part) > 2 and _are_alike(list(part.values())):
            each, part = f"{each}.*" if path else "*", list(part.values())
        if not isinstance(part, list) or not part or "${" in each:
            continue
        if all(isinstance(one, dict) and isinstance(one.get("node"), dict) for one in part):
            each, part = f"{each}[].node".removeprefix("@"), [one["node"] for one in part]
        if all(isinstance(one, dict) for one in part) or all(isinstance(one, list) for one in part):
            size = sum(1 for one in part[:20] for _ in _leaves(one)) * max(1, len(part) / 20)
            found.append((size, -len(path), path, each, part))
    if not found:
        return None
    size, _, path, each, rows = max(found, key=lambda entry: entry[:2])
    # A record with a name of its own is one thing, even if it has a long list in it.
    is_record = isinstance(data, dict) and "id" in data and len(data) > 3
    return None if is_record or not size else (path, each, rows)


def fields_of(
    rows: list[Any], document: Document, headings: list[str] | None = None
) -> dict[str, Any]:
    columns: dict[Path, list[Any]] = {}
    for row in rows:
        for path, value in _leaves(row):
            columns.setdefault(path, []).append(value)
    fields: dict[str, Any] = {}
    shallow = sorted(columns, key=len)[:MOST_FIELDS]
    for number, path in enumerate((path for path in columns if path in shallow), 1):
        is_parent = any(other[: len(path)] == path != other for other in shallow)
        if is_parent or "${" in jmespath(path):
            continue
        said = (headings[step] if headings and isinstance(step, int) else step for step in path)
        name = names.slug("_".join(map(str, said))) or f"column_{number}"
        texts = [value for value in columns[path] if isinstance(value, str) and value]
        steps = _steps(name, texts, document) if texts else {}
        fields[names.unused(name, fields)] = short({"json": jmespath(path)} | steps)
    return fields


def _steps(name: str, texts: list[str], document: Document) -> dict[str, Any]:
    if _URL_NAME.search(name) and all(text.startswith("/") for text in texts):
        return {"as": "url"}
    steps = conversion_for(texts, document, name)
    # JSON has numbers of its own, so digits in quotes may be meant as text.
    is_quoted = document.kind != "csv" and steps.get("as") == "number"
    return {} if is_quoted and all(map(str.isdecimal, texts)) else steps


def _parts(data: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The objects and lists that can be reached through objects, and lists of one."""
    if isinstance(data, dict | list) and len(path) <= _DEPTH:
        yield path, data
        inner = data.items() if isinstance(data, dict) else enumerate(data[:1] * (len(data) == 1))
        for step, part in inner:
            yield from _parts(part, (*path, step))


def _leaves(row: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """A record's values. Those of an object within it count one by one, and a list as a whole."""
    for step, value in row.items() if isinstance(row, dict) else enumerate(row):
        if isinstance(value, dict) and 0 < len(value) <= 8 and len(path) < 2:
            yield from _leaves(value, (*path, step))
        else:
            yield (*path, step), value


def _has(row: Any, key: Any) -> bool:
    return key in row if isinstance(row, dict) else key < len(row)


def _are_alike(values: list[Any]) -> bool:
    if not all(isinstance(value, dict) and len(value) > 1 for value in values):
        return False
    return Counter(frozenset(value) for value in values).most_common(1)[0][1] > 0.7 * len(values)


def _headings(data: Any, path: Path, row: Any) -> list[str]:
    """For rows that are lists, the list of names that stands beside them."""
    if isinstance(row, dict):
        return []
    for place, part in _parts(data):
        is_beside = place[:-1] == path[:-1] and isinstance(part, list) and len(part) == len(row)
        if is_beside and all(isinstance(one, str) for one in part):
            return list(part)
    return [""] * len(row)


def _next(data: Any, document: Document, rows: int) -> Any:
    """A URL in the data or in the `Link` header, or else a cursor, or else a counter."""
    beside = [
        ((*path, key), value)
        for path, part in _parts(data)
        if isinstance(part, dict) and all(isinstance(step, str) for step in path)
        for key, value in part.items()
        if isinstance(value, str | int) and not isinstance(value, bool) and value != ""
    ]
    named = [(names.slug("_".join(map(str, path[-2:]))), path, value) for path, value in beside]
    onward = [entry for entry in named if _NEXT.search(entry[0]) and not _NOT_NEXT.search(entry[0])]
    for _, path, value in onward:
        if re.match(r"https?://|[/?]", str(value)):
            return jmespath(path)
    if re.search(r"""rel=["']?next""", (document.page.headers or {}).get("link", "")):
        return {"header": "Link"}
    asked = _params(document)
    if onward:
        _, path, _ = min(onward, key=lambda entry: "next" not in entry[0])
        return {"json": jmespath(path), "param": _param_for(str(path[-1]), asked)}
    told = [path[-1] for name, path, _ in named if len(path) <= 2]
    for param in map(str, [*asked, *told]):
        name = names.slug(param).removeprefix("current_")
        if name in _COUNTERS and rows > 1:
            step = {} if _COUNTERS[name] else {"step": rows}
            return {"param": param if param in asked or name != "page" else name} | step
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
    like = (name for name in asked if names.slug(name) == names.slug(own) or _NEXT.search(name))
    return next(like, own)
