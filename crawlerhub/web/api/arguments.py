"""Reads a request's arguments, none of which is trusted."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, NotRequired, get_type_hints

import orjson
from pydantic import (
    AfterValidator,
    Field,
    GetCoreSchemaHandler,
    GetPydanticSchema,
    TypeAdapter,
    ValidationError,
    with_config,
)
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from crawlerhub.errors import UsageError
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import ManagedHub
from crawlerhub.protocol.messages import MAX_BATCH, Ask, Origin
from crawlerhub.protocol.messages.sizes import CALL_VALUES, PAGE_VALUES, has_more_values
from crawlerhub.rules import Bundle, Link
from crawlerhub.rules.urls.link import Extra

_LONGEST_NAME = 255
_HEADROOM = 16  # A result or a column may wrap this many more levels around a value.
_MOST_ERRORS = 1000
_STRUCTURED = {"params"}  # These query arguments are JSON.

Number = Annotated[int, Field(ge=0, le=2**53)]
Priority = Annotated[int, Field(gt=-(2**31), lt=2**31)]


def _name(text: str) -> str:
    if not 0 < len(text) <= _LONGEST_NAME or not text.isprintable():
        raise ValueError(f"a name is 1 to {_LONGEST_NAME} printable characters")
    return text


def _ask(ask: Ask) -> Ask:
    _name(ask.worker.id)
    _name(ask.worker.machine)
    if not 0 <= ask.worker.pid < 2**32 or min(ask.limit, ask.wait) < 0:
        raise ValueError("limit and wait are 0 or more, and so is pid, which has 32 bits")
    ask.wait = min(ask.wait, http.MAX_WAIT)
    return ask


def _bundle(bundle: Bundle) -> Bundle:
    if _name(bundle.task).startswith(".") or "/" in bundle.task or "\\" in bundle.task:
        raise ValueError("a task is named like a file: with no slash, and no dot in front")
    if _name(bundle.main) not in bundle.files:
        raise ValueError("`files` must hold the rule file that `main` names")
    return bundle


class NewLink(TypedDict):
    url: str
    page: NotRequired[str]
    carry: NotRequired[dict[str, Any] | None]
    priority: NotRequired[Priority]
    extra: NotRequired[Extra | None]


def _link(entry: Any) -> Link:
    if isinstance(entry, str):
        return Link(entry, "")
    return Link(**{"page": "", **entry}) if isinstance(entry, dict) else Link(*entry)


_LinkRow = tuple[str, str, dict[str, Any] | None, Priority, bool, Extra | None]

# For these arguments the API is stricter or looser than the protocol's types.
_TYPES: dict[str, Any] = {
    "after": Number,
    "limit": Annotated[int, Field(ge=0, le=MAX_BATCH)],
    "name": Annotated[str, AfterValidator(_name)],
    "worker": Annotated[str, AfterValidator(_name)],
    "ask": Annotated[Ask, AfterValidator(_ask)],
    "bundle": Annotated[Bundle, AfterValidator(_bundle)],
    "origin": Annotated[Origin, Field(default="push")],
    "links": list[Annotated[NewLink | str | _LinkRow, AfterValidator(_link)]],
    # Each report is checked by itself, so that a bad one fails alone.
    "reports": list[dict[str, Any]],
}


@cache
def argument_types(name: str) -> dict[str, Any]:
    method = getattr(ManagedHub, name)
    hints = get_type_hints(method)
    _, *parameters = inspect.signature(method).parameters.values()
    types = {one.name: _TYPES.get(one.name, hints[one.name]) for one in parameters}
    optional = {one.name for one in parameters if one.default is not one.empty}
    return {key: NotRequired[kind] if key in optional else kind for key, kind in types.items()}


def default_of(name: str, argument: str) -> Any:
    return inspect.signature(getattr(ManagedHub, name)).parameters[argument].default


def adapter(title: str, types: Mapping[str, Any]) -> TypeAdapter[Any]:
    make: Callable[..., type] = TypedDict  # type: ignore[assignment]
    config = http.MESSAGES | {"extra": "forbid"}
    return TypeAdapter(with_config(config)(make(title, dict(types))))


def _fail_fast(kind: Any, handler: GetCoreSchemaHandler) -> Any:
    def mark(schema: Any) -> None:
        if isinstance(schema, dict):
            if schema.get("type") == "definition-ref":
                mark(handler.resolve_ref_schema(schema))
            elif schema.get("type") in ("list", "tuple", "dict"):
                schema["fail_fast"] = True
            mark([*schema.values()])
        elif isinstance(schema, list):
            for part in schema:
                mark(part)

    mark(schema := handler(kind))
    return schema


# Errors are costly, so every list and mapping in a type with this mark ends at its first.
FAIL_FAST = GetPydanticSchema(_fail_fast)


@cache
def _arguments(name: str) -> TypeAdapter[Any]:
    types = argument_types(name)
    return adapter(name, {key: Annotated[kind, FAIL_FAST] for key, kind in types.items()})


def read_arguments(
    name: str, path: Mapping[str, str], query: Mapping[str, str], body: http.Body
) -> dict[str, Any]:
    """The arguments of a call, as its method takes them."""
    most = PAGE_VALUES if name in http.WITH_PAGES else CALL_VALUES
    if has_more_values(body, most):
        raise HTTPException(413, f"This call's body may hold {most:,} values.")
    given = _json(body, "The body") if body and not body.isspace() else {}
    if not isinstance(given, dict):
        raise UsageError("The body must be a JSON object.")
    for key, text in query.items():
        given[key] = _json(text, f"`{key}`") if key in _STRUCTURED else text
    for value in given.values():
        if isinstance(value, list) and len(value) > MAX_BATCH:
            raise UsageError(f"One call takes from 0 to {MAX_BATCH} entries, not {len(value)}.")
    if name != "report":
        check_depth(given)
    try:
        return dict(_arguments(name).validate_python(given | dict(path)))
    except ValidationError as error:
        raise UsageError(first_problem(error)) from None


def first_problem(error: ValidationError) -> str:
    # Only unknown keys make so many errors, and pydantic would describe every one of them.
    if error.error_count() > _MOST_ERRORS:
        return f"An object has more than {_MOST_ERRORS} unknown keys."
    problem = error.errors(include_url=False, include_input=False)[0]
    place = ".".join(str(part)[:60] for part in problem["loc"])
    return f"`{place}`: {problem['msg'].removeprefix('Value error, ')}."


def check_depth(value: Any) -> None:
    """Refuse a value too deep to send back later: orjson reads deeper values than it writes."""
    for _ in range(_HEADROOM):
        value = [value]
    try:
        orjson.dumps(value)
    except TypeError:
        raise UsageError("A value is nested more than 200 levels deep.") from None


def _json(text: http.Body | str, what: str) -> Any:
    try:
        return orjson.loads(text)
    except ValueError as error:
        raise UsageError(f"{what} is not JSON: {error}.") from None
