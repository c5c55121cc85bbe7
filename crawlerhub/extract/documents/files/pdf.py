"""Reads the text of a PDF."""

import re
import threading
from contextlib import closing
from typing import Any

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError

# PDFium gives control characters for unknown glyphs, and U+FFFE where it has joined a split word.
_NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe]")
_LOCK = threading.Lock()  # PDFium crashes if two threads use it, even for different files.


def read_pdf(body: bytes) -> dict[str, Any]:
    """The whole text, and that of each page."""
    import pypdfium2

    # PDFium would mend a cut file, and give some of its pages as if they were all.
    end = body.rfind(b"%%EOF")
    if end < 0 or b" obj" in body[end:]:
        raise PageError("broken PDF: it is cut short", retry=True)
    try:
        with _LOCK, closing(pypdfium2.PdfDocument(body)) as pdf:
            if len(pdf) > limits.PDF_PAGES:
                raise PageError(f"too large: a PDF of over {limits.PDF_PAGES:,} pages")
            pages = [_text(page) for page in pdf]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise PageError("encrypted PDF: it needs a password") from None
        raise PageError(f"broken PDF: {error}") from None
    if not any(pages):
        raise PageError("PDF without text: it may be a scan, whose pages are only pictures")
    return {"text": "\n\n".join(filter(None, pages)), "pages": pages}


def _text(page: Any) -> str:
    with closing(page):
        text: str = page.get_textpage().get_text_range()
    return "\n".join(line.rstrip() for line in _NOT_TEXT.sub("", text).splitlines()).strip()
