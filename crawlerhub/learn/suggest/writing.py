"""Writes proposed page types as a rule file, and tries that rule on a page."""

import textwrap
from dataclasses import replace
from typing import Any

from crawlerhub.extract import Extraction, Page, RuleExtractor
from crawlerhub.rules import Bundle, Link, Rule, load, scope_host
from crawlerhub.rules.urls.link import Extra
from crawlerhub.rules.yaml.writer import block, flow
from crawlerhub.text import printable

# The page types by name, as they stand in a rule file.
Types = dict[str, dict[str, Any]]

_ORDER = ("each", "where", "key", "fields", "follow", "next")


def rule_text(start: Link | None, types: Types, doubts: list[str], **more: Any) -> str:
    """The doubts stand at the top, as comments. `more` holds further top-level keys."""
    notes = (
        textwrap.fill(printable(doubt), 100, initial_indent="# Unsure: ", subsequent_indent="#   ")
        for doubt in doubts
    )
    head = "".join(f"{note}\n" for note in notes)
    head += f"start: {flow(_entry(start))}\n" if start else ""
    head += block({key: value for key, value in more.items() if value}, 2)
    ordered = {
        name: {key: page[key] for key in _ORDER if key in page} for name, page in types.items()
    }
    return f"{head}pages:\n" + "".join(_page_type(name, page) for name, page in ordered.items())


def literal_url(url: str) -> str:
    """The URL for a rule's `start`, where braces would be a range of numbers or a template."""
    return url.replace("{", "%7B").replace("}", "%7D")


def start_for(start: Link, page: Page) -> Link:
    """A crawl would not follow a redirect to another host, so a rule starts where one has led."""
    return start if scope_host(start.url) == scope_host(page.url) else Link(page.url, "")


def _entry(start: Link) -> Any:
    url = literal_url(start.url)
    sent: dict[str, Any] = dict(start.extra or {})
    if "body" in sent:
        sent["body"] = sent["body"].replace("${", "$${")
    return {"url": url} | sent if sent else url


def _page_type(name: str, page: dict[str, Any]) -> str:
    levels = {"fields": 2, "follow": 3}
    lines = (block({key: value}, levels.get(key, 1), " " * 4) for key, value in page.items())
    return f"  {flow(name)}:\n{''.join(lines)}"


def loaded(text: str) -> Rule:
    return load(Bundle("suggested", "suggested.yaml", {"suggested.yaml": text}))


def tried(text: str, page: Page) -> Extraction:
    """What the rule's first page type makes of the page alone."""
    rule = loaded(text)
    # A page that repeats an earlier one would give no items, if its link remembered that one.
    extra = (page.link.extra or Extra()).copy()
    extra.pop("paging", None)
    typed = replace(page, link=page.link._replace(page=next(iter(rule.pages)), extra=extra or None))
    return RuleExtractor(rule, ordered=True).extract_one(typed)


def next_of(extraction: Extraction) -> Link | None:
    return extraction.more or next((link for link in extraction.links if not link.deeper), None)
