"""Telling PDFs, workbooks and calendars from each other and from pages."""

import gzip
import zipfile
from io import BytesIO

import pytest

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.files import reader
from crawlerhub.extract.documents.files.reader import FILE_TYPES, check_extra, file_type, read_file
from tests.extract.documents.files.sample_files import calendar_of, pdf_of, workbook_of
from tests.extract.helpers import items_of, page_of, run

SAMPLES = {
    "pdf": pdf_of("Tea"),
    "xlsx": workbook_of(Teas=[["name"], ["Tea"]]),
    "ical": calendar_of("SUMMARY:Tea"),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", FILE_TYPES)
def test_a_file_is_told_and_read_whatever_the_server_says(kind, pack):
    page = page_of(pack(SAMPLES[kind]), "text/html")
    assert file_type(page) == kind
    assert "Tea" in str(read_file(kind, page, None))


def test_a_page_or_another_office_document_is_no_such_file():
    letter = BytesIO()
    with zipfile.ZipFile(letter, "w") as archive:
        archive.writestr("word/document.xml", "<w/>")
    for body in (b"", b"<p>%PDF-1.4 BEGIN:VCALENDAR", letter.getvalue()):
        assert file_type(page_of(body, "application/pdf")) is None
    with pytest.raises(PageError, match="broken workbook"):
        read_file("xlsx", page_of(letter.getvalue()), None)


@pytest.mark.parametrize("kind", FILE_TYPES)
def test_what_is_served_in_place_of_a_file_is_named(kind):
    other = SAMPLES["ical" if kind == "pdf" else "pdf"]
    causes = {b"\n<!doctype html><h1>Log in": "is HTML", b"": "is empty", other: "answer is a "}
    for body, cause in causes.items():
        with pytest.raises(PageError, match=f"^not a .*{cause}"):
            read_file(kind, page_of(body), None)


@pytest.mark.parametrize("kind", FILE_TYPES)
def test_a_cut_file_fails_and_is_tried_again(kind):
    with pytest.raises(PageError, match="cut short") as failure:
        read_file(kind, page_of(SAMPLES[kind][:-30]), None)
    assert failure.value.retry


@pytest.mark.parametrize("kind", FILE_TYPES)
def test_a_missing_library_names_its_extra(kind, monkeypatch):
    check_extra(kind)
    monkeypatch.setattr(reader, "find_spec", lambda _: None)
    with pytest.raises(ValueError, match=rf"crawlerhub\[{kind}\]"):
        check_extra(kind)
    with pytest.raises(PageError, match=rf"crawlerhub\[{kind}\]"):
        read_file(kind, page_of(SAMPLES[kind]), None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "page"),
    [
        ("pdf", {"fields": {"x": "pages.0"}}),
        ("pdf", {"fields": {"x": {"regex": "^T.*"}}}),
        ("xlsx", {"fields": {"x": "name"}}),
        ("ical", {"each": "@", "fields": {"x": "summary"}}),
    ],
)
def test_a_rule_reads_a_file_by_its_type(kind, page):
    page = page | {"fetch": {"type": kind}}
    assert items_of(run(page, SAMPLES[kind])) == [{"x": "Tea"}]
    assert "is HTML" in run(page, "<h1>Log in</h1>").failure
