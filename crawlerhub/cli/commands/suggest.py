"""The `suggest` command."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawlerhub.cli.options import AsJson
from crawlerhub.cli.output import say_json, warn
from crawlerhub.errors import CrawlerhubError, UsageError

if TYPE_CHECKING:
    from crawlerhub.learn.suggest.proposal import Proposal

Render = Annotated[
    bool, typer.Option("--render", help="Read the page in a browser, even if it seems whole.")
]
Api = Annotated[
    bool, typer.Option("--api", help="Read the JSON request behind the page, and not the page.")
]
Rows = Annotated[
    bool | None,
    typer.Option(
        "--rows/--no-rows", help="Read the page as a list, or as one thing.", show_default=False
    ),
]


def suggest(
    sources: Annotated[
        list[str], typer.Argument(metavar="URL_OR_FILE...", help="Each gets a rule of its own.")
    ],
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Where a saved page came from.")
    ] = None,
    render: Render = False,
    api: Api = False,
    rows: Rows = None,
    as_json: AsJson = False,
) -> None:
    """Print a rule file for a list, a table, a product, an article, a feed or a JSON API."""
    status, separator = 0, b""
    for source in sources:
        proposal = None
        try:
            proposal = proposed(source, url, render, api, rows)
        except CrawlerhubError as error:
            warn(f"error: {error}")
            status = max(status, error.exit_status)
        if as_json:
            say_json(_result(proposal))
        elif proposal and proposal.rule:
            sys.stdout.buffer.write(separator + proposal.rule.encode())
            separator = b"---\n"
        sys.stdout.flush()
    raise typer.Exit(status)


def proposed(
    source: str, url: str | None, render: bool, api: bool, rows: bool | None
) -> "Proposal":
    """A proposal that has a rule. Its doubts go to standard error."""
    from crawlerhub.cli import saved_page
    from crawlerhub.learn.suggest import site

    if "://" in source and not source.startswith("file://"):
        proposal = site.from_api(source) if api else site.from_url(source, render, rows)
    elif render or api:
        raise UsageError(f"--render and --api need a URL, and {source} is a file.")
    else:
        page, has_url = saved_page.with_own_url(source.removeprefix("file://"), url)
        proposal = site.from_page(page, source, has_url, rows)
    if proposal.rule is None:
        advice = "Give a page with a list on it, or give examples to `crawlerhub learn`."
        raise CrawlerhubError(
            f"found nothing to extract in {source}. {' '.join(proposal.doubts) or advice}"
        )
    for doubt in proposal.doubts:
        warn(f"note: {source}: {doubt}")
    if proposal.api_rule:
        warn(f"note: {source}: The page draws on JSON. With --api, the rule needs no browser.")
    return proposal


def _result(proposal: "Proposal | None") -> dict[str, Any]:
    from crawlerhub.learn.suggest.writing import next_of, tried

    if proposal is None or proposal.rule is None:
        return {"rule": None, "items": [], "links": [], "next": None}
    extraction = tried(proposal.rule, next(iter(proposal.samples.values()))[0])
    following = next_of(extraction)
    return {
        "rule": proposal.rule,
        "items": [item.data for item in extraction.items],
        "links": [{"url": link.url, "to": link.page} for link in extraction.links if link.deeper],
        "next": following and following.url,
    }
