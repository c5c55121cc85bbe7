"""Turns a page that the hub has stored into one that an extractor can read."""

import zlib

from crawlerhub.extract import Page
from crawlerhub.protocol.messages import StoredPage


def page_of(stored: StoredPage) -> Page:
    shot = stored.snapshot
    body = zlib.decompress(shot.body)
    return Page(stored.url, body, shot.content_type, stored.link, shot.encoding, stored.fetched)
