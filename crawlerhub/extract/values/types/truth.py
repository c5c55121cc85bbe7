"""Reads yes and no as people write them."""

from typing import Any

_YES = "true yes y on 1 ja oui si sí sim да 是 有 はい ✓ ✔ instock available"
_NO = "false no n off 0 nein non não нет 否 无 無 いいえ ✗ ✘ outofstock soldout unavailable"
_TRUTH = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def to_bool(value: Any) -> bool | None:
    if isinstance(value, int | float):
        return bool(value)
    word = str(value).lower().rpartition("schema.org/")[2]
    return _TRUTH.get("".join(word.split()).rstrip(".!"))
