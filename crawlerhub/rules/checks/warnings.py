"""Finds what a rule may do, but its author is unlikely to mean."""

from collections.abc import Iterator

from crawlerhub.rules.rule import Rule, helpers_of


def warnings(rule: Rule) -> Iterator[str]:
    yield from rule.rejected_lines()
    for name, page in rule.pages.items() if rule.uses_clock else ():
        has_fields = page.fields.keys() - set(helpers_of(page.fields))
        gives_items = has_fields or page.xslt or page.extractor or (page.each and not page.follow)
        if gives_items and "removal" not in page.model_fields_set:
            file, line = rule.locate("pages", name)
            yield (
                f"{file}:{line}: the rule uses the clock, so items of `{name}` are removed once "
                "its dates have passed them. Write `removal: never`, or `removal: evidence`"
            )
