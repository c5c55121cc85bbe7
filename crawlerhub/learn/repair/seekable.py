"""Tells the values whose last good results can be sought on a page from those that are computed."""

from typing import Any

from crawlerhub.extract import CompiledValue, RuleExtractor
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.value import RequestedChoice
from crawlerhub.learn.repair.fix_rows import Place
from crawlerhub.learn.search.targets import models
from crawlerhub.rules import Rule
from crawlerhub.rules.expressions.expression import expressions_in

# What such a value gives is not written on the page, or is kept in no item.
_NOT_SOUGHT = {"request", "expr", "header", "structured", "markdown", "helper"}


def is_seekable(spec: Any, rule: Rule) -> bool:
    """Whether the value only reads its row, with no help from other fields or pages."""
    if isinstance(spec, list):
        return all(is_seekable(choice, rule) for choice in spec)
    if not isinstance(spec, dict):
        return True
    if _NOT_SOUGHT & spec.keys() or not is_seekable([*(spec.get("fields") or {}).values()], rule):
        return False
    own, context = {key: spec.get(key) for key in ("value", "then")}, Context(rule)
    CompiledValue(models(own), context)
    return {*context.needs.variables} <= {"value", *rule.values}


def is_seekable_link(spec: dict[str, Any], rule: Rule) -> bool:
    templates = [spec.get(key) for key in ("url", "form", "body")]
    computed = any(expressions_in(templates, [*rule.page_values, "url", "value"]))
    return not computed and is_seekable([spec, spec.get("each")], rule)


def in_answers(extractor: RuleExtractor, name: str, places: list[Place]) -> list[Place]:
    """For a field with a `request`, the stored answers from which these rows have read it."""
    found = {}
    for scope, document, record in places:
        reader = extractor.for_page(document.page).readers[document.page.link.page]
        selectors = reader.items.selectors
        [choice] = selectors.fields[name].choices
        assert isinstance(choice, RequestedChoice)
        selectors.begin(document)
        with selectors.record(scope, document).in_view(before=name):
            answers = choice.answers(scope, document)
        if len(answers) == 1 and answers[0]:
            found[answers[0].url] = Place(answers[0].root, answers[0], record)
    return list(found.values())
