"""Finds the keys that are left empty, where the rule would silently do something else."""

from typing import Any

from crawlerhub.rules.checks.names import Problems
from crawlerhub.rules.checks.values import READ, SELECT
from crawlerhub.rules.schema.base import Model
from crawlerhub.rules.schema.models import Value
from crawlerhub.rules.yaml.reader import KeyPath, YamlNode

# Without each of these keys, the rule does this.
_WITHOUT = {
    **dict.fromkeys(SELECT, "the whole page or row would be read"),
    **dict.fromkeys(("attr", "fields", "regex", "json", "remove"), "the whole text would be read"),
    **dict.fromkeys(("as", "then"), "the value would stay as it is"),
    **dict.fromkeys(("where", "only"), "nothing would be left out"),
    **dict.fromkeys(("url", "submit", "param"), "another URL would be asked for"),
    **dict.fromkeys(("xslt", "extractor"), "only `fields` would be read"),
    **dict.fromkeys(("fail_if", "check", "when"), "every page would pass"),
    "request": "this page would be read instead",
    "each": "the whole page would be one row",
    "to": "the pages would get another type",
    "while": "paging would not end there",
    "wait_for": "the page would be read at once",
}
# With one of these, a value needs no selector.
_ENOUGH = (*SELECT, *READ, "regex", "json_", "request", "url", "submit", "param", "click")


def empty_selectors(spec: Model, source: YamlNode) -> Problems:
    """These are refused, since no value that they give can be right."""
    return (one for one in _empty_keys(spec, source) if one[0][-1] in SELECT)


def other_empty_keys(spec: Model, source: YamlNode) -> Problems:
    """The rule works as it would without these, so they get only a warning."""
    return (one for one in _empty_keys(spec, source) if one[0][-1] not in SELECT)


def _empty_keys(part: Any, source: YamlNode, path: KeyPath = ()) -> Problems:
    """An explicit `null` is taken at its word, unless it is all that a value has to select by."""
    if isinstance(part, dict | list):
        for step, inner in part.items() if isinstance(part, dict) else enumerate(part):
            yield from _empty_keys(inner, source, (*path, step))
    elif isinstance(part, Model):
        for name, key in zip(type(part).model_fields, part.keys_in_file(), strict=True):
            if name not in part.model_fields_set:
                continue
            value, place = getattr(part, name), (*path, key)
            if key in _WITHOUT and _is_slip(part, key, value, source.nearest(place)):
                yield place, f"`{key}` is empty, so {_WITHOUT[key]}: fill it in, or remove it"
            yield from _empty_keys(value, source, place)


def _is_slip(model: Model, key: str, value: Any, written: YamlNode) -> bool:
    if key in SELECT:
        return _is_empty(key, value) and not _selects(model, only=written.blank)
    # A page type needs no fields, and a start entry may name a sitemap instead of a URL.
    if key in ("fields", "url") and not isinstance(model, Value):
        return False
    # A param may be empty on purpose, so it is what the file says that counts.
    return written.blank or written.value in ("", {})


def _selects(model: Model, only: bool) -> bool:
    """Whether another key says what to read. With `only`, that must be a selector."""
    return any(
        not _is_empty(key, value) and (key == "value" or value is not False)
        for key in (SELECT if only else _ENOUGH)
        for value in [getattr(model, key, None)]
    )


def _is_empty(key: str, value: Any) -> bool:
    return value is None or (key != "value" and value == "")
