"""The sites that the speed benchmarks crawl, and nginx to serve them on loopback."""

import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

MANUALS = {
    "PostgreSQL": Path("/usr/share/doc/postgresql-doc-15/html"),
    "Python": Path("/usr/share/doc/python3.11/html"),
}
PER_LIST = 50
WORDS = "oak steel linen copper folding glazed woven round kettle shelf lamp basket stool".split()  # noqa: SIM905
NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {{}}
http {{
    access_log off; keepalive_requests 1000000; sendfile on;
    types {{ text/html html; }} charset utf-8;
    {temporary} {directives}
    server {{ listen 127.0.0.1:{port} backlog=1024; root "{root}"; }}
}}"""


class PageHandler(BaseHTTPRequestHandler):
    """For sites that must count or change, and so cannot be files."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def answer(self, html: str) -> None:
        body = html.encode()
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
        self.wfile.write(head.encode() + body)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name: str) -> str:
    return (
        shutil.which(name) or shutil.which(name, path="/usr/sbin") or sys.exit(f"Install {name}.")
    )


@contextmanager
def server(command: list[str], port: int, **options: object) -> Iterator[subprocess.Popen[bytes]]:
    """A process, from the moment that it listens."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                if process.poll() is not None:
                    sys.exit(f"{command[0]} did not start.")
                time.sleep(0.05)
            yield process
        finally:
            process.terminate()


@contextmanager
def nginx(root: Path, directives: str = "") -> Iterator[str]:
    if not root.is_dir():
        sys.exit(f"{root} is missing: install postgresql-doc-15 and python3.11-doc.")
    port = free_port()
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path tmp;" for kind in kinds)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(
            NGINX.format(port=port, root=root, temporary=temporary, directives=directives)
        )
        with server([program("nginx"), "-e", "stderr", "-p", folder, "-c", "nginx.conf"], port):
            yield f"http://127.0.0.1:{port}"


def write_shop(root: Path, products: int) -> Path:
    """Lists of 50 that each lead to the next, and product pages of about 15 KB."""
    (root / "product").mkdir(parents=True)
    for number in range(products):
        (root / "product" / f"{number}.html").write_text(product_page(number))
    for first in range(0, products, PER_LIST):
        name = f"list-{first}.html" if first else "index.html"
        (root / name).write_text(list_page(first, products))
    return root


def list_page(first: int, products: int) -> str:
    tiles = "".join(_tile(number) for number in range(first, min(first + PER_LIST, products)))
    more = first + PER_LIST < products
    following = f'<a class="next" href="/list-{first + PER_LIST}.html">Next</a>' * more
    return _frame("Products", following + tiles)


def product_page(number: int) -> str:
    dice = random.Random(number)

    def words(count: int) -> str:
        return " ".join(dice.choices(WORDS, k=count))

    reviews = "".join(
        f'<article class="review"><h4>{words(3)}</h4><span class="stars">{dice.randint(1, 5)}'
        f"</span><p>{words(70)}</p></article>"
        for _ in range(16)
    )
    return _frame(
        words(3),
        f'<h1>{words(3)} {number}</h1><span class="brand">{words(1)}</span>'
        f'<div id="gallery"><img src="/images/{number}.jpg" alt=""></div>'
        f'<div id="buy"><p class="price">${dice.randint(100, 99_999) / 100:.2f}</p>'
        f'<p class="stock">Only {dice.randint(1, 99)} left</p></div>'
        f'<table><tr><th>SKU</th><td class="sku">S-{number}</td></tr></table>'
        f'<ul class="tags">{"".join(f"<li>{words(1)}</li>" for _ in range(4))}</ul>'
        f'<div id="description"><p>{words(60)}</p> <p>{words(60)}</p></div>{reviews}',
    )


def _tile(number: int) -> str:
    return f'<div class="tile"><h3><a href="/product/{number}.html">No. {number}</a></h3></div>'


def _frame(title: str, content: str) -> str:
    menu = "".join(
        f'<li class="entry"><a class="link" href="/about/{word}/{n}">{word} {n}</a></li>'
        for word in WORDS
        for n in range(5)
    )
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body>'
        f"<nav><ul>{menu}</ul></nav><main>{content}</main><footer>A generated shop</footer>"
        "</body></html>"
    )
