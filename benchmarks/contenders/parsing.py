"""The extraction that every hand-written contender shares, on a selector like parsel's."""

import os
import re
from urllib.parse import urljoin

BASE = os.environ["BENCH_BASE"]
SHOP = os.environ["BENCH_RULE"] == "shop"
OUTPUT = "items.jsonl"
START = f"{BASE}/index.html"


def text(selector):
    return " ".join("".join(selector.css("::text").getall()).split())


def manual_item(page):
    headings = [text(heading) for heading in page.css("h1, h2, h3")]
    return {"title": page.css("title::text").get(), "headings": headings}


def product_item(page, url):
    return {
        "title": page.css("h1::text").get(),
        "brand": page.css(".brand::text").get(),
        "price": float(page.css("#buy .price::text").get().lstrip("$")),
        "stock": int(re.search(r"(\d+) left", page.css("#buy .stock::text").get())[1]),
        "sku": page.css("td.sku::text").get(),
        "image": urljoin(url, page.css("#gallery img::attr(src)").get()),
        "tags": list(page.css(".tags li::text").getall()),
        "description": text(page.css("#description")[0]),
    }


def on_site(url, hrefs):
    """The URLs to follow: once each, and only on this site."""
    paths = dict.fromkeys(href.partition("#")[0] for href in hrefs)
    urls = (urljoin(url, path) for path in paths if path.endswith(".html"))
    return [u for u in urls if u.startswith(BASE + "/")]


def parse(page, url):
    """A page's item, if it has one, and the URLs to follow."""
    if SHOP and "/product/" in url:
        return product_item(page, url), []
    query = ".tile h3 a::attr(href), a.next::attr(href)" if SHOP else "a::attr(href)"
    return None if SHOP else manual_item(page), on_site(url, page.css(query).getall())
