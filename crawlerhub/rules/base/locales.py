"""Tells whether a locale is known."""


def locale_problem(locale: str) -> str | None:
    from babel import Locale, UnknownLocaleError

    try:
        Locale.parse(locale.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return f"unknown locale `{locale}`: write one such as de or pt-BR"
    return None
