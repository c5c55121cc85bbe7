"""Widens a value that relies on a label to the label's singular or plural."""

import re
from typing import Any

_NOUN = re.compile(r"([A-Za-z]{3,})(\W*)$")
# These end a label that is no noun, or that names something of which a page has only one.
_UNCOUNTED = re.compile(r"(?i).*(ed|ing|ss|us|is|name|title|date|price|description|from|with|for)")
_TEST = re.compile(r"\[(normalize-space\(\)=|contains\(\., )'([^']+)'(\)?)\]")
_IN_REGEX = re.compile(r"(?<!\\)\b[A-Za-z]{3,}(?= ?:\\s\*\()")


def other_number(label: str) -> str | None:
    """`Directors:` for `Director:`, and the reverse. It is None if the label counts nothing."""
    found = _NOUN.search(label)
    if found is None or _UNCOUNTED.fullmatch(found[1]) or label.endswith(")"):
        return None
    noun = found[1].lower()
    if noun.endswith("ies"):
        cut, ending = 3, "y"
    elif noun.endswith("s"):
        cut, ending = 2 if re.search("(ch|sh|x|ss)es$", noun) else 1, ""
    elif re.search("[^aeiou]y$", noun):
        cut, ending = 1, "ies"
    else:
        cut, ending = 0, "es" if re.search("(ch|sh|x)$", noun) else "s"
    ending = ending.upper() if found[1].isupper() else ending
    return label[: found.end(1) - cut] + ending + found[2]


def in_both_numbers(spec: dict[str, Any]) -> list[dict[str, Any]]:
    """The value, with a fallback if it needs one, so that it finds its label in either number."""
    if "label" in spec and (other := other_number(spec["label"])):
        return [spec, spec | {"label": other}]
    if "xpath" in spec and (xpath := _TEST.sub(_either, spec["xpath"])) != spec["xpath"]:
        return [spec | {"xpath": xpath}]
    found = _IN_REGEX.search(spec.get("regex", ""))
    if found and (other := other_number(found[0])):
        return [spec, spec | {"regex": _IN_REGEX.sub(other, spec["regex"], 1)}]
    return [spec]


def as_one(spec: dict[str, Any]) -> dict[str, Any] | None:
    """A single value that finds the label in either number, if it differs from this one."""
    if "xpath" not in spec and ":" not in spec.get("regex", ""):
        return None
    both = in_both_numbers(spec)
    if both[-1].get("regex") != spec.get("regex"):
        return spec | {"regex": _IN_REGEX.sub(_either_word, spec["regex"], 1)}
    return both[0] if both[0] != spec else None


def _either(test: re.Match[str]) -> str:
    opening, label, closing = test.groups()
    other = other_number(label)
    if other is None or (closing and label in other):
        return test[0]
    return f"[{opening}'{label}'{closing} or {opening}'{other}'{closing}]"


def _either_word(found: re.Match[str]) -> str:
    one, other = sorted([found[0], other_number(found[0]) or ""], key=len)
    return f"{other}?" if other[:-1] == one else f"(?:{one}|{other})"
