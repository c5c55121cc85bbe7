"""Gets a draft's sample pages, by the crawl's own fetching and with the rule's own settings."""

import json
from contextlib import suppress
from itertools import islice
from typing import Any

from crawlerhub import probe
from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.extract.links.resources import assets_of
from crawlerhub.learn.draft import edits
from crawlerhub.learn.draft.model import MOST_SAMPLES, Draft
from crawlerhub.learn.draft.sample import Sample, keys_of
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.columns import spread
from crawlerhub.learn.suggest.scripts import needs_rendering
from crawlerhub.learn.suggest.writing import literal_url
from crawlerhub.rules import Bundle, Link, Rule, load
from crawlerhub.rules.schema.types import as_list
from crawlerhub.rules.scope import OTHER_HOST

SAMPLES = 3  # So many pages of a type are fetched unasked.
_STARTS = 50
_MOST_HOPS = 5
_GAIN = 1.2


def find_samples(draft: Draft, first: str | None = None) -> None:
    """Give the shown type pages, by walking to it as a crawl would. `first` is a URL to prefer."""
    wanted, rule = draft.showing, _rule(draft)
    extractor, links = RuleExtractor(rule), list(islice(rule.start_links(), _STARTS))
    pages = [page for page_type in rule.pages for page in draft.pages_of(page_type)]
    fetched: list[Link] = []
    for _ in range(_MOST_HOPS):
        links += [link for page in pages for link in extractor.extract(page).links]
        own = [link for link in links if link.page == wanted and not _is_sitemap(link)]
        if own:
            own.sort(key=lambda link: link.url != first if first else bool(rule.refusal(link.url)))
            _check_scope(rule, own[0].url)
            allowed = {link.url: link for link in own if not rule.refusal(link.url)}
            chosen = spread(list(allowed.values()), SAMPLES)
            draft.set_pages(wanted, _pages(probe.fetch_pages(rule, chosen)))
            return
        ways = {
            (link.page, _is_sitemap(link)): link
            for link in reversed(links)
            if link not in fetched and (_is_sitemap(link) or not draft.page_names(link.page))
        }
        fetched += ways.values()
        pages = _pages(probe.fetch_pages(rule, list(ways.values())))
        for page in pages:
            if not _is_sitemap(page.link):
                draft.set_pages(page.link.page, [page])
    raise UsageError(f"No link was found to a page of the type {wanted}. Add one by its URL.")


def _is_sitemap(link: Link) -> bool:
    return bool((link.extra or {}).get("sitemap"))


def _check_scope(rule: Rule, url: str) -> None:
    if (reason := rule.refusal(url)) == OTHER_HOST:
        advice = "Take the link as a field, or save the task and add the host to scope.hosts"
        raise UsageError(f"{url} is on another host, where a crawl would not go. {advice}.")
    if reason:
        raise UsageError(f"A crawl would not go to {url}: {reason}.")


def _pages(answers: list[Page | CrawlerhubError]) -> list[Page]:
    """The pages that came. If none did, the first failure is raised."""
    pages = [answer for answer in answers if isinstance(answer, Page)]
    if answers and isinstance(answers[0], CrawlerhubError) and not pages:
        raise answers[0]
    return pages


def lacks_browser(draft: Draft, sample: Sample) -> bool:
    is_rendered = draft.rule.fetch_for(draft.showing).render
    return not (is_rendered or sample.obstacle) and needs_rendering(sample.document)


def render_if_better(draft: Draft) -> None:
    """Render the shown type if it seems to need that, and then has more text."""
    before, plain = draft.state, draft.shown
    if plain and lacks_browser(draft, plain):
        with suppress(CrawlerhubError):  # The panel offers rendering, and then says why it fails.
            render(draft)
            if _length(draft.samples[:1]) > _GAIN * _length([plain]):
                return
        draft.state = before


def _length(samples: list[Sample]) -> int:
    return sum(len(dom.text_of(sample.root)) for sample in samples)


def render(draft: Draft) -> None:
    data = draft.data()
    edits.set_rendering(data, draft.showing)
    draft.edit(data)
    fetch_again(draft)


def fetch_again(draft: Draft) -> None:
    if not (links := [page.link for page in draft.pages_of(draft.showing)]):
        find_samples(draft)
        return
    draft.set_pages(draft.showing, _pages(probe.fetch_pages(_rule(draft), links)))
    draft.show(draft.showing, draft.state.number)


def add_sample(draft: Draft, url: str) -> None:
    """The URL was typed, and so counts as a start URL."""
    name, rule = draft.showing, _rule(draft)
    page = probe.fetch_page(rule, probe.link_for(rule, url, name))
    draft.set_pages(name, [page], draft.page_names(name))
    draft.show(name, len(draft.page_names(name)) - 1)


def add_next_page(draft: Draft, url: str) -> None:
    """A selector for the next page must hold on that page too."""
    name, known = draft.showing, draft.pages_of(draft.showing)
    if len(known) < MOST_SAMPLES and all(url not in (one.url, one.link.url) for one in known):
        with suppress(CrawlerhubError):
            pages = _pages(probe.fetch_pages(_rule(draft), [Link(url, name)]))
            draft.set_pages(name, pages, draft.page_names(name))


def assets(draft: Draft, page: Page) -> dict[str, Page]:
    """They may lie on any host, so they are fetched without the rule's headers and login."""
    fetch = draft.rule.fetch_for(page.link.page)
    ways = fetch.model_dump(include={"proxies", "verify", "robots"}) | {"delay": 0}
    data = {"start": literal_url(page.url), "scope": {"hosts": "*"}, "pages": {page.link.page: {}}}
    rule = _loaded(Bundle("draft", "", {}), data | {"fetch": ways}, {})
    with suppress(CrawlerhubError):  # The page can be picked from without its styles.
        return probe.fetch_assets(rule, page) if assets_of(page) else {}
    return {}


def _rule(draft: Draft) -> Rule:
    """The draft's rule, but that it clicks through no views, which may take minutes.

    The hosts of a task's samples are in its scope, as those of added URLs are.
    """
    data = draft.data()
    data.pop("extends", None)
    for page in filter(None, data["pages"].values()):
        if any("click" in keys_of(way) for way in as_list(page.get("next") or [])):
            del page["next"]
    if not data.get("start"):
        links = [one.link for name in data["pages"] for one in draft.pages_of(name)]
        data["start"] = [{"url": literal_url(link.url), "to": link.page} for link in links]
    return _loaded(draft.rule.bundle, data, draft.rule.overridden)


def _loaded(bundle: Bundle, data: dict[str, Any], params: dict[str, str]) -> Rule:
    main = f"{bundle.task}.json"
    return load(Bundle(bundle.task, main, bundle.files | {main: json.dumps(data)}), params)
