"""How many broken fields `repair` mends after seeded redesigns of real pages.

A tenth of the values change with the layout. Each redesign is tried again with one field gone.
`repair` sees the stored pages, and its proposals are scored on others.

Usage: python benchmarks/repair.py [SEEDS]
"""

import json
import random
import sys
import time
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from lxml import html
from redesigns import Redesign, change_value, erase_value

from crawlerhub.demo.catalogue import PRODUCTS
from crawlerhub.demo.shop import Request, Shop
from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.learn.repair.apply import apply_findings
from crawlerhub.learn.repair.propose import repair
from crawlerhub.protocol.messages import Snapshot, StoredPage
from crawlerhub.rules import Bundle, Link, Rule, load

SEEDS = 20
STORED, HELD_OUT = 30, 18  # pages
RIGHT = 0.9  # of the held-out pages, for a field to count as mended
LARGEST = 60_000  # bytes of a page
DOCS = Path("/usr/share/doc")


class Site(NamedTuple):
    name: str
    pages: Callable[[], list[bytes]]
    fields: dict[str, dict[str, Any]]


def manual(folder: str, pattern: str, mark: bytes) -> Callable[[], list[bytes]]:
    def pages() -> list[bytes]:
        bodies = (path.read_bytes() for path in sorted((DOCS / folder).glob(pattern)))
        return [body for body in bodies if mark in body and len(body) < LARGEST]

    return pages


def shop() -> list[bytes]:
    site = Shop()
    return [site.get(Request("", f"/product/{p.slug}", {}, None)).text.encode() for p in PRODUCTS]


SITES = [
    Site(
        "PostgreSQL commands",
        manual("postgresql-doc-15/html", "sql-*.html", b"refnamediv"),
        {
            "name": {"css": ".refnamediv .refentrytitle"},
            "purpose": {"css": ".refnamediv p", "regex": "— (.+)"},
            "synopsis": {"css": "pre.synopsis"},
            "description": {"css": ".refsect1 > p"},
            "sections": {"css": ".refsect1 > h2", "many": True},
            "previous": {"css": ".navheader a[accesskey=p]", "attr": "title"},
        },
    ),
    Site(
        "Python library",
        manual("python3.11/html/library", "*.html", b"Source code:"),
        {
            "module": {"css": "h1 code .pre"},
            "title": {"css": ".body h1", "regex": "— (.+)¶"},
            "source": {"css": "section > p > a.external"},
            "previous": {"css": ".sphinxsidebar .topless a"},
            "chapter": {"css": ".related .nav-item-2 a"},
        },
    ),
    Site(
        "practice shop",
        shop,
        {
            "name": {"css": "h1.name"},
            "price": {"css": "p.price", "as": "number"},
            "stock": {"css": ".stock", "regex": r"(\d+) in stock", "as": "int", "default": 0},
            "description": {"css": ".detail .description"},
            "sku": {"css": "td.sku"},
            "weight": {"css": ".detail tr:nth-child(3) td", "as": "int"},
            "image": {"css": "img.photo", "attr": "src", "as": "url"},
        },
    ),
]


def values(rule: Rule, bodies: list[bytes]) -> list[dict[str, Any]]:
    extractor = RuleExtractor(rule)
    pages = (Page(link.url, body, "text/html", link, "utf-8") for link, body in linked(bodies))
    return [extractor.extract(page).items[0].data for page in pages]


def linked(bodies: list[bytes]) -> list[tuple[Link, bytes]]:
    return [(Link(f"http://site.test/{n}", "page"), body) for n, body in enumerate(bodies)]


def parse(body: bytes) -> Any:
    return html.document_fromstring(body, parser=html.HTMLParser(encoding="utf-8"))


def serialise(root: Any) -> bytes:
    return bytes(html.tostring(root, encoding="utf-8", doctype="<!DOCTYPE html>"))


