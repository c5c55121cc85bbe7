"""Pages, rules and stored pages made from text."""

import json
import textwrap
import zlib

from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.protocol.messages import Snapshot, StoredPage
from crawlerhub.rules import Bundle, Link, load

SITE = "http://shop.test"


def page(body, number=0, type_="page"):
    link = Link(f"{SITE}/p/{number}", type_)
    return Page(link.url, (body if isinstance(body, str) else json.dumps(body)).encode(), "", link)


def rule_of(text):
    text = textwrap.dedent(text) if isinstance(text, str) else json.dumps(text)
    return load(Bundle("shop", "shop.yaml", {"shop.yaml": text}))


def items(rule, body, number=0):
    found = RuleExtractor(rule).extract(page(body, number)).items
    return [{name: value for name, value in item.data.items() if name[0] != "_"} for item in found]


def stored(rule, old_bodies, new_bodies):
    """The new pages as an alarm leaves them: with the items and links of the old."""
    extractor, pages = RuleExtractor(rule), []
    for number, (old, new) in enumerate(zip(old_bodies, new_bodies, strict=True)):
        good, now = extractor.extract(page(old, number)), page(new, number)
        shot, data = Snapshot(zlib.compress(now.body), ""), [item.data for item in good.items]
        pages.append(
            StoredPage(number, now.link, now.url, False, 1, shot, True, data, data, good.links)
        )
    return pages
