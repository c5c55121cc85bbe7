"""Guesses what the author of a bad selector or regex meant."""

import re

from crawlerhub.rules.base import selectors
from crawlerhub.rules.expressions.expression import compiled
from crawlerhub.rules.yaml.hints import quoted

_JMESPATH = re.compile(r"`|\|\||&&|\[[?*\]]|\[-?\d+\]\.")  # CSS and XPath have none of these.
_OPERATOR = re.compile(r"[<>]|[=!]=| (?:[-+*/%~|]|and|or|in|if|is) |^not ")


def is_like_jmespath(text: str) -> bool:
    return selectors.language(text) == "css" and _JMESPATH.search(text) is not None


def is_computation(text: str) -> bool:
    """Whether a text that stands for a selector reads as an expression with an operator."""
    try:
        return bool(_OPERATOR.search(text) and compiled(text.replace("`", "")).names)
    except ValueError:
        return False


def use_expr(text: str) -> str:
    meant = quoted(text.replace("`", ""))
    return f"A selector sees no field or param: to compute or compare, write {{expr: {meant}}}"


def fix_for(text: str, language: str) -> str:
    if language == "regex":
        return "Fix it; a backslash makes a sign such as ( or [ literal"
    if language != "xpath" and is_computation(text):
        return use_expr(text)
    if language == "css" and text.startswith("/"):
        return "For XPath, write `xpath:`"
    if language == "css" and ("@" in text or "/" in text):
        return "A bare XPath starts with / or ./, and an attribute is read with `attr:`"
    if language == "json" and not _JMESPATH.search(text) and '"' not in text:
        return f"""If it is the name of a key or column, quote it twice: {quoted(f'"{text}"')}"""
    return "Fix it; `crawlerhub try` shows what a selector finds"
