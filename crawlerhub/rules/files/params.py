"""Resolves a rule's params from their defaults and the overrides of a run."""

import json
from collections.abc import Mapping
from typing import Any

from crawlerhub.errors import RuleError, UsageError
from crawlerhub.rules.base.templates import RESERVED, as_text, expand_data, names_in
from crawlerhub.rules.schema.base import suggest
from crawlerhub.rules.yaml.reader import YamlNode

MAX_PARAM_LENGTH = 100_000


def resolve(
    task: str, source: YamlNode | None, given: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The params' values, and those overrides that differ from their default."""
    nodes: dict[str, YamlNode] = source.value if source and isinstance(source.value, dict) else {}
    for name in given:
        if name not in nodes:
            fix = suggest(name, nodes, "params")
            raise UsageError(f"the task `{task}` has no param `{name}`. {fix}")
    params: dict[str, Any] = {}
    overridden = {}
    for name, node in nodes.items():
        params[name] = default = _default(name, node, params | {"task": task})
        if name in given and as_text(value := _like(default, given[name])) != as_text(default):
            params[name], overridden[name] = value, given[name]
    return params, overridden


def _default(name: str, node: YamlNode, earlier: dict[str, Any]) -> Any:
    if name in RESERVED or name.partition(".")[0] == "secret":
        raise RuleError(f"the name `{name}` is reserved: rename this param", node.file, node.line)
    written = node.data()
    length = len(as_text(written))
    for used in names_in(written):
        if used not in earlier:
            fix = suggest(used, earlier, "names above")
            if used.startswith("secret."):
                fix = "Write the secret where it is sent"
            problem = f"a param can use only the params above it, not ${{{used}}}. {fix}"
            raise RuleError(problem, node.file, node.line)
        length += len(as_text(earlier[used]))
        if length > MAX_PARAM_LENGTH:
            problem = f"a param grows to at most {MAX_PARAM_LENGTH:,} characters: shorten `{name}`"
            raise RuleError(problem, node.file, node.line)
    return expand_data(written, earlier)


def _like(default: Any, text: str) -> Any:
    """The override converted to the type of its default, or as text if it does not convert."""
    if isinstance(default, list):
        return [part.strip() for part in as_text(text).split(",") if part.strip()]
    if isinstance(default, bool | int | float):
        try:
            value = json.loads(text, parse_constant=str)
        except (TypeError, ValueError):
            return text
        if isinstance(value, bool | int | float) and as_text(value) == text:
            return value
    return text
