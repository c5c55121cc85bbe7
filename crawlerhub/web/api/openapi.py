"""Describes the API in OpenAPI, from the same types that check its requests."""

import inspect
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from crawlerhub.export import FORMATS
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import PART, ROUTES, ManagedHub, Route
from crawlerhub.protocol.messages import Report
from crawlerhub.web.api.arguments import adapter, argument_types
from crawlerhub.web.api.exports import EXPORT, export_arguments
from crawlerhub.web.api.lists import STREAM
from crawlerhub.web.api.parts import DIGEST, MOST_PARTS

Schema = dict[str, Any]

_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
_ABOUT = (
    "`params` name a dataset of a task; without them, the one used last is meant. "
    "To page through a list, pass the `id` or `seq` of its last entry as `after`."
)


@cache
def document() -> Schema:
    adapters: list[tuple[str, Any, TypeAdapter[Any]]] = []
    for name in ROUTES:
        types = dict(argument_types(name))
        if name == "report":
            types["reports"] = list[Report]
        adapters.append((name, "validation", adapter(f"{name}_arguments", types)))
    # A message that goes both ways is described by its first use. The arguments come first, because
    # only their adapters know that bytes are base64 and that unknown keys are refused.
    for name in ROUTES:
        result = get_type_hints(getattr(ManagedHub, name))["return"]
        adapters.append((f"{name}_answer", "validation", TypeAdapter(result)))
    found, shared = TypeAdapter.json_schemas(adapters, ref_template="#/components/schemas/{model}")
    schemas, paths = shared["$defs"], dict[str, Schema]()
    for name, route in ROUTES.items():
        arguments = schemas.pop(f"{name}_arguments")
        operation = _operation(name, route, arguments, _json(found[f"{name}_answer", "validation"]))
        operation["description"] = inspect.getdoc(getattr(ManagedHub, name)) or route.summary
        paths.setdefault(http.PREFIX + route.path, {})[route.method.lower()] = operation
        if name == "items":
            stream = _operation("stream_items", STREAM, arguments, {"application/jsonl": {}})
            paths[http.PREFIX + STREAM.path] = {"get": stream}
    files: Schema = {format.media_type: {} for format in FORMATS.values()}
    export = _operation("export", EXPORT, export_arguments().json_schema(), files)
    paths[http.PREFIX + EXPORT.path] = {"get": export}
    paths[http.PREFIX + PART.path] = {"post": _part()}
    return {
        "openapi": "3.1.0",
        "info": {"title": "crawlerhub", "version": "1", "description": _ABOUT},
        "paths": dict(sorted(paths.items())),
        "security": [{"token": []}, {}],
        "components": {
            "schemas": {**schemas, "Error": _ERROR},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _part() -> Schema:
    named = {
        "digest": {"type": "string", "pattern": f"^{DIGEST}$"},
        "number": {"type": "integer", "minimum": 0, "maximum": MOST_PARTS - 1},
    }
    arguments = {"properties": named, "required": [*named]}
    body = {"required": True, "content": {"application/octet-stream": {}}}
    return _operation("part", PART, arguments, _json({"type": "null"})) | {"requestBody": body}


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}


def _operation(name: str, route: Route, arguments: Schema, result: Schema) -> Schema:
    error = _json({"$ref": "#/components/schemas/Error"})
    required, parameters, body = arguments.get("required", []), [], {}
    for key, schema in arguments["properties"].items():
        place = "path" if f"{{{key}}}" in route.path else "query"
        if place == "query" and route.method != "GET":
            body[key] = schema
            continue
        # The null alternative is dropped, because a query says null by leaving the argument out.
        schema = schema.get("anyOf", [schema])[0]
        value = {"content": _json(schema)} if schema["type"] == "object" else {"schema": schema}
        parameters.append({"name": key, "in": place, "required": key in required, **value})
    operation = {
        "operationId": name,
        "summary": route.summary,
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done.", "content": result},
            "4XX": {"description": "Refused. `error` names the cause.", "content": error},
            "503": {"description": "The database cannot be used now.", "content": error},
        },
    }
    if body:
        needed = [key for key in required if key in body]
        schema = {"type": "object", "properties": body, "required": needed}
        content = _json(schema | {"additionalProperties": False})
        operation["requestBody"] = {"required": bool(needed), "content": content}
    return operation
