"""Proposes the page type of JSON or CSV: its rows, fields and next page."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from crawlerhub.extract import Document
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.columns import spread
from crawlerhub.learn.search.in_data import Path, jmespath
from crawlerhub.learn.search.matching import html_of
from crawlerhub.learn.search.targets import Goal
from crawlerhub.learn.suggest import names
from crawlerhub.learn.suggest.conversions import conversion_for
from crawlerhub.learn.suggest.keys import key_of
from crawlerhub.learn.suggest.paging.cursors import next_in, tells_of_more
from crawlerhub.learn.suggest.proposal import Suggestion
from crawlerhub.rules.yaml.writer import short

MOST_FIELDS = 40
_SAMPLE = 200
_DEPTH = 8
_URL_NAME = re.compile(r"(^|_)(url|uri|href|link|image|thumbnail|photo)$")
_AMOUNT_NAME = re.compile(r"price|amount|cost|total|rating|score|salary|net\b|gross")
_MAIN = re.compile(r"results?|items|data|hits|records|rows|content|docs|list")
_BESIDE = re.compile(r"facet|filter|aggregat|menu|navigation|breadcrumb|sort|option|links")

Rows = tuple[Path, str, list[Any]]  # These are the place of a list, its `each` and its records.


def suggest_data(document: Document) -> Suggestion | None:
    data = document.root.content()
    kind = "table" if document.kind == "csv" else "api"
    if (found := main_rows(data)) is None:
        fields = fields_of([data], document) if isinstance(data, dict) else {}
        return Suggestion(kind, {"fields": fields}) if fields else None
    if (page := _rows(data, found, document)) is None:
        return None
    doubts = [f"Only the first {MOST_FIELDS} fields are listed."] * (
        len(page["fields"]) >= MOST_FIELDS
    )
    if following := next_in(data, document, len(found[2])):
        page["next"] = following
    elif tells_of_more(data, len(found[2])):
        doubts.append("The data says that there are more rows, but not how to ask: add `next`.")
    return Suggestion(kind, page, doubts)


def _rows(data: Any, found: Rows, document: Document) -> dict[str, Any] | None:
    path, each, rows = found
    headings = _headings(data, path, rows[0])
    if not (fields := fields_of(spread(rows, _SAMPLE), document, headings)):
        return None
    top = dict(enumerate(headings)) if headings else {key: key for key in rows[0]}
    values = {
        names.slug(name): [row[key] if _has(row, key) else None for row in rows]
        for key, name in top.items()
        if isinstance(name, str) and names.slug(name) in fields
    }
    key = key_of(values, "url", "link")
    if each.endswith("*") and not key:
        key = {"key": names.unused("id", fields)}
        fields = {key["key"]: {"expr": "row_key"}} | fields
    return {"each": each} | key | {"fields": fields}


def main_rows(data: Any) -> Rows | None:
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
            name = names.slug(str(path[-1])) if path else ""
            weight = 0.01 if _BESIDE.search(name) else 3 if _MAIN.fullmatch(name) else 1
            found.append((size * weight, -len(path), path, each, part))
    if not found:
        return None
    size, _, path, each, rows = max(found, key=lambda entry: entry[:2])
    # One thing may hold a list, such as of its sizes, but has names of its own beside it.
    own = {names.slug(str(key)) for key in data} if isinstance(data, dict) and path else set()
    is_named = len(own & {"id", "name", "title", "sku", "price"}) > 1
    is_record = is_named and not _MAIN.fullmatch(names.slug(str(path[0])))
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
    return {} if is_quoted and not _AMOUNT_NAME.search(name) else steps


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


def suggest_embedded(document: Document) -> Suggestion | None:
    """For the records that a page holds as JSON in a script, for its code to draw."""
    for script in html_of(document).node.css("script[id][type='application/json']"):
        selects = {"css": f"script#{dom.css_name(script.attrs.get('id') or '')}"}
        data = Goal().read(selects | {"json": "@"}, document.root, document)
        if (
            (found := main_rows(data))
            and len(found[2]) > 2
            and (page := _rows(data, found, document))
        ):
            doubt = "The rows come from data in a script, and may be only the first of them."
            return Suggestion("list", page | {"each": selects | {"json": page["each"]}}, [doubt])
    return None
