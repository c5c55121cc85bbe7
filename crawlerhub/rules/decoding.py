"""Finding the encoding of a text file that a person saved."""

import codecs

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def unicode_encoding(head: bytes) -> str:
    """The Unicode encoding that the file's first bytes point to."""
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    even, odd = head[0:400:2].count(0), head[1:400:2].count(0)
    if max(even, odd) > len(head[:400]) // 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8-sig"


def legacy_encoding(sample: bytes) -> str:
    """The likeliest code page of text that is not UTF-8."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(None, sample)[0]
