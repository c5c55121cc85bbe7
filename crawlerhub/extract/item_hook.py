"""Passes finished items through the function that a rule's `hooks.item` names."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from typing import Any

from crawlerhub import plugins
from crawlerhub.extract.base.result import Item, PageError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.items import key_of
from crawlerhub.extract.values.convert import json_ready


def hooked(
    items: list[Item], function: Callable[..., Any], key: list[str], document: Document
) -> Iterator[Item]:
    """An item is keyed by its own `key` fields, or else by its place among the hook's results."""
    for item in items:
        own = {name: item.data[name] for name in ("_url", "_page")}
        for number, given in enumerate(_results(function, item), 1):
            data = json_ready({**given, **own}, document)
            by_place = item.key if number == 1 else f"{item.key}-{number}"
            by_fields = key_of(data, key) if data.keys() >= set(key) else None
            yield Item(by_fields or by_place, data, item.downloads)


def _results(function: Callable[..., Any], item: Item) -> list[Mapping[str, Any]]:
    try:
        given = function(deepcopy(item.data))  # Items share their carried values.
        results = [given] if isinstance(given, Mapping) else list(given or ())
        for result in results:
            if not isinstance(result, Mapping):
                raise TypeError(f"an item must be a mapping, not {type(result).__name__}")
    except PageError:
        raise
    except (Exception, SystemExit) as error:
        raise PageError(f"the item hook failed: {plugins.describe(error)}") from error
    return results
