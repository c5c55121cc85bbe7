"""Resolves a rule's params from their defaults, the overrides of a run, and its clock."""

import json
from collections.abc import Mapping
from typing import Any

from crawlerhub.errors import RuleError, UsageError
from crawlerhub.rules.base.templates import RESERVED, as_text, expand, expand_data, names_in
from crawlerhub.rules.checks.values import region
from crawlerhub.rules.expressions.clock import CLOCK_NAMES, Clock
from crawlerhub.rules.expressions.expression import computed, null_in_text, variables_of
from crawlerhub.rules.expressions.runtime import Setting
from crawlerhub.rules.rule import Params
from crawlerhub.rules.schema.base import suggest
from crawlerhub.rules.yaml.reader import YamlNode

MAX_PARAM_LENGTH = 100_000


def resolve(task: str, source: YamlNode, given: Mapping[str, str], clock: Clock) -> Params:
    """The params of the rule in `source`."""
    section = source.child("params")
    nodes: dict[str, YamlNode] = (
        section.value if section and isinstance(section.value, dict) else {}
    )
    for name in given:
        if name not in nodes:
            fix = suggest(name, nodes, "params")
            raise UsageError(f"the task `{task}` has no param `{name}`. {fix}")
    setting = _setting(
        source, {name: node.data() for name, node in nodes.items()} | {**given}, clock
    )
    values = clock.values(setting.timezone) | {"task": task}
    params = Params({}, {}, set(CLOCK_NAMES), values, clock, setting)
    for name, node in nodes.items():
        moves = not params.moving.isdisjoint(_variables(name, node, values))
        params.values[name] = default = _default(name, node, values, setting)
        params.moving.discard(name)
        # Today's default is not tomorrow's, so an override that equals it is still one.
        if name in given and (moves or as_text(_like(default, given[name])) != as_text(default)):
            params.values[name], params.overridden[name] = _like(default, given[name]), given[name]
        elif moves:
            params.moving.add(name)
        params.own[name] = params.values[name]
    return params


def _setting(source: YamlNode, written: dict[str, Any], clock: Clock) -> Setting:
    """The rule's locale and zone, which its params may need. A bad one is reported later."""
    locale, timezone = (
        expand(as_text(node.data()), written) or None if (node := source.child(key)) else None
        for key in ("locale", "timezone")
    )
    if next(region(locale, timezone, ()), None):
        return Setting(now=clock.now)
    return Setting(locale, timezone, clock.now)


def _variables(name: str, node: YamlNode, earlier: dict[str, Any]) -> list[str]:
    """The names that a default uses, all of which must stand above it."""
    if name in RESERVED or name.partition(".")[0] == "secret":
        raise RuleError(f"the name `{name}` is reserved: rename this param", node.file, node.line)
    try:
        variables = [used for slot in names_in(node.data()) for used in variables_of(slot, earlier)]
    except ValueError as error:
        raise RuleError(str(error), node.file, node.line) from None
    for used in variables:
        if used not in earlier:
            fix = suggest(used, earlier, "names above")
            if used.startswith("secret."):
                fix = "Write the secret where it is sent"
            problem = f"a param can use only the params above it, not ${{{used}}}. {fix}"
            raise RuleError(problem, node.file, node.line)
    return variables


def _default(name: str, node: YamlNode, earlier: dict[str, Any], setting: Setting) -> Any:
    written = node.data()
    try:
        values = computed(written, earlier, setting)
    except ValueError as error:
        raise RuleError(str(error), node.file, node.line) from None
    lengths = [len(as_text(values[slot])) for slot in names_in(written)]
    if lengths and len(as_text(written)) + sum(lengths) > MAX_PARAM_LENGTH:
        problem = f"a param grows to at most {MAX_PARAM_LENGTH:,} characters: shorten `{name}`"
        raise RuleError(problem, node.file, node.line)
    return None if null_in_text(written, earlier, values) else expand_data(written, values)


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
