"""Finds the unknown names and the bad syntax in templates and expressions."""

from collections.abc import Collection, Iterator
from typing import Any

from crawlerhub.rules.base.templates import names_in
from crawlerhub.rules.expressions.expression import compiled, variables_of
from crawlerhub.rules.schema.base import suggest
from crawlerhub.rules.yaml.reader import KeyPath

Problems = Iterator[tuple[KeyPath, str]]


def unknown_names(template: Any, known: Collection[str], path: KeyPath, secrets: bool) -> Problems:
    for slot in names_in(template):
        if slot.startswith("secret."):
            yield from _secret(slot, path, secrets)
            continue
        try:
            unknown = [name for name in variables_of(slot, known) if name not in known]
        except ValueError as error:
            yield path, str(error)
            continue
        if unknown == [slot]:
            fix = "Add it to `params`, or write $${ for a literal ${"
            yield path, f"${{{slot}}} is unknown. {_hint(slot, known)} {fix}"
        elif unknown:
            yield path, _unknown(unknown[0], f"${{{slot}}}", known)


def expression_problems(text: str | None, known: Collection[str], path: KeyPath) -> Problems:
    if text is None:
        return
    if slot := next(names_in(text), None):
        yield path, f"an expression needs no ${{...}}: write just {slot}"
        return
    try:
        names = compiled(text).names
    except ValueError as error:
        yield path, f"`{text[:200]}` is not a valid expression: {error}"
        return
    for name in names:
        if name not in known:
            yield path, _unknown(name, f"`{text}`", known)


def _secret(slot: str, path: KeyPath, allowed: bool) -> Problems:
    if not allowed:
        yield path, f"${{{slot}}} would be stored: use secrets only in requests"
    elif not f"_{slot.removeprefix('secret.')}".isidentifier() or slot == "secret.":
        yield path, f"${{{slot}}} names no variable: use letters, digits and _, and no expression"


def _unknown(name: str, where: str, known: Collection[str]) -> str:
    if name in ("secret", "login"):
        return f"{where} uses a secret, and expressions see none: write ${{{name}.NAME}} alone"
    return f"`{name}` in {where} is unknown. {_hint(name, known)}"


def _hint(name: str, known: Collection[str]) -> str:
    hint = suggest(name, known, "names here").rstrip(".")
    return hint if "?" in hint else f"{hint}."
