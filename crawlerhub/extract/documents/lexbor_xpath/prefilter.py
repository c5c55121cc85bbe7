"""Writes the CSS by which lexbor finds the candidates for a step.

It may match too much, since Python tests each candidate again, but never too little. So it does no
harm that CSS ignores case in places, or that it cannot say all that a predicate says.
"""

import re
from collections.abc import Iterable

from crawlerhub.extract.documents.lexbor_xpath.syntax import Call, Expression, Path, Step

_is_css_name = re.compile(r"[A-Za-z][A-Za-z0-9_-]*").fullmatch
# White space and U+FFFD may stand for other characters in the page. The rest would need escapes.
_WORD = re.compile(r'[^\s\ufffd"\\]+')
# In SVG, lexbor's `[href=x]` may read `xlink:href` in place of `href`, and so for all of these.
_ALSO_PREFIXED = {
    *("actuate", "arcrole", "href", "role", "show", "title", "type"),
    *("base", "lang", "space", "xlink"),
}
_MOST_SELECTORS = 8
_ANY = [""]


def prefilter(test: str, predicates: Iterable[Expression]) -> str:
    """CSS for the elements that pass a node test and predicates that ask for no position."""
    selectors = [test] if _is_css_name(test) else _ANY
    for predicate in predicates:
        selectors = _both(selectors, _selectors(predicate))
    return ",".join(selectors) if all(selectors) else "*"


def _both(left: list[str], right: list[str]) -> list[str]:
    if len(left) * len(right) > _MOST_SELECTORS:
        return left
    # A tag's name can stand only at the start of a selector.
    return [a if a and b[:1].isalpha() else a + b for a in left for b in right]


def _selectors(condition: Expression) -> list[str]:
    """Selectors of which one matches any element for which the condition holds."""
    match condition:
        case Call("and", (left, right)):
            return _both(_selectors(left), _selectors(right))
        case Call("or", (left, right)):
            either = _selectors(left) + _selectors(right)
            return either if all(either) else _ANY
        case Call("=" | "contains" | "starts-with", (subject, str(text))):
            return [_holding(subject, text)]
        case Call("has-class", (str(text), *_)):
            return [_holding(Path((Step("attribute", "class"),)), text)]
        case Path((Step("attribute", name),), False) if _is_css_name(name):
            return [f"[{name}]"]
        case Path((Step("self", name),), False) if _is_css_name(name):
            return [name]
    return _ANY


def _holding(subject: Expression, text: str) -> str:
    """A selector for the elements whose attribute or own text holds a word of the text."""
    if not (word := max(_WORD.findall(text), key=len, default="")):
        return ""
    match subject:
        case Call("normalize-space" | "string", (inner,)) | Call("concat", (" ", inner, " ")):
            return _holding(inner, word)
        case Path((Step("attribute", name),), False) if _is_css_name(name):
            return f"[{name}]" if name in _ALSO_PREFIXED else f'[{name}*="{word}"]'
        case Path((Step("child", "text()"),), False):
            return f':lexbor-contains("{word}")'
    return ""
