"""The limit for Python: the same crawl with asyncio and lexbor alone, for a server like nginx.

It has no redirects, retries, timeouts, compression, robots.txt or store.
"""

import asyncio
import json
import re
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from parsing import BASE, OUTPUT, SHOP, START, on_site
from selectolax.lexbor import LexborHTMLParser

CONCURRENCY = 32
LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


def text(node):
    return " ".join(node.text().split())


def product_item(page, url):
    first = page.css_first
    return {
        "title": first("h1").text(),
        "brand": first(".brand").text(),
        "price": float(first("#buy .price").text().lstrip("$")),
        "stock": int(re.search(r"(\d+) left", first("#buy .stock").text())[1]),
        "sku": first("td.sku").text(),
        "image": urljoin(url, first("#gallery img").attrs["src"]),
        "tags": [tag.text() for tag in page.css(".tags li")],
        "description": text(first("#description")),
    }


def manual_item(page):
    headings = [text(heading) for heading in page.css("h1, h2, h3")]
    return {"title": page.css_first("title").text(), "headings": headings}


def parse(page, url):
    if SHOP and "/product/" in url:
        return product_item(page, url), []
    links = page.css(".tile h3 a, a.next" if SHOP else "a[href]")
    urls = on_site(url, (link.attrs["href"] or "" for link in links))
    return None if SHOP else manual_item(page), urls


async def work(queue, seen, output):
    site = urlsplit(BASE)
    reader, writer = await asyncio.open_connection(site.hostname, site.port)
    while True:
        url = await queue.get()
        path = url.removeprefix(BASE)
        writer.write(f"GET {path} HTTP/1.1\r\nHost: {site.netloc}\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(LENGTH.search(head)[1]))
        if head.startswith(b"HTTP/1.1 200"):
            item, urls = parse(LexborHTMLParser(body), url)
            if item:
                output.write(json.dumps(item) + "\n")
            for link in urls:
                if link not in seen:
                    seen.add(link)
                    queue.put_nowait(link)
        queue.task_done()


async def crawl(output):
    queue, seen = asyncio.Queue(), {START}
    queue.put_nowait(START)
    async with asyncio.TaskGroup() as group:
        workers = [group.create_task(work(queue, seen, output)) for _ in range(CONCURRENCY)]
        await queue.join()
        for worker in workers:
            worker.cancel()


with Path(OUTPUT).open("w") as items:
    asyncio.run(crawl(items))
