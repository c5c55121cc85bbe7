"""The types of value that rule keys take, such as durations and shares, and how each is parsed."""

import math
import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field, GetJsonSchemaHandler

from crawlerhub.rules.base.durations import seconds
from crawlerhub.rules.base.templates import as_text

T = TypeVar("T")


def _seconds(value: Any) -> Any:
    return seconds(value) if isinstance(value, str) and value[-1:].isalpha() else value


def _revisit(value: Any) -> float | str:
    if value == "lastmod":
        return "lastmod"
    try:
        return {"always": 0, "never": math.inf}[value]
    except (KeyError, TypeError):
        pass
    try:
        return seconds(as_text(value))
    except ValueError:
        raise ValueError("write `always`, `never`, `lastmod` or an age such as 12h or 7d") from None


def _lifetime(value: Any) -> float:
    try:
        return math.inf if value == "forever" else seconds(as_text(value))
    except ValueError:
        raise ValueError("write `forever` or a length of time such as 12h or 90d") from None


def _share(value: Any) -> float:
    text = as_text(value).strip()
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = math.nan
    if not 0 <= share <= 1:
        raise ValueError("write a share from 0% to 100%, with its % sign")
    return share


def _text(value: Any) -> Any:
    return as_text(value) if isinstance(value, bool | int | float) else value


def _tag(value: Any) -> Any:
    text = _text(value)
    if isinstance(text, str) and not re.fullmatch(r"[^\s,，]{1,40}", text):
        raise ValueError(
            "write tags as a list of single words of up to 40 characters: [news, daily]"
        )
    return text


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class _OrOne:
    """Tells editors that one thing may stand for a list of it."""

    def __get_pydantic_json_schema__(self, core: Any, handler: GetJsonSchemaHandler) -> Any:
        schema = handler(core)
        return {"anyOf": [schema["items"], schema]}


Many = Annotated[list[T], BeforeValidator(as_list), _OrOne()]
Text = Annotated[str, BeforeValidator(_text, json_schema_input_type=str | float | bool)]
Word = Annotated[str, BeforeValidator(_tag, json_schema_input_type=str | float)]
Seconds = Annotated[
    float, Field(ge=0, le=86_400), BeforeValidator(_seconds, json_schema_input_type=float | str)
]
Revisit = Annotated[
    Annotated[float, Field(allow_inf_nan=True)] | Literal["lastmod"],
    BeforeValidator(_revisit, json_schema_input_type=str),
]
Lifetime = Annotated[float, BeforeValidator(_lifetime, json_schema_input_type=str)]
Share = Annotated[float, BeforeValidator(_share, json_schema_input_type=str | float)]
