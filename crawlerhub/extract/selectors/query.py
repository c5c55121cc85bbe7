"""A selector, compiled once for every kind of document that it may meet."""

import re
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from crawlerhub.extract.base.result import PageError
from crawlerhub.rules.base import selectors

_PSEUDO = re.compile(r"""(.*[^\s>+~])::(?:(text)|attr\(\s*["']?([^\s"'()\\]+)["']?\s*\))""", re.S)
_ALL_WITHIN = re.compile(r"(?:^\*?|\s)::(?:text|attr)")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_WIDE_CSS = re.compile(r"~(?!=)|:(?:has|contains|nth-|\w+-of-type)")
_CLIMB = re.compile(r"(?<=[^\s>+~(,])\s+(?=[^\s>+~),])")
_WIDE_XPATH = re.compile(
    r"//|\.\.(?=\s*[/\[])|(?<![\w\])*./])/|(?<=\s)/|\bid\s*\("
    r"|\b(?:ancestor|descendant|following|preceding|parent)[\w-]*\s*::"
)
_EXTENSION = re.compile(r"\w:[\w-]+\s*\(")
_XPATH_TEST = re.compile(r"[\[(]|\b(?:or|and)\b")
_STEPS_PER_TEST = 4
UNBOUNDED = 99


class Cost(NamedTuple):
    """How many nodes a selector may visit at worst.

    That is the number of elements to the power `degree`, times the ways to choose ancestors for its
    `climbs` descendant combinators. Each visit takes `weight` steps.
    """

    degree: int = 1
    climbs: int = 0
    weight: int = 1
    only_in_lxml: bool = False  # On lexbor's tree, a budget of steps bounds this XPath instead.


class Query:
    def __init__(self, text: str, language: str | None = None) -> None:
        """With no language, the text is CSS or XPath on markup, and a JSON path on data."""
        self.text = text = text.strip()
        self.language = language or selectors.language(text)
        self.for_markup = language in ("css", "xpath")
        self.path = text.split(".") if selectors.is_plain_path(text) else None
        # This is the CSS for lexbor, if lexbor can run the selector.
        self.native: str | None = None
        self.own_text, self.attribute = False, ""
        # `::text` and `li ::text` mean all the text within a row, its own included.
        self.takes_self = self.language != "css" or bool(_ALL_WITHIN.search(_QUOTED.sub("", text)))
        if not self.takes_self:
            self._offer_to_lexbor()

    def _offer_to_lexbor(self) -> None:
        css, own_text, attribute = self.text, None, None
        if len(split_outside(css, ",")) == 1 and (pseudo := _PSEUDO.fullmatch(css)):
            css, own_text, attribute = pseudo.groups()
        if "::" in _QUOTED.sub("", css):
            return
        try:
            LexborHTMLParser("").css_first(css)
        except SelectolaxError:
            return
        self.native, self.own_text, self.attribute = css, bool(own_text), attribute or ""

    @cached_property
    def jmespath(self) -> Any:
        import jmespath

        try:
            return jmespath.compile(self.text)
        except jmespath.exceptions.JMESPathError:
            return None

    @cached_property
    def key(self) -> str:
        """The key that the query reads from an object, if it is no more than a name."""
        quoted = self.text.startswith('"') and self.jmespath
        is_name = quoted and self.jmespath.parsed["type"] == "field"
        return str(self.jmespath.parsed["value"]) if is_name else self.text

    @cached_property
    def cost(self) -> Cost:
        bare = _QUOTED.sub("", self.text)
        if self.language == "xpath":
            if _EXTENSION.search(bare):
                return Cost(UNBOUNDED)
            degree = max(len(_WIDE_XPATH.findall(path)) for path in split_outside(bare, "|"))
            weight = 1 + _STEPS_PER_TEST * len(_XPATH_TEST.findall(bare))
            return Cost(degree, weight=weight, only_in_lxml=True)
        parts = split_outside(bare, ",")
        return Cost(
            1 + max(len(_WIDE_CSS.findall(part)) for part in parts),
            max(len(_CLIMB.findall(part)) for part in parts),
        )

    def search(self, data: Any) -> Any:
        """What the query finds in JSON data."""
        if isinstance(data, dict) and self.text in data:
            return data[self.text]
        if self.path is not None:
            return _walk(data, self.path)
        if self.jmespath is None:
            return None
        try:
            return self.jmespath.search(data)
        except (ValueError, TypeError) as error:
            # A function of a missing key, such as length(missing), gives no value.
            if getattr(error, "actual_type", None) == "null":
                return None
            raise PageError(f"JMESPath failed: {self.text}: {str(error)[:200]}") from None


@lru_cache(maxsize=1024)
def css(text: str) -> Query:
    return Query(text, "css")


def _walk(data: Any, path: list[str]) -> Any:
    for key in path:
        if isinstance(data, dict):
            data = data.get(key)
        elif isinstance(data, list) and key.isdecimal() and int(key) < len(data):
            data = data[int(key)]
        else:
            return None
    return data


def cuts(text: str, separators: str) -> list[int]:
    """The positions of the separators that stand outside quotes and brackets."""
    found, depth = [], 0
    for token in re.finditer(r"""\\.|"[^"]*"|'[^']*'|.""", text, re.S):
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        if token[0] in separators and depth == (token[0] in "(["):
            found.append(token.start())
    return found


def split_outside(text: str, separator: str) -> list[str]:
    ends = [-1, *cuts(text, separator), len(text)]
    return [text[ends[i] + 1 : ends[i + 1]] for i in range(len(ends) - 1)]
