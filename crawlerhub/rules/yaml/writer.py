"""Writes values and rules as YAML, the way a person would."""

import json
import re
from typing import Any

_PLAIN = re.compile(r"[^\W\d][\w ./>+=()-]*|[./][\w ./>+=()-]+|https?://[\w.:/=&%+~-]+")
_OTHER_TYPE = re.compile(r"(?i)true|false|null|yes|no|on|off|y|n|\.inf|\.nan|\.\d.*")


def short(spec: Any) -> Any:
    """The value in its shortest form: one that only selects becomes a bare string."""
    if isinstance(spec, list):
        return [short(one) for one in spec]
    if isinstance(spec, dict) and len(spec) == 1:
        [(key, text)] = spec.items()
        if key in ("css", "xpath") or (key == "json" and text != "@"):
            return text
    return spec


def flow(data: Any) -> str:
    """The data as YAML on one line, quoted so that it may stand inside braces."""
    if isinstance(data, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(part)}" for key, part in data.items()) + "}"
    if isinstance(data, list):
        return f"[{', '.join(map(flow, data))}]"
    if not isinstance(data, str) or not data.isprintable():
        return json.dumps(data)
    if _PLAIN.fullmatch(data) and not _OTHER_TYPE.fullmatch(data) and data == data.strip():
        return data
    if "'" in data and not {'"', "\\"} & set(data):
        return f'"{data}"'
    return "'" + data.replace("'", "''") + "'"


def block(data: dict[str, Any], levels: int, indent: str = "") -> str:
    """The data as YAML with a line for each key, down to `levels`. Deeper parts use `flow`."""
    lines = []
    for key, part in data.items():
        if isinstance(part, dict) and part and levels > 1:
            lines.append(f"{indent}{flow(key)}:\n{block(part, levels - 1, indent + '  ')}")
        elif isinstance(part, list) and not indent:
            lines.append(f"{flow(key)}:\n" + "".join(f"  - {flow(one)}\n" for one in part))
        else:
            lines.append(f"{indent}{flow(key)}: {flow(part)}\n")
    return "".join(lines)
