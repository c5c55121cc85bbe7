"""Writes items as JSON Lines, JSON, CSV, XML, Excel or Parquet, in bounded memory."""

from crawlerhub.export.columns import columns_of
from crawlerhub.export.files import replacing
from crawlerhub.export.formats import (
    FORMATS,
    Columns,
    export,
    format_of,
    path_and_format,
    write,
)
from crawlerhub.export.table import Item, to_json

__all__ = [
    "FORMATS",
    "Columns",
    "Item",
    "columns_of",
    "export",
    "format_of",
    "path_and_format",
    "replacing",
    "to_json",
    "write",
]
