"""Writes items as JSON Lines, JSON, CSV, XML, Excel or Parquet, in bounded memory."""

from crawlerhub.export.columns import columns_of
from crawlerhub.export.files import replacing
from crawlerhub.export.formats import (
    FORMATS,
    export,
    format_of,
    path_and_format,
    write,
)
from crawlerhub.export.shapes import Shape
from crawlerhub.export.table import Item, to_json

__all__ = [
    "FORMATS",
    "Item",
    "Shape",
    "columns_of",
    "export",
    "format_of",
    "path_and_format",
    "replacing",
    "to_json",
    "write",
]
