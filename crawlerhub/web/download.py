"""Sends items as a file, for the API and the dashboard."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import BinaryIO
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from crawlerhub import export
from crawlerhub.rules import Rule


def items_file(
    items: Iterable[export.Item], rule: Rule, format: str, *, bom: bool = False, raw: bool = False
) -> Response:
    """The file is whole before it is sent, so an error is an answer and never half a download."""
    format = export.format_of("", format)
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile())
        export.write(items, file, export.columns_of(rule), format, bom=bom, raw=raw)
        stack.pop_all()
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(rule.task)}.{format}",
        "Content-Length": str(file.tell()),
    }
    media_type = export.FORMATS[format].media_type
    return StreamingResponse(_blocks(file), headers=headers, media_type=media_type)


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(2**20):
            yield block