def matches(root: Any, spec: dict[str, Any]) -> list[Any]:
    return list(root.cssselect(spec["css"]))


def redesigned(
    site: Site, rule: Rule, bodies: list[bytes], seed: int, gone: str
) -> tuple[list[bytes], list[dict[str, Any]]]:
    """The new pages, and the values that a right rule gives on them."""
    chance, roots = random.Random(seed), [parse(body) for body in bodies]
    for root in roots:
        for spec in site.fields.values():
            if chance.random() < 0.1 and (found := matches(root, spec)):
                element = chance.choice(found) if spec.get("many") else found[0]
                change_value(root, element, spec.get("attr"), chance)
    truths = values(rule, [serialise(root) for root in roots])
    for root, truth in zip(roots, truths, strict=True) if gone else ():
        erase_value(root, matches(root, site.fields[gone]), truth[gone])
    for root in roots:
        fields = {one for spec in site.fields.values() for one in matches(root, spec)}
        Redesign(seed).apply(root, fields)
    return [serialise(root) for root in roots], truths


def share_right(name: str, got: list[dict[str, Any]], truths: list[dict[str, Any]]) -> float:
    pairs = list(zip(got, truths, strict=True))[STORED:]
    return sum(one[name] == truth[name] for one, truth in pairs) / len(pairs)


def trial(site: Site, bodies: list[bytes], seed: int, gone: str) -> Counter[str]:
    text = json.dumps({"pages": {"page": {"fields": site.fields}}})
    rule = load(Bundle("site", "site.json", {"site.json": text}))
    new, truths = redesigned(site, rule, bodies, seed, gone)
    stored = [
        StoredPage(n, link, link.url, False, 1, shot, True, [good], [good], [])
        for n, ((link, body), good) in enumerate(
            zip(linked(new), values(rule, bodies), strict=True)
        )
        if n < STORED and (shot := Snapshot(zlib.compress(body, 1), "text/html", "utf-8"))
    ]
    findings = [one for one in repair(rule, stored) if one.new is not None]
    proposed = {finding.path[-1]: finding.new for finding in findings}
    if gone:
        if gone in proposed:
            print(f"  {site.name}, seed {seed}: {gone} has gone, but got {proposed[gone]}")
        return Counter({"gone": 1, "proposed for gone": int(gone in proposed)})
    before, after = values(rule, new), values(load(apply_findings(rule.bundle, findings)), new)
    counts = Counter[str]()
    for name in site.fields:
        is_broken = share_right(name, before, truths) < RIGHT
        is_right = share_right(name, after, truths) >= RIGHT
        counts.update(broken=is_broken, mended=is_broken and is_right)
        counts.update(wrong=name in proposed and not is_right)
        if not is_right:
            print(f"  {site.name}, seed {seed}: {name} got {proposed.get(name, 'no proposal')}")
    return counts


def main(seeds: int) -> None:
    total = Counter[str]()
    for site in SITES:
        pool, counts, began = site.pages(), Counter[str](), time.process_time()
        if len(pool) < STORED + HELD_OUT:
            print(f"{site.name}: left out, since its pages are not installed")
            continue
        for seed in range(seeds):
            bodies = random.Random(seed).sample(pool, STORED + HELD_OUT)
            for gone in ("", list(site.fields)[seed % len(site.fields)]):
                counts.update(trial(site, bodies, seed, gone))
        print(f"{site.name}: {report(counts)} ({time.process_time() - began:.0f} s)")
        total.update(counts)
    print(f"all: {report(total)}")


def report(counts: Counter[str]) -> str:
    broken = counts["broken"] or 1
    return (
        f"{counts['broken']} fields broken, {counts['mended']} mended "
        f"({counts['mended'] / broken:.1%}), {counts['wrong']} wrong proposals "
        f"({counts['wrong'] / broken:.1%}); {counts['gone']} fields gone, "
        f"{counts['proposed for gone']} of them with a proposal"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else SEEDS)
