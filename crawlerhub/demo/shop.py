"""The practice shop's pages: a request in, a reply out."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import ceil
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from crawlerhub.demo.catalogue import OFFERS, ORDERS, PRODUCTS, RANGES, Product

USER, PASSWORD = "demo", "open-sesame"
FORM_TOKEN = "b7e1c40d"  # This is a hidden field of the form, which a login must send back.
PAGE_SIZE = 6
API_PAGE_SIZE = 10
OFFERS_PAGE_SIZE = 4

_BY_SLUG = {product.slug: product for product in PRODUCTS}
_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "svg": "image/svg+xml",
    "txt": "text/plain",
    "xml": "application/xml",
}


@dataclass
class Request:
    base: str
    path: str
    query: Mapping[str, str]
    session: str | None


@dataclass
class Reply:
    text: str = ""
    type: str = "text/html"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class Shop:
    def __init__(self, redesign: bool = False) -> None:
        self._redesign = redesign
        self._sessions: set[str] = set()
        self._templates = Environment(
            loader=PackageLoader("crawlerhub.demo"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters["money"] = "${:,.2f}".format
        self._templates.globals.update(categories=RANGES, redesign=redesign)

    def get(self, request: Request) -> Reply:
        match request.path.strip("/").split("/"):
            case [""]:
                return self._render("home.html", products=PRODUCTS)
            case ["category", name] if name.capitalize() in RANGES:
                return self._category(name.capitalize(), _number(request, "page", 1))
            case ["product", slug] if slug in _BY_SLUG:
                return self._render("product.html", product=_BY_SLUG[slug])
            case ["images", name] if product := _BY_SLUG.get(name.removesuffix(".svg")):
                return self._render("picture.svg", product=product)
            case ["api", "products"]:
                return _api(PRODUCTS, _number(request, "cursor", 0), API_PAGE_SIZE)
            case ["api", "offers"]:
                return _api(OFFERS, _number(request, "cursor", 0), OFFERS_PAGE_SIZE)
            case ["orders"]:
                return self._orders(request)
            case ["offers" | "login" as name]:
                return self._render(f"{name}.html", token=FORM_TOKEN, refused=False)
            case ["style.css" | "robots.txt" | "sitemap.xml" as name]:
                return self._render(name, base=request.base, products=PRODUCTS)
        return self._render("missing.html", 404)

    def post(self, request: Request, form: Mapping[str, str]) -> Reply:
        if request.path != "/login":
            return self._render("missing.html", 404)
        if [form.get(name) for name in ("user", "password", "token")] != [
            USER,
            PASSWORD,
            FORM_TOKEN,
        ]:
            return self._render("login.html", token=FORM_TOKEN, refused=True)
        session = secrets.token_hex(16)
        self._sessions.add(session)
        cookie = f"session={session}; Path=/; HttpOnly"
        return Reply(status=303, headers={"Location": "/orders", "Set-Cookie": cookie})

    def _category(self, category: str, page: int) -> Reply:
        products = [product for product in PRODUCTS if product.category == category]
        last = ceil(len(products) / PAGE_SIZE)
        if not 1 <= page <= last:
            return self._render("missing.html", 404)
        shown = products[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        return self._render("list.html", category=category, products=shown, page=page, last=last)

    def _orders(self, request: Request) -> Reply:
        if request.session not in self._sessions:
            return Reply(status=303, headers={"Location": "/login"})
        return self._render("orders.html", orders=ORDERS)

    def _render(self, name: str, status: int = 200, **values: Any) -> Reply:
        names = [f"redesign/{name}", name] if self._redesign else [name]
        text = self._templates.select_template(names).render(values)
        return Reply(text, _TYPES[name.rpartition(".")[2]], status)


def _number(request: Request, name: str, default: int) -> int:
    """A whole number from the query, or -1 if it is something else."""
    try:
        return int(request.query.get(name, default))
    except ValueError:
        return -1


def _api(products: list[Product], cursor: int, size: int) -> Reply:
    if cursor < 0:
        return Reply(json.dumps({"error": "unknown cursor"}), "application/json", 400)
    end = cursor + size
    body = {
        "products": [
            {
                "sku": product.sku,
                "name": product.name,
                "price": {"amount": product.price, "currency": "USD"},
                "stock": product.stock,
                "url": f"/product/{product.slug}",
                "image": f"/images/{product.slug}.svg",
            }
            for product in products[cursor:end]
        ],
        "next_cursor": str(end) if end < len(products) else None,
    }
    return Reply(json.dumps(body, indent=2), "application/json")
