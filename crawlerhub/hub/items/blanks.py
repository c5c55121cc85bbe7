"""Tells a value that a page has given from an empty one or a field's default."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from crawlerhub.rules import Rule, is_empty
from crawlerhub.rules.schema.models import Value


@lru_cache(maxsize=256)
def field_defaults(rule: Rule, page: str) -> dict[str, Any]:
    """The fields that are not empty even when nothing matches, with their defaults."""
    found = {}
    for name, spec in rule.pages[page].fields.items() if page in rule.pages else ():
        for one in spec if isinstance(spec, list) else [spec]:
            if isinstance(one, Value) and (one.fields or not is_empty(one.default)):
                found[name] = one.default
    return found


def is_blank(value: Any, default: Any = None) -> bool:
    if isinstance(value, dict) and all(map(is_empty, value.values())):
        return True
    return is_empty(value) or bool(value == default)


def blank_names(data: Mapping[str, Any], defaults: Mapping[str, Any]) -> set[str]:
    return {
        name
        for name, value in data.items()
        if (is_blank(value, defaults[name]) if name in defaults else is_empty(value))
    }
