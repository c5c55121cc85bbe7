"""Chooses the field that identifies a row from run to run."""

from collections.abc import Mapping, Sequence
from typing import Any

_IDENTIFIERS = "id uuid guid uid pk rowid sku isbn ean gtin asin".split()  # noqa: SIM905


def key_of(values: Mapping[str, Sequence[Any]], *links: str) -> dict[str, str]:
    """A `key`, if a field that is named as an identifier, or else a link, differs in every row.

    Any other field may differ on these pages by chance, and rows that share a key are one item.
    """
    named = [name for name in _IDENTIFIERS if name in values]
    for name in [*named, *(link for link in links if link in values)]:
        column = values[name]
        is_plain = all(isinstance(one, str | int) and one != "" for one in column)
        if is_plain and len(set(column)) == len(column):
            return {"key": name}
    return {}
