"""A stored page as an extractor takes it."""

import zlib

from crawlerhub.extract import Page
from crawlerhub.protocol.messages import StoredPage


def page_of(stored: StoredPage) -> Page:
    shot = stored.snapshot
    body = zlib.decompress(shot.body)
    return Page(stored.url, body, shot.content_type, stored.link, shot.encoding, stored.fetched)
