"""The sites and the webhook that the released data knows, as they change from week to week.

Stored URLs cannot name a free port. So they name hosts under `.test`, and one loopback server
answers for all of them as the HTTP proxy.
"""

import json
from typing import Any

from tests.sites import Hit, Reply, Site, page

UNLISTED = (98, 99)  # products that no list links to, which are added by hand
_ON_A_LIST = 10


def product_url(number: int, branch: str = "main") -> str:
    return f"http://shop.test/{branch}/product/{number}"


class World:
    def __init__(self, proxy: Site, week: int) -> None:
        self.week, self.proxy = week, proxy
        self.env = {"http_proxy": proxy.url, "no_proxy": "127.0.0.1"}
        self.hook_is_up = True
        self.delivered: list[dict[str, Any]] = []  # the changes that the webhook has taken
        for branch in ("main", "outlet"):
            proxy[f"http://shop.test/{branch}/list"] = self._list
            proxy[f"http://shop.test/{branch}/product/*"] = self._product
        proxy["http://news.test/"] = page("News", *(f"/story/{number}" for number in range(4)))
        proxy["http://news.test/story/*"] = self._story
        proxy["http://hook.test/changes"] = self._hook

    def shop_hits(self) -> list[Hit]:
        return [hit for hit in self.proxy.log if hit.path.startswith("http://shop.test/main/")]

    def shop_items(self) -> list[dict[str, Any]]:
        """What a whole crawl of the main branch gives this week, in the order of `sku`."""
        return [
            ({} if number in UNLISTED else {"shelf": _shelf(number)})
            | {"sku": f"P{number:02}", "name": _name(number), "price": self._price(number)}
            | {"_url": product_url(number), "_page": "product"}
            for number in [*self._listed("main"), *UNLISTED]
        ]

    def _listed(self, branch: str) -> range:
        """Each week one product leaves the main branch and one arrives."""
        return range(self.week, self.week + 12) if branch == "main" else range(2)

    def _price(self, number: int) -> float:
        return number + 0.5 + (self.week if number % 2 else 0)

    def _list(self, hit: Hit) -> str:
        branch, place = hit.path.split("/")[3], int(hit.query["page"])
        listed = self._listed(branch)
        rows = "".join(
            f'<li><a href="product/{number}">More</a><i class="shelf">{_shelf(number)}</i></li>'
            for number in listed[(place - 1) * _ON_A_LIST : place * _ON_A_LIST]
        )
        more = place * _ON_A_LIST < len(listed)
        return f"<ul>{rows}</ul>" + more * f'<a class="next" href="list?page={place + 1}">Next</a>'

    def _product(self, hit: Hit) -> Reply:
        number = int(hit.path.rpartition("/")[2])
        price, first = self._price(number), self._listed(hit.path.split("/")[3])[0]
        etag = {"ETag": f'"{price}-{first}"'}
        if hit.headers["If-None-Match"] == etag["ETag"]:
            return Reply("", 304, etag)
        # The links lead to a known page under another spelling, out of the scope, and nowhere.
        links = [f"{first}?utm_source=related", "/basket", f"../gone/{first}"]
        nav = "".join(f'<a href="{link}">See</a>' for link in links)
        facts = f'<p class="sku">P{number:02}</p><p class="price">{price}</p>'
        return Reply(f"<h1>{_name(number)}</h1>{facts}<nav>{nav}</nav>", headers=etag)

    def _story(self, hit: Hit) -> str:
        """The redesign of week 2 renames the author's class."""
        number, byline = hit.path.rpartition("/")[2], "author" if self.week == 1 else "byline"
        return f'<h1>Story {number}</h1><p class="{byline}">Writer {number}</p>'

    def _hook(self, hit: Hit) -> Reply:
        if not self.hook_is_up:
            return Reply("", 503)
        self.delivered += json.loads(hit.body)["changes"]
        return Reply("")


def _name(number: int) -> str:
    return f"Baker's 绿茶 {number}"


def _shelf(number: int) -> str:
    return "AB"[number % 2]
