"""Translates CSS into XPath that matches what a browser, and so lexbor, would match."""

from string import ascii_lowercase, ascii_uppercase
from typing import Any

from cssselect import SelectorError
from parsel.csstranslator import GenericTranslator, HTMLTranslator

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.selectors.query import split_outside
from crawlerhub.rules.checks.advice import is_computation, use_expr


class _Upwards:
    """Translates combinators into tests of an element's ancestors and siblings.

    cssselect walks down from the row, and so would miss an ancestor that lies outside it.
    """

    def xpath_descendant_combinator(self, left: Any, right: Any) -> Any:
        return right.add_condition(f"ancestor::{left}")

    def xpath_child_combinator(self, left: Any, right: Any) -> Any:
        return right.add_condition(f"parent::{left}")

    def xpath_direct_adjacent_combinator(self, left: Any, right: Any) -> Any:
        return right.add_condition(f"preceding-sibling::*[1]/self::{left}")

    def xpath_indirect_adjacent_combinator(self, left: Any, right: Any) -> Any:
        return right.add_condition(f"preceding-sibling::{left}[1]")


class _Quirks(HTMLTranslator):
    """On a page with no modern doctype, classes and ids match in either case."""

    def xpath_class(self, selector: Any) -> Any:
        name = self.xpath_literal(f" {selector.class_name} ")
        classes = "concat(' ', normalize-space(@class), ' ')"
        test = f"@class and contains({_lower(classes)}, {_lower(name)})"
        return self.xpath(selector.selector).add_condition(test)

    def xpath_hash(self, selector: Any) -> Any:
        test = f"@id and {_lower('@id')} = {_lower(self.xpath_literal(selector.id))}"
        return self.xpath(selector.selector).add_condition(test)


def _lower(text: str) -> str:
    return f"translate({text}, '{ascii_uppercase}', '{ascii_lowercase}')"


_DOWNWARDS: dict[str, Any] = {"html": HTMLTranslator, "quirks": _Quirks}


def to_xpath(css: str, dialect: str) -> str:
    downwards = _DOWNWARDS.get(dialect, GenericTranslator)
    upwards = type("Translator", (_Upwards, downwards), {})
    try:
        paths = [_path(part.strip(), downwards, upwards) for part in split_outside(css, ",")]
    except SelectorError as error:
        hint = f". {use_expr(css)}" if is_computation(css) else ""
        raise PageError(f"bad CSS for this page: {error} in {css}{hint}") from None
    return " | ".join(paths)


def _path(css: str, downwards: Any, upwards: Any) -> str:
    owner, space, pseudo = css.rpartition(" ::")
    if space and pseudo.startswith(("text", "attr(")) and owner.rstrip()[-1:] not in ">+~":
        # As in Scrapy, `p ::text` is all the text within p, its own included.
        rest = downwards().css_to_xpath(f"::{pseudo}")
        return f"{_path(owner, downwards, upwards)}/{rest}"
    relative = css.removeprefix(":scope").lstrip()
    if css.startswith((":scope", ">", "+", "~")):
        scoped = css.replace(":scope", "*", 1) if relative != css else f"* {css}"
        return str(downwards().css_to_xpath(scoped, prefix="self::"))
    return str(upwards().css_to_xpath(css))
