"""The columns of a task's items, with the types that its rule declares."""

from typing import TYPE_CHECKING

from crawlerhub.export.shapes import Kind, Shape

if TYPE_CHECKING:
    from crawlerhub.rules import Rule
    from crawlerhub.rules.schema.models import ValueSpec

_KINDS: dict[str, Kind] = {
    "int": "int",
    "number": "float",
    "bool": "bool",
    "date": "date",
    "url": "text",
}


def columns_of(rule: "Rule") -> dict[str, Shape]:
    item = Shape(fields={name: Shape() for name in rule.columns})
    for page in rule.pages.values():
        carried = [link.carry for link in page.follow if not isinstance(link, str)]
        for values in (page.fields, *carried):
            _declare_fields(item, values, rule.spec.timezone)
    return {name: item.fields[name] for name in rule.columns}


def _declare_fields(shape: Shape, values: "dict[str, ValueSpec]", timezone: str | None) -> None:
    from crawlerhub.rules.rule import helpers_of

    helpers = helpers_of(values)
    for name, spec in values.items():
        if name not in helpers:
            _declare(shape.part(name), spec, timezone)


def _declare(shape: Shape, spec: "ValueSpec", timezone: str | None) -> None:
    if isinstance(spec, str):
        return
    if isinstance(spec, list):
        for fallback in spec:
            _declare(shape, fallback, timezone)
        return
    timezone = spec.timezone or timezone
    if spec.many:
        shape.declared.add("list")
        shape = shape.element
    if spec.then:  # The expression may give anything.
        return
    if spec.fields:
        shape.declared.add("object")
        _declare_fields(shape, spec.fields, timezone)
    elif spec.as_ == "datetime":
        shape.declared.add("zoned time" if timezone else "local time")
    elif spec.as_:
        shape.declared.add(_KINDS[spec.as_])
