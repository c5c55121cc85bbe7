"""The text of PDFs."""

import pytest

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.files.reader import read_file
from tests.extract.documents.files.sample_files import pdf_of
from tests.extract.helpers import page_of

LOCKED = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<01><01>]"


def read(body):
    return read_file("pdf", page_of(body), None)


def test_each_page_keeps_its_place_and_its_lines():
    assert read(pdf_of("Notice 7\nCafé €5", "", "End")) == {
        "text": "Notice 7\nCafé €5\n\nEnd",
        "pages": ["Notice 7\nCafé €5", "", "End"],
    }


def test_a_word_split_over_two_lines_is_joined():
    assert read(pdf_of("a public hear-\ning today"))["text"] == "a public hearing today"


def test_stray_output_of_the_server_around_the_file_is_ignored():
    assert read(b"Warning: line 3\n" + pdf_of("Tea") + b"<!-- 0.2 s -->")["text"] == "Tea"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (pdf_of("", ""), "PDF without text: it may be a scan"),
        (pdf_of("Tea", trailer=LOCKED), "encrypted PDF"),
        (b"%PDF-1.4\nnothing\n%%EOF", "broken PDF"),
        (pdf_of("Tea") + b"9 0 obj\n<</Len", "cut short"),
        (pdf_of(*["Tea"] * (limits.PDF_PAGES + 1)), "too large: a PDF of over 2,000 pages"),
    ],
    ids=["scan", "encrypted", "broken", "cut in an update", "long"],
)
def test_a_pdf_that_cannot_be_read_says_why(body, reason):
    with pytest.raises(PageError, match=reason):
        read(body)
