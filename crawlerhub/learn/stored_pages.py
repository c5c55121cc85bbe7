"""Lets an extractor read a page that the hub has stored, without fetching anything again."""

import json
import zlib

from crawlerhub.extract import Item, Page
from crawlerhub.extract.base.saved import with_context
from crawlerhub.protocol.messages import StoredPage
from crawlerhub.rules import is_empty


def page_of(stored: StoredPage) -> Page:
    shot = stored.snapshot
    body = zlib.decompress(shot.body)
    page = Page(stored.url, body, shot.content_type, stored.link, shot.encoding, stored.fetched)
    return with_context(page, json.loads(zlib.decompress(shot.context))) if shot.context else page


def keep_files(found: list[Item], stored: StoredPage, key: list[str]) -> bool:
    """Give `download` fields the paths that they have now. False if some have none."""
    if not any(item.downloads for item in found):
        return True
    if not key and len(found) != len(stored.items):
        return False
    by_key = {repr([old.get(name) for name in key]): old for old in stored.items}
    for number, item in enumerate(found):
        old = by_key.get(repr([item.data.get(n) for n in key]), {}) if key else stored.items[number]
        for name in {keys[0] for keys in item.downloads if not is_empty(item.data.get(keys[0]))}:
            if is_empty(old.get(name)):
                return False
            item.data[name] = old[name]
    return True
