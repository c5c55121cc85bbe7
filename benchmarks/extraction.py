"""What extraction costs in CPU: for a typical page, and as a page grows tenfold.

Usage: python benchmarks/extraction.py
"""

import json
import time
from pathlib import Path
from typing import Any

from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.extract.child_process import child
from crawlerhub.rules import Bundle, Link, load

MANUAL = Path("/usr/share/doc/python3.11/html")  # from Debian's python3.11-doc
SIZES = (5_000, 50_000)
ROW = '<tr class="r"><td><a href="/p/{0}">Item {0}</a></td><td class="n">${0}.50</td></tr>'
PRICE = {"as": "number"}
GROWING: dict[str, dict[str, Any]] = {
    "CSS": {"each": "tr.r", "fields": {"name": "a", "price": {"css": ".n", **PRICE}}},
    "XPath": {"each": "//tr", "fields": {"name": ".//a", "price": {"xpath": "./td[2]", **PRICE}}},
    "CSS by position": {"each": "tr", "fields": {"price": "td:nth-child(2)"}},
    "regex": {"each": {"regex": r'">(?P<name>[^<]+)</a>.*?\$(?P<price>[\d.]+)'}},
    "table": {"each": {"css": "table", "table": True}},
    "links": {"follow": {"each": "tr", "css": "a", "carry": {"price": ".n"}}},
    "JSON": {"each": "rows", "fields": {"name": "name", "price": {"json": "price", **PRICE}}},
}


def compiled(page_type: dict[str, Any]) -> RuleExtractor:
    text = json.dumps({"pages": {"page": page_type}})
    return RuleExtractor(load(Bundle("bench", "bench.json", {"bench.json": text})), seconds=60)


def page(body: str | bytes, path: str = "list") -> Page:
    url = f"http://127.0.0.1/{path}"
    return Page(
        url, body.encode() if isinstance(body, str) else body, "text/html", Link(url, "page")
    )


def cpu() -> float:
    """The CPU time of this process and of the child that reads large pages."""
    return time.process_time() + float(child.call(60, 60, time.process_time))


def seconds(extractor: RuleExtractor, pages: list[Page], results: int | None = None) -> float:
    """The mean CPU time for a page."""
    start = cpu()
    for one in pages:
        extraction = extractor.extract(one)
        assert extraction.failure is None, extraction.failure
        assert results in (None, len(extraction.items) + len(extraction.links))
    return (cpu() - start) / len(pages)


def rows(name: str, count: int) -> Page:
    if name == "JSON":
        data = [{"name": f"Item {n}", "price": f"${n}.50"} for n in range(count)]
        return page(json.dumps({"rows": data}))
    header = "<tr><th>Name</th><th>Price</th></tr>" if name == "table" else ""
    return page(f"<table>{header}{''.join(map(ROW.format, range(count)))}</table>")


def growth() -> None:
    print(f"{'rows by':16}{SIZES[0]:>10,}{SIZES[1]:>10,}   ratio")
    for name, page_type in GROWING.items():
        small, large = (
            min(seconds(compiled(page_type), [rows(name, size)], size) for _ in range(3))
            for size in SIZES
        )
        print(f"{name:16}{small:9.3f}s{large:9.3f}s{large / small:8.1f}")


def typical() -> None:
    filler = '<li class="nav"><a href="/c/1">Some category</a> <span>and a few words</span></li>'
    cells = "".join(f'<tr><th>F{n}</th><td class="f{n}">value {n}</td></tr>' for n in range(8))
    product = page(f"<!doctype html><ul>{filler * 90}</ul><table>{cells}</table><ul>{filler * 90}")
    languages = {
        "CSS": [f".f{n}" for n in range(8)],
        "label": [{"label": f"F{n}"} for n in range(8)],
        "XPath": [f"//th[.='F{n}']/../td" for n in range(8)],
    }
    for name, values in languages.items():
        extractor = compiled({"fields": {f"f{n}": value for n, value in enumerate(values)}})
        best = min(seconds(extractor, [product] * 100, 1) for _ in range(10))
        print(f"{len(product.body) // 1000} KB page, 8 fields by {name}: {best * 1e3:.2f} ms")
    if files := sorted(MANUAL.rglob("*.html")):
        manual = [page(file.read_bytes(), str(file.relative_to(MANUAL))) for file in files]
        page_type = {"fields": {"title": "h1"}, "follow": "a"}
        best = min(seconds(compiled(page_type), manual) for _ in range(3))
        print(
            f"Python manual, {len(files)} pages, title and every link: {best * 1e3:.2f} ms a page"
        )


if __name__ == "__main__":
    typical()
    growth()
