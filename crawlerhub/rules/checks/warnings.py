"""Finds what a rule may do, but its author is unlikely to mean."""

from collections.abc import Iterable, Iterator

from crawlerhub.rules.checks.advice import is_computation, use_expr
from crawlerhub.rules.checks.empty_keys import other_empty_keys
from crawlerhub.rules.expressions.expression import compiled
from crawlerhub.rules.rule import Rule, helpers_of
from crawlerhub.rules.schema.models import Follow, Next
from crawlerhub.rules.schema.types import as_list
from crawlerhub.rules.yaml.hints import is_tag


def warnings(rule: Rule) -> Iterator[str]:
    yield from rule.rejected_lines()
    yield from miscased_columns(rule, rule.carried)
    yield from _conditions_as_selectors(rule)
    for path, problem in other_empty_keys(rule.spec, rule.source):
        file, line = rule.locate(*path)
        yield f"{file}:{line}: {problem}"
    for name, page in rule.pages.items() if rule.uses_clock else ():
        has_fields = page.fields.keys() - set(helpers_of(page.fields))
        gives_items = has_fields or page.xslt or page.extractor or (page.each and not page.follow)
        if gives_items and "removal" not in page.model_fields_set:
            file, line = rule.locate("pages", name)
            yield (
                f"{file}:{line}: the rule uses the clock, so items of `{name}` are removed once "
                "its dates have passed them. Write `removal: never`, or `removal: evidence`"
            )


def miscased_columns(rule: Rule, columns: Iterable[str]) -> Iterator[str]:
    """A column of a URL list stands in for a param only if it has exactly that name."""
    names = list(columns)
    params = {name.casefold(): name for name in rule.params if name not in names}
    for column in names:
        if param := params.get(column.casefold()):
            yield f"`{column}` is not the param `{param}`, which keeps its default: rename one"


def _conditions_as_selectors(rule: Rule) -> Iterator[str]:
    """A condition such as `today > day` is valid CSS, and so loads, but matches nothing."""
    for name, page in rule.pages.items():
        # In JSON, a field that reads the key of its own name may be compared by JMESPath.
        fields = [field for field, spec in page.fields.items() if spec != field]
        known = {*rule.values, *rule.carried, *page.let, *fields}
        conditions = [("where", page.where), ("fail_if", page.fail_if)]
        conditions += [("follow", one.where) for one in page.follow if isinstance(one, Follow)]
        conditions += [("next", one.while_) for one in as_list(page.next) if isinstance(one, Next)]
        for key, text in conditions:
            if not (isinstance(text, str) and "`" not in text and is_computation(text)):
                continue
            if any(used in known and not is_tag(used) for used in compiled(text).names):
                file, line = rule.locate("pages", name, key)
                yield f"{file}:{line}: `{text}` is read as a selector. {use_expr(text)}"
