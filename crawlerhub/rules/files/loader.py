"""Loads a bundle of files as a valid rule, or raises one error with its file, line and fix."""

import re
import time
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from crawlerhub.errors import RuleError
from crawlerhub.rules.base.bundle import Bundle
from crawlerhub.rules.base.templates import as_text
from crawlerhub.rules.checks.rule import Checker
from crawlerhub.rules.expressions.clock import Clock
from crawlerhub.rules.files.includes import assemble
from crawlerhub.rules.files.params import resolve
from crawlerhub.rules.rule import Rule
from crawlerhub.rules.schema.base import KeyProblem, UnknownKey, suggest
from crawlerhub.rules.schema.models import SHAPES, RuleFile
from crawlerhub.rules.yaml.hints import lost_to_comment, quoted
from crawlerhub.rules.yaml.reader import KeyPath, YamlNode

_TIGHT_COLON = re.compile(r"[\w-]+[:：](?!//)")
_EXPECTED = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "list": "a list",
    "dict": "a mapping of `name: value`",
    "model": "a mapping of `key: value`",
    "union": "text or a mapping",
}


def load(
    bundle: Bundle, params: Mapping[str, str] | None = None, clock: Clock | None = None
) -> Rule:
    """The bundle's rule, with `params` over its defaults, at a run's clock or else now."""
    source = assemble(bundle.main, lambda path, _kind: bundle.files.get(path))
    _drop_empty_sections(source)
    _refuse_comments_as_values(source)
    resolved = resolve(bundle.task, source, params or {}, clock or Clock(time.time()))
    try:
        spec = RuleFile.model_validate(source.data(), context=(resolved.values, resolved.setting))
    except ValidationError as error:
        raise _first_error(error, source) from None
    rule = Rule(bundle, spec, resolved, source)
    for path, problem in Checker(rule, source).problems():
        raise RuleError(problem, *rule.locate(*path))
    return rule


def _refuse_comments_as_values(node: YamlNode) -> None:
    if node.value is None and (meant := lost_to_comment("", node.after, "css")):
        problem = f"YAML reads {meant} as a comment: quote it, {quoted(meant)}"
        raise RuleError(problem, node.file, node.line)
    if isinstance(node.value, dict | list):
        for part in node.value.values() if isinstance(node.value, dict) else node.value:
            _refuse_comments_as_values(part)


def _drop_empty_sections(source: YamlNode) -> None:
    """Treat a section whose lines are all commented out as absent."""
    sections = ("params", "start", "scope", "fetch", "outputs")
    source.value = {
        key: node
        for key, node in source.value.items()
        if node.value is not None or key not in sections
    }
    pages = source.child("pages")
    for page in pages.value.values() if pages and isinstance(pages.value, dict) else ():
        page.value = {} if page.value is None else page.value


def _first_error(error: ValidationError, source: YamlNode) -> RuleError:
    found = []
    for details in error.errors(include_url=False):
        cause = details.get("ctx", {}).get("error")
        path = tuple(step for step in details["loc"] if step not in SHAPES)
        path += cause.path if isinstance(cause, KeyProblem) else ()
        node = source.nearest(path)
        problem = _describe(dict(details), path, node, source.nearest(path[:-1]))
        found.append(RuleError(problem, node.file, node.line))
    return min(found, key=lambda error: error.line or 0)


def _describe(details: dict[str, Any], path: KeyPath, node: YamlNode, parent: YamlNode) -> str:
    kind, context = details["type"], details.get("ctx", {})
    key = next((step for step in reversed(path) if isinstance(step, str)), "")
    key = str(path[-2]) if path[-2:] in (("scroll", "bool"), ("scroll", "int")) else key
    cause = context.get("error")
    if isinstance(cause, UnknownKey) and node.value is None and parent.plain:
        if _TIGHT_COLON.match(key):
            return _spaced(key)
        if len(parent.value) == 1:
            return f"`{key}` has no value: write `key: value`, or quote the text with its braces"
        return f"inside braces a comma ends a value, so `{key}` became a key: quote the value"
    if cause is not None:
        return str(cause) if isinstance(cause, KeyProblem) else f"`{key}`: {cause}"
    if kind == "missing":
        return f"`{key}` is missing: add it"
    if kind == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        given = as_text(details["input"])
        return f"`{key}` cannot be `{given}`. {suggest(given, choices, 'choices')}"
    if kind == "too_short":
        return f"`{key}` is empty: add at least one entry"
    if kind.partition("_")[0] in _EXPECTED:
        return _wrong_type(key, _EXPECTED[kind.partition("_")[0]], node)
    return f"`{key}` {details['msg'].removeprefix('Input ')}"


def _wrong_type(key: str, expected: str, node: YamlNode) -> str:
    if node.value is None:
        return f"`{key}` has no value: give it {expected}, or remove it"
    if expected == "text" and node.plain and isinstance(node.value, list):
        meant = f"[{', '.join(map(as_text, node.data()))}]"
        return f"`{key}` takes text, not a list: if {meant} is the text, quote it, {quoted(meant)}"
    if isinstance(node.value, list | dict):
        shape = "a list" if isinstance(node.value, list) else "a mapping"
        fix = ": if it is text, quote it" if expected.startswith("text") else ""
        return f"`{key}` takes {expected}, but YAML reads this as {shape}{fix}"
    if "mapping" in expected and _TIGHT_COLON.match(as_text(node.value)):
        return _spaced(node.value)
    return f"`{key}` takes {expected}, not `{as_text(node.value)[:80]}`"


def _spaced(text: str) -> str:
    return f"YAML reads `{text[:80]}` as one text: write a plain colon and a space after the key"
