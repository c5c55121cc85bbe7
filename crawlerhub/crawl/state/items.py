"""Keeps each item of a page with its key, on its way through middlewares and pipelines."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import orjson
from itemadapter import ItemAdapter, is_item

from crawlerhub.extract import Item


@dataclass(slots=True)
class ItemRecord:
    key: str
    data: dict[str, Any] | None = None  # What the last pipeline returned, ready for JSON.
    size: int = 0


class PageItems:
    """Scrapy passes bare items along, so they are recognised by their identity."""

    def __init__(self) -> None:
        self.records: list[ItemRecord] = []  # In the order of the page.
        self._pending: dict[int, Item] = {}
        self._entering: dict[int, list[ItemRecord]] = {}

    def extracted(self, item: Item) -> dict[str, Any]:
        """Gives what the spider yields."""
        self._pending[id(item.data)] = item
        return item.data

    def passed_middlewares(self, data: Any) -> None:
        """An item that a middleware replaces passes its key on. One that it adds is its own key."""
        item = self._pending.pop(id(data), None) or self._replaced_by(data)
        self.records.append(record := ItemRecord(item.key if item else _digest(data)))
        self._entering.setdefault(id(data), []).append(record)

    def entered_pipelines(self, data: Any) -> ItemRecord:
        if not self._entering.get(id(data)):  # An errback's items pass no middleware.
            self.passed_middlewares(data)
        return self._entering[id(data)].pop(0)

    def _replaced_by(self, data: Any) -> Item | None:
        """Mostly the latest one, but a middleware may also read all before it yields any."""
        if not self._pending:
            return None
        new = json_ready(data)[0] if is_item(data) else {}

        def likeness(known: int) -> int:
            return sum(new.get(name) == value for name, value in self._pending[known].data.items())

        ends = next(reversed(self._pending)), next(iter(self._pending))
        return self._pending.pop(max(ends, key=likeness))


def json_ready(item: Any) -> tuple[dict[str, Any], int]:
    """The item as plain data, and its size in bytes."""
    try:
        text = orjson.dumps(item, default=_plain, option=orjson.OPT_NON_STR_KEYS)
        return orjson.loads(text), len(text)
    except TypeError:  # It holds a whole number beyond 64 bits, or half of a surrogate pair.
        text = json.dumps(item, default=_plain, ensure_ascii=False).encode(errors="replace")
        return json.loads(text, parse_constant=lambda _: None), len(text)


def _plain(value: Any) -> Any:
    if is_item(value):
        return dict(ItemAdapter(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if isinstance(value, tuple) else str(value)


def _digest(item: Any) -> str:
    return hashlib.sha256(repr(json_ready(item)[0]).encode()).hexdigest()[:32]
