"""The demo command: the practice shop, crawled or left up."""

import os
import tempfile
import threading
from contextlib import chdir, suppress
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

import typer

from crawlerhub.cli.commands.run import run_task
from crawlerhub.cli.connect import existing_hub

SERVE_PORT = 8765  # This is the port of the default `base` in rules/shop*.yaml.
SHOWN_ITEMS = 10


def demo(
    serve: Annotated[
        bool, typer.Option("--serve", help="Keep the shop up, and do not crawl it.")
    ] = False,
    port: Annotated[
        int | None,
        typer.Option(
            metavar="P", min=0, max=65535, help=f"Default: {SERVE_PORT} with --serve, else any."
        ),
    ] = None,
    redesign: Annotated[
        bool, typer.Option("--redesign", help="Serve the same products in other markup.")
    ] = False,
) -> None:
    """Crawl a practice shop on this machine, and show the items."""
    from crawlerhub.demo import serving

    if port is None:
        port = SERVE_PORT if serve else 0
    with serving(port, redesign) as base:
        if not serve:
            raise typer.Exit(_crawl(base))
        with suppress(KeyboardInterrupt):
            print(f"The practice shop is at {base}/ (Ctrl-C stops it).", flush=True)
            threading.Event().wait()


def _crawl(base: str) -> int:
    from crawlerhub.protocol.calls import all_items

    rule = files("crawlerhub.packaged_rules").joinpath("shop.yaml").read_text(encoding="utf-8")
    print(f"Crawling a practice shop at {base}/ with this rule file:\n")
    print(rule, flush=True)
    _forget_settings()
    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        # The rule is copied, because in a checkout the user's `.env` lies beside its folder.
        Path("rules").mkdir()
        Path("rules/shop.yaml").write_text(rule, encoding="utf-8")
        status = run_task("shop", {"base": base}, None, 1, {})
        with existing_hub() as hub:
            _show(list(all_items(hub, "shop")))
    return status


def _forget_settings() -> None:
    """The user's own hub, Redis and pipelines must never see the demo's items."""
    for name in list(os.environ):
        if name.startswith(("CRAWLERHUB_", "SCRAPY_")) or name == "REDIS_URL":
            del os.environ[name]


def _show(items: list[dict[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    if not items:
        return
    columns = [name for name in items[0] if not name.startswith("_")]
    shown = sorted(items, key=lambda item: str(item.get("name")))[:SHOWN_ITEMS]
    table = Table(*columns, box=box.SIMPLE_HEAD, caption=f"{len(shown)} of {len(items)} items")
    for item in shown:
        table.add_row(*(str(item[name]) for name in columns))
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(table)
    console.print("\nTo write a rule of your own: crawlerhub new TASK URL")
    console.print("To practise on this shop:    crawlerhub demo --serve")
