"""The API's route that gives a task's items as a file, in any format of `export`."""

from functools import cache
from typing import Any, Literal, NotRequired

from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from crawlerhub.errors import UsageError
from crawlerhub.export import FORMATS
from crawlerhub.hub.local import LocalHub
from crawlerhub.protocol.calls import Route, all_items
from crawlerhub.rules import load
from crawlerhub.web.api.arguments import adapter, argument_types, first_problem, read_arguments
from crawlerhub.web.async_hub import AsyncHub
from crawlerhub.web.download import items_file

EXPORT = Route("GET", "/tasks/{task}/export", "Download its items as a file")

_SHARED = ("task", "params", "run")  # These mean what they do in a list of items.


@cache
def export_arguments() -> TypeAdapter[Any]:
    shared = {name: argument_types("items")[name] for name in _SHARED}
    own: dict[str, Any] = {
        "format": Literal[*FORMATS],
        "bom": NotRequired[bool],
        "raw": NotRequired[bool],
    }
    return adapter("export_arguments", shared | own)


async def export(async_hub: AsyncHub, request: Request) -> Response:
    query = dict(request.query_params)
    shared = {name: query.pop(name) for name in _SHARED if name in query}
    given = read_arguments("items", request.path_params, shared, b"")
    try:
        arguments = export_arguments().validate_python(query | given)
    except ValidationError as error:
        raise UsageError(first_problem(error)) from None
    # An export may take minutes, so it keeps off the few threads that serve the other calls.
    return await run_in_threadpool(_file, async_hub.hub, **arguments)


def _file(
    hub: LocalHub,
    task: str,
    format: str,
    params: dict[str, str] | None = None,
    run: int | None = None,
    **options: bool,
) -> Response:
    if run is None:  # The dataset that was used last may be another by the second batch.
        params = hub.status(task, params).params
    return items_file(all_items(hub, task, params, run), load(hub.bundle(task)), format, **options)
