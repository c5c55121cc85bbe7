"""The base of every mapping in a rule file, which refuses unknown keys and fills in params."""

import difflib
import re
from collections.abc import Iterable
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationInfo, model_validator

from crawlerhub.rules.base.templates import (
    Values,
    as_text,
    expand,
    expand_data,
    is_one_slot,
    names_in,
)
from crawlerhub.rules.expressions.expression import computed, null_in_text, variables_of
from crawlerhub.rules.expressions.runtime import Setting

_REGEX_KEYS = {"regex", "allow", "deny", "match", "only"}


class KeyProblem(ValueError):
    """A mistake at, or below, one key of the mapping being read."""

    def __init__(self, problem: str, *path: str | int) -> None:
        super().__init__(problem)
        self.path = path


class UnknownKey(KeyProblem):
    """A key that the mapping does not have."""


def suggest(word: str, known: Iterable[str], what: str) -> str:
    """A hint for an unknown name: the nearest known name, or else all of them."""
    names = {name.lower(): name for name in known}
    if close := difflib.get_close_matches(word.lower(), names, n=1, cutoff=0.6):
        return f"Did you mean `{names[close[0]]}`?"
    return f"The {what} are: {', '.join(names.values())}" if names else f"There are no {what}"


class Model(BaseModel):
    model_config = ConfigDict(
        extra="forbid", defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    # The `${name}` in these keys is filled in later, by a worker. In all others, params are filled
    # in here.
    late: ClassVar[frozenset[str]] = frozenset()

    @classmethod
    def keys_in_file(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _read(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict):
            return data
        known = cls.keys_in_file()
        for key in data:
            if key not in known:
                raise UnknownKey(f"unknown key `{key}`. {suggest(key, known, 'keys here')}", key)
        if info.context is None:
            return data
        return {
            key: value if key in cls.late else _with_params(value, key, (key,), *info.context)
            for key, value in data.items()
        }


def _with_params(
    value: Any, key: str, path: tuple[str | int, ...], params: Values, setting: Setting
) -> Any:
    if isinstance(value, list):
        return [_with_params(v, key, (*path, i), params, setting) for i, v in enumerate(value)]
    if isinstance(value, dict):
        # Any other mapping is a model, which fills in its own.
        if key in ("clean", "default", "options") or path in (
            ("fields",),
            ("carry",),
            ("let",),
            ("take",),
        ):
            return {k: _with_params(v, key, (*path, k), params, setting) for k, v in value.items()}
        return value
    if not isinstance(value, str) or "${" not in value:
        return value
    try:
        results = _computed(value, params, setting)
    except ValueError as error:
        raise KeyProblem(str(error), *path) from None
    if key in _REGEX_KEYS and not is_one_slot(value):
        return expand(value, {name: re.escape(as_text(text)) for name, text in results.items()})
    return expand_data(value, results)


def _computed(template: str, params: Values, setting: Setting) -> Values:
    for name in (name for slot in names_in(template) for name in variables_of(slot, params)):
        if name not in params:
            fix = f"{suggest(name, params, 'params')} (write $${{ for a literal ${{)"
            raise ValueError(f"${{{name}}} is not a param, and only params work here. {fix}")
    results = computed(template, params, setting)
    if slot := null_in_text(template, params, results):
        raise ValueError(f"${{{slot}}} is empty: give it a fallback with `or`")
    return results
