"""The `clean` step of a value, and making data fit for JSON."""

import inspect
import math
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from crawlerhub import plugins
from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.edges import EdgedText

Finish = Callable[[Any, Document], Any]

# A union that is written inside a function is built anew at every call.
_FRACTIONS, _MAPPINGS = float | Decimal, dict | Mapping


def cleaning(entry: str | dict[str, Any]) -> tuple[str, Finish]:
    """Compile one entry of `clean` into its name and its step. ValueError if it is not valid."""
    name, argument = (entry, None) if isinstance(entry, str) else next(iter(entry.items()))
    arguments = argument if isinstance(argument, list) else [] if argument is None else [argument]
    plugin = plugins.find("cleaner", name)
    _check_call(name, plugin.function, arguments)

    def clean(value: Any, document: Document) -> Any:
        if isinstance(value, list) and not plugin.lists:
            return [clean(one, document) for one in value]
        try:
            cleaned = None if value is None else plugin.function(value, *arguments)
        except PageError:
            raise
        except Exception as error:
            raise PageError(f"cleaner {name} failed: {plugins.describe(error)}") from error
        return value.pass_on(cleaned) if isinstance(value, EdgedText) else cleaned

    return name, clean


def _check_call(name: str, function: Callable[..., Any], arguments: list[Any]) -> None:
    signature = inspect.signature(function)
    try:
        signature.bind("", *arguments)
        # Built-in cleaners have no side effects and take any text, so a trial call is safe.
        if plugins.is_built_in(function):
            function("", *arguments)
    except Exception:
        wanted = ", ".join(list(signature.parameters)[1:])
        example = f"{{{name}: [{wanted}]}}" if wanted else name
        raise ValueError(f"The cleaner {name} has the wrong arguments. Write {example}.") from None


def json_ready(value: Any, document: Document, depth: int = 0) -> Any:
    """The value as every JSON library and database takes it."""
    if isinstance(value, str):
        return _text(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else str(value)
    if isinstance(value, _FRACTIONS):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    if depth > limits.DATA_DEPTH:
        raise PageError(f"nested too deep: more than {limits.DATA_DEPTH} levels in an item")
    document.check_time()
    if isinstance(value, _MAPPINGS):
        return {_text(str(k)): json_ready(v, document, depth + 1) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(one, document, depth + 1) for one in value]
    raise PageError(f"not JSON data: a value of type {type(value).__name__}")


def _text(text: str) -> str:
    """The text without lone surrogates, which UTF-8 lacks, and NUL, which PostgreSQL refuses."""
    if type(text) is str and text.isascii() and "\0" not in text:
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return str.__str__(text).replace("\0", "\ufffd")
