"""Tells which kind of file a body is, and reads it as data."""

import re
from collections.abc import Collection
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from crawlerhub.extract.base.result import Page, PageError
from crawlerhub.extract.documents.decoding import decode, unpack
from crawlerhub.extract.documents.files.ical import read_calendar
from crawlerhub.extract.documents.files.pdf import read_pdf
from crawlerhub.extract.documents.files.workbook import OLE, ZIP, read_workbook

FILE_TYPES = ("pdf", "xlsx", "ical")

_LIBRARIES = {"pdf": "pypdfium2", "xlsx": "python_calamine", "ical": "icalendar"}
_NOUNS = {"pdf": "a PDF", "xlsx": "a workbook", "ical": "a calendar"}
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:(?P<pdf>%PDF-)|(?P<ical>(?i:BEGIN:VCALENDAR)))")
# Other office documents have the same containers, so a workbook is told by the names of its parts.
_ZIP_PARTS = (b"xl/workbook.", b"opendocument.spreadsheet")
_OLE_PARTS = ("Workbook".encode("utf-16-le"), "Book\0".encode("utf-16-le"))


def check_extra(kind: str) -> None:
    """Raise ValueError if the library that reads this kind of file is not installed."""
    if find_spec(_LIBRARIES[kind]) is None:
        raise ValueError(f"Reading {_NOUNS[kind]} needs an extra: pip install 'crawlerhub[{kind}]'")


def file_type(page: Page) -> str | None:
    """The one of FILE_TYPES that the body is, if any, whatever the server says."""
    return _type_of(unpack(page.body))


def read_file(kind: str, page: Page, timezone: str | None, columns: Collection[str] = ()) -> Any:
    """The file as JSON data. A calendar's times that name no zone get `timezone`.

    `columns` are the names that a rule expects in a workbook's header.
    """
    try:
        check_extra(kind)
    except ValueError as error:
        raise PageError(str(error)) from None
    body = unpack(page.body)
    if not body.strip():
        raise PageError(f"not {_NOUNS[kind]}: the file is empty", retry=True)
    # These let through a PDF with stray text before it, and a workbook that is cut or encrypted.
    if kind == "pdf" and b"%PDF-" in body[:1024]:
        return read_pdf(body)
    if kind == "xlsx" and body.startswith((ZIP, OLE)):
        return read_workbook(body, columns)
    if kind == "ical" and (text := _calendar_text(page, body)) is not None:
        return read_calendar(text, timezone)
    raise PageError(f"not {_NOUNS[kind]}: the answer is {_describe(page, body)}")


def _type_of(body: bytes) -> str | None:
    if start := _START.match(body):
        return start.lastgroup
    parts = _ZIP_PARTS if body.startswith(ZIP) else _OLE_PARTS if body.startswith(OLE) else ()
    return "xlsx" if any(part in body for part in parts) else None


def _calendar_text(page: Page, body: bytes) -> str | None:
    # Lines are folded by bytes, even within a character, so they are joined before decoding.
    joined = re.sub(rb"(?:\r\n?|\n)[ \t]", b"", body.lstrip())
    try:
        text = joined.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = decode(replace(page, body=joined), None)[1]
    return text if text.lstrip()[:15].upper() == "BEGIN:VCALENDAR" else None


def _describe(page: Page, body: bytes) -> str:
    if other := _type_of(body):
        return _NOUNS[other]
    if body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return "HTML or XML, perhaps an error or login page"
    return f"something else, served as {page.content_type.partition(';')[0] or 'no type'}"
