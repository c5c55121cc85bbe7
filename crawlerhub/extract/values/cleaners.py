"""The built-in cleaners."""

import html
import re
import unicodedata
from base64 import b64decode
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from crawlerhub.extract.documents.data.node import parse_fragment
from crawlerhub.extract.documents.nodes import squeeze
from crawlerhub.extract.selectors.regex import Pattern
from crawlerhub.plugins import cleaner
from crawlerhub.rules import is_empty
from crawlerhub.rules.base.templates import as_text

_DATA_URL = re.compile(r"^data:[^,]*;base64,", re.I)
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f]")
_pattern = lru_cache(maxsize=256)(Pattern)


@cleaner("lower")
def lower(value: Any) -> str:
    return as_text(value).lower()


@cleaner("upper")
def upper(value: Any) -> str:
    return as_text(value).upper()


@cleaner("title")
def title(value: Any) -> str:
    return " ".join(word.capitalize() for word in as_text(value).split(" "))


@cleaner("strip")
def strip(value: Any, characters: Any = None) -> str:
    return as_text(value).strip(None if characters is None else as_text(characters))


@cleaner("squeeze")
def one_line(value: Any) -> str:
    return squeeze(as_text(value))


@cleaner("replace")
def replace(value: Any, old: Any, new: Any) -> str:
    return as_text(value).replace(as_text(old), as_text(new))


@cleaner("sub")
def sub(value: Any, pattern: str, new: Any) -> str:
    return _pattern(pattern).sub(as_text(new), as_text(value))


@cleaner("prefix")
def prefix(value: Any, text: Any) -> str:
    return value if value == "" else as_text(text) + as_text(value)


@cleaner("suffix")
def suffix(value: Any, text: Any) -> str:
    return value if value == "" else as_text(value) + as_text(text)


@cleaner("unescape")
def unescape(value: Any) -> str:
    return html.unescape(as_text(value))


@cleaner("unquote")
def percent_decode(value: Any) -> str:
    return unquote(as_text(value))


@cleaner("base64")
def base64(value: Any) -> str | None:
    digits = _DATA_URL.sub("", "".join(unquote(as_text(value)).split())).rstrip("=")
    try:
        data = b64decode(digits + "=" * (-len(digits) % 4), altchars="-_", validate=True)
        decoded = data.decode("utf-8-sig")
    except ValueError:
        return None
    # Binary data, or a word that only looks like base64, may happen to be valid UTF-8.
    return None if _CONTROL.search(decoded) else decoded


@cleaner("normalize")
def normalize(value: Any) -> str:
    return unicodedata.normalize("NFKC", as_text(value))


@cleaner("text")
def text(value: Any) -> str:
    return parse_fragment(as_text(value)).content()


@cleaner("map")
def map_(value: Any, table: dict[Any, Any]) -> Any:
    written = as_text(value)
    return next((new for old, new in table.items() if as_text(old) == written), value)


@cleaner("split", lists=True)
def split(value: Any, separator: str | None = None) -> list[str]:
    texts = [as_text(one) for one in _listed(value) if not is_empty(one)]
    return [part.strip() for one in texts for part in one.split(separator or None)]


@cleaner("join", lists=True)
def join(value: Any, separator: str = " ") -> str | None:
    texts = [as_text(one) for one in _listed(value) if not is_empty(one)]
    return separator.join(texts) if _listed(value) else None


@cleaner("compact", lists=True)
def compact(value: Any) -> list[Any]:
    return [one for one in _listed(value) if not is_empty(one)]


@cleaner("unique", lists=True)
def unique(value: Any) -> list[Any]:
    return list({repr(one): one for one in _listed(value)}.values())


@cleaner("first", lists=True)
def first(value: Any) -> Any:
    return nth(value, 0)


@cleaner("last", lists=True)
def last(value: Any) -> Any:
    return nth(value, -1)


@cleaner("nth", lists=True)
def nth(value: Any, index: int) -> Any:
    values = _listed(value)
    return values[index] if -len(values) <= index < len(values) else None


@cleaner("count", lists=True)
def count(value: Any) -> int:
    return len(_listed(value))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
