"""Proposes a rule for a saved page, or for a URL with the help of a few more pages of its site."""

from crawlerhub import probe
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Document, Page
from crawlerhub.learn.suggest.compose import composed
from crawlerhub.learn.suggest.limits import readable
from crawlerhub.learn.suggest.pages import suggest_type
from crawlerhub.learn.suggest.proposal import Proposal, Suggestion
from crawlerhub.learn.suggest.rendered import data_behind
from crawlerhub.learn.suggest.samples import Site, fetching_rule
from crawlerhub.learn.suggest.scripts import needs_rendering
from crawlerhub.learn.suggest.trials import alone, clicks, contents
from crawlerhub.rules import Link

_ANY_HOST = {"hosts": "*"}  # The URL that the user gives may redirect to where the site now is.
_DRAWN = "Scripts seem to draw this page"


def from_page(page: Page, name: str, has_url: bool = True, rows: bool | None = None) -> Proposal:
    """For a page alone, with nothing fetched. `name` is for errors."""
    document = readable(page, name)
    suggestion = suggest_type([document], rows)
    doubts = [] if has_url else ["The page's URL is unknown, so add `start`, or give --url."]
    if _is_weak(suggestion) and needs_rendering(document):
        doubts.append(f"{_DRAWN}. Give its URL, or a copy that a browser has saved.")
    start = Link(page.url, "") if has_url else None
    return composed(start, suggestion, [page], doubts)


def from_url(url: str, render: bool = False, rows: bool | None = None) -> Proposal:
    """For a page, its next page and some of the pages that its rows link to."""
    start = Link(probe.given_url(url), "")
    if render:
        drawn, answers = _render(start)
        return _rendered(start, drawn, suggest_type([drawn], rows), answers)
    rule = fetching_rule(start, False, _ANY_HOST)
    page = probe.fetch_page(rule, probe.link_for(rule, start.url, "page"))
    document = readable(page, page.url)
    suggestion = suggest_type([document], rows)
    doubts = []
    if clicks(suggestion) or (_is_weak(suggestion) and needs_rendering(document)):
        try:
            drawn, answers = _render(start)
        except CrawlerhubError as error:
            doubts.append(f"{_DRAWN}, but it could not be rendered: {error}")
        else:
            better = suggest_type([drawn], rows)
            if clicks(better) or _size(better, drawn) > 1.2 * _size(suggestion, document):
                return _rendered(start, drawn, better, answers)
    return Site(start, document, suggestion, False).proposal(doubts)


def from_api(url: str) -> Proposal:
    """For the JSON request from which the page at this URL draws its content."""
    found = data_behind(*_render(Link(probe.given_url(url), "")))
    if found is None:
        return Proposal(None, None, ["The page shows no JSON that it has asked for."], {})
    return _of_data(*found)


def _of_data(data: Document, suggestion: Suggestion) -> Proposal:
    return Site(data.page.link, data, suggestion, False).proposal([])


def _render(start: Link) -> tuple[Document, list[Page]]:
    rule = fetching_rule(start, True, _ANY_HOST)
    page, answers = probe.fetch_with_data(rule, probe.link_for(rule, start.url, "page"))
    return readable(page, page.url), answers


def _rendered(
    start: Link, document: Document, suggestion: Suggestion | None, answers: list[Page]
) -> Proposal:
    proposal = Site(start, document, suggestion, True).proposal([])
    if found := data_behind(document, answers):
        proposal.api_rule = _of_data(*found).rule
    return proposal


def _size(suggestion: Suggestion | None, document: Document) -> int:
    """How many values it gives."""
    rows = contents(alone(suggestion), document.page) if suggestion else []
    return sum(value is not None for row in rows for value in row.values())


def _is_weak(suggestion: Suggestion | None) -> bool:
    """Whether it may be of a page's frame, with the content yet to come."""
    if suggestion is None or suggestion.kind == "page":
        return True
    fields = suggestion.page["fields"]
    return "price" not in fields if suggestion.kind == "product" else len(fields) < 3
