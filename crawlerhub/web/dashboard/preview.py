"""What a rule makes of one page, laid out for the editor and the picker."""

from dataclasses import dataclass
from typing import Any

from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.extract.explain import Explainer, noted
from crawlerhub.rules import Link, scope_host

SHOWN = 20


@dataclass
class Preview:
    page: Page
    items: list[dict[str, Any]]
    links: list[Link]
    failure: str | None
    remarks: list[str]  # These say why a value is empty, and what was counted.

    @classmethod
    def of(cls, extractor: RuleExtractor, page: Page) -> "Preview":
        extraction = extractor.extract(page)
        remarks = noted(extraction)
        if explainer := Explainer.of(extractor, page, extraction):
            for row in explainer.items(extraction, SHOWN):
                remarks += [f"{name}: {cause}" for name, cause in row.causes.items() if cause]
            remarks += filter(None, [*explainer.no_links(), explainer.no_rows()])
        items = [item.data for item in extraction.items]
        links = [*extraction.links, *filter(None, [extraction.more])]
        rule = extractor.rule
        for link in links[:SHOWN]:
            if refusal := rule.refusal(link.url, lambda host: host == scope_host(page.url)):
                remarks.append(f"{link.url} is not followed: {refusal}")
        return cls(page, items, links, extraction.failure, list(dict.fromkeys(remarks)))
