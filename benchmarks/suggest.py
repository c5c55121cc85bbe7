"""Measures the CPU that `suggest` takes for real pages, and for the worst that it accepts.

    python benchmarks/suggest.py [FILE...]

Without files, it reads every fifth page of Debian's PostgreSQL and Python manuals.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil

from crawlerhub.errors import UsageError
from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.learn.suggest.site import from_page
from crawlerhub.learn.suggest.writing import loaded
from crawlerhub.rules import Link

MANUALS = ["/usr/share/doc/postgresql-doc-15/html", "/usr/share/doc/python3.11/html"]
URL = "http://bench.test/list"
MEDIAN, WORST = 2, 15  # The benchmark fails past these seconds.


def many(template: str, count: int) -> str:
    return "".join(template.replace("#", str(number)) for number in range(count))


def made_pages() -> Iterator[tuple[str, str]]:
    """Pages just within the limits, each hard for another part of the search."""
    header = f"<tr>{many('<th>Column #', 9)}"
    row = f"<tr>{'<td>1#.50' * 8}<td><a href=/p/#>Item #</a>"
    yield "a table of 9,000 rows", f"<table>{header}{many(row, 9000)}</table>"
    wide = f"<tr>{many('<th>Column #', 900)}" + many(f"<tr>{'<td>3/4/20#' * 900}", 100)
    yield "a table of 900 columns", f"<table>{wide}</table>"
    card = "<div><h2><a href=/p/#>Item #</a></h2><p><b>Price:</b> $#.50</p></div>"
    yield "19,000 cards", many(card, 19000)
    yield (
        "cards of 900 parts",
        many(f"<div>{many('<p class=c#>Part # of @</p>', 900)}</div>".replace("@", "#"), 100),
    )
    yield "95,000 numbered links", f"<div class=pager>{many('<a href=?page=#>#</a> ', 95000)}</div>"
    yield "30,000 links called next", many("<p><a class=next href=?p=#>Next <i></i></a>", 30000)
    yield (
        "lists 190 levels deep",
        many("<div>" + "<div><a href=/#>Item #</a> more #" * 190 + "</div>" * 191, 250),
    )
    yield (
        "classes that never repeat",
        many("<div class=a#x><span class=b#y>Text #</span></div>", 45000),
    )
    lines = many(f"<div>{many('<p><a href=/#>Item #</a>', 210)}</div>", 210)
    yield "210 lists of 210 links", lines
    prose = "<p>" + "Tea is picked by hand, and left to wither for night number #. " * 3
    yield "an article of 45,000 paragraphs", f"<article><h1>Tea</h1>{many(prose, 45000)}</article>"
    prices = many("<span class=price>$#.99</span> ", 90000)
    yield "a product with 90,000 prices", f"<h1>Tea</h1><button>Add to cart</button>{prices}"
    records = [{f"key{key}": f"{number}.5" for key in range(30)} for number in range(15000)]
    yield "JSON of 15,000 records", json.dumps({"rows": records})
    entries = many("<item><title>T#</title><link>/#</link></item>", 30000)
    yield "a feed of 30,000 items", f"<rss><channel>{entries}</channel></rss>"
    yield "a page past the limits", many(card, 30000)


def cpu() -> float:
    """The seconds that this process has used, with the child that extracts large pages."""
    own = psutil.Process()
    return sum(sum(one.cpu_times()[:4]) for one in [own, *own.children(recursive=True)])


def measure(body: bytes) -> tuple[float, str]:
    """The seconds of CPU, and what became of the page."""
    page = Page(URL, body, "", Link(URL, "page"))
    began = cpu()
    try:
        proposal = from_page(page, "it")
    except UsageError as error:
        return cpu() - began, str(error)
    seconds = cpu() - began
    if proposal.rule:
        RuleExtractor(loaded(proposal.rule))  # A rule that does not compile would be no result.
    return seconds, proposal.kind or "nothing"


def main() -> None:
    manuals = [path for folder in MANUALS for path in sorted(Path(folder).rglob("*.html"))]
    files = [Path(name) for name in sys.argv[1:]] or manuals[::5]
    real = sorted((measure(path.read_bytes())[0], path.name) for path in files)
    middle, (slowest, name) = median(seconds for seconds, _ in real), real[-1]
    print(f"{len(real)} real pages: {middle:.2f} s at the median, {slowest:.1f} s for {name}")
    for name, text in made_pages():
        seconds, outcome = measure(text.encode())
        slowest = max(slowest, seconds)
        print(f"{seconds:5.1f} s  {name}: {outcome}", flush=True)
    sys.exit(middle > MEDIAN or slowest > WORST)


if __name__ == "__main__":
    main()
