"""Finds a locale in CLDR by its tag."""

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale


@lru_cache(maxsize=256)
def cldr(tag: str) -> "Locale":
    """ValueError if there is no such locale."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise ValueError(f"Unknown locale {tag!r}. Use a tag such as de or pt-BR.") from None


def locale_problem(locale: str) -> str | None:
    try:
        cldr(locale)
    except ValueError:
        return f"unknown locale `{locale}`: write one such as de or pt-BR"
    return None
