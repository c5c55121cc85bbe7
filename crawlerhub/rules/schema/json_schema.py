"""The rule format as a JSON Schema, for completion and checking in editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from crawlerhub.rules.schema.models import RuleFile

_TEMPLATE = {"type": "string", "pattern": r"\$\{.+\}"}
_YES_OR_NO = {"type": "string", "pattern": "^([Yy]es|[Nn]o|[Oo]n|[Oo]ff)$"}


class _AsWritten(GenerateJsonSchema):
    """Describes what may be written in a file, which is more than a loaded rule holds."""

    def str_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": ["string", "number"]}

    def int_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [super().int_schema(schema), _TEMPLATE]}

    def bool_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [super().bool_schema(schema), _YES_OR_NO, _TEMPLATE]}

    def literal_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [super().literal_schema(schema), _TEMPLATE]}

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}

    # With `extends`, any key may be left to the base, and null removes one.

    def dict_schema(self, schema: Any) -> dict[str, Any]:
        described = super().dict_schema(schema)
        if isinstance(values := described.get("additionalProperties"), dict):
            described["additionalProperties"] = {"anyOf": [values, {"type": "null"}]}
        return described

    def model_field_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [super().model_field_schema(schema), {"type": "null"}]}

    def field_is_required(self, field: Any, total: bool) -> bool:
        return False

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    schema = RuleFile.model_json_schema(schema_generator=_AsWritten)
    schema["properties"]["$schema"] = {"type": "string"}
    return {"$schema": _AsWritten.schema_dialect, **schema}
