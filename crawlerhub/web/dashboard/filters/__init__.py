"""The Jinja filters that write numbers, times and values."""

import math
from datetime import UTC, datetime
from typing import Any

from crawlerhub.export import to_json
from crawlerhub.protocol.messages import Change, Params
from crawlerhub.rules.urls.parsing import MAX_URL_LENGTH
from crawlerhub.rules.urls.spelling import readable
from crawlerhub.rules.urls.userinfo import hide_passwords
from crawlerhub.text import counted, params_text, printable
from crawlerhub.web.dashboard.filters.differences import ABSENT, differences

_UNITS = [(86_400, "d"), (3600, "h"), (60, "min"), (1, "s")]


def number(value: float) -> str:
    return f"{value:,.0f}"


def percent(share: float) -> str:
    """A share in percent. It is never 100% for less than all, nor 0% for more than none."""
    return "<1%" if 0 < share < 0.01 else f"{math.floor(share * 100 + 1e-9)}%"


def duration(seconds: float, parts: int = 2) -> str:
    if seconds < 9.95 and parts > 1:
        return f"{max(seconds, 0):.1f} s"
    left = max(round(seconds), 0)
    words: list[str] = []
    for size, unit in [(size, unit) for size, unit in _UNITS if size <= max(left, 1)][:parts]:
        amount, left = divmod(left, size)
        if amount or not words:
            words.append(f"{amount} {unit}")
    return " ".join(words)


def since(moment: float, now: float) -> str:
    if abs(now - moment) < 3:
        return "just now"
    span = duration(abs(now - moment), 1)
    return f"{span} ago" if moment < now else f"in {span}"


def instant(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def date(moment: float, seconds: bool = False) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%d %H:%M" + ":%S" * seconds)


def speed(pages_a_second: float) -> str:
    if pages_a_second < 1:
        return f"{pages_a_second * 60:.0f}/min"
    return f"{pages_a_second:.1f}/s" if pages_a_second < 10 else f"{pages_a_second:,.0f}/s"


def text(value: Any, limit: int = 300) -> str:
    """A value cut to a length. A URL is decoded, as are those in a list or a nested value."""
    shown = value if isinstance(value, str) else to_json(value).decode()
    if is_address(value) or not isinstance(value, str):
        # A character takes up to 12 as escapes, and a URL must be whole to be decoded.
        shown = printable(readable(shown[: 12 * limit + MAX_URL_LENGTH]))
    return shown if len(shown) <= limit else shown[:limit] + "…"


def dataset(params: Params) -> str:
    return params_text(params) or "default params"


def is_address(value: Any) -> bool:
    """Whether a scraped value may be a link: no other scheme is ever clickable."""
    return isinstance(value, str) and value.startswith(("http://", "https://")) and " " not in value


def columns(items: list[dict[str, Any]]) -> list[str]:
    """The items' fields in their order, led by `_page` if the items are of several page types."""
    names = [name for name in {n: None for item in items for n in item} if name != "_page"]
    mixed = len({str(item.get("_page")) for item in items}) > 1
    return ["_page"] * mixed + sorted(names, key=lambda name: name == "_url")


def changed_fields(change: Change) -> list[tuple[str, Any, Any]]:
    """Each field that differs, with its values before and after. An absent one is undefined."""
    old, new = change.before or {}, change.item
    fields = ((name, old.get(name, ABSENT), new.get(name, ABSENT)) for name in columns([new, old]))
    return [(name, before, after) for name, before, after in fields if before != after]


FILTERS = {
    function.__name__: function
    for function in (
        *(number, percent, duration, since, instant, date, speed),
        *(text, dataset, is_address, columns, counted, hide_passwords),
        *(readable, printable, differences, changed_fields),
    )
}
