"""What `suggest` makes of a page."""

from dataclasses import dataclass, field
from typing import Any

from crawlerhub.extract import Page


@dataclass
class Suggestion:
    """A proposed page type."""

    kind: str  # list, table, product, article, page, feed or api
    page: dict[str, Any]  # These are its keys, as they would stand in a rule file.
    doubts: list[str] = field(default_factory=list)  # Each is a plain sentence.


@dataclass
class Proposal:
    """A proposed rule file, and the pages that it was judged on."""

    kind: str | None  # This is the kind of the first page, or None if nothing was found on it.
    rule: str | None
    doubts: list[str]
    samples: dict[str, list[Page]]  # They are listed by page type, the first page first.
    render: bool = False  # The pages were rendered.
    api_rule: str | None = None  # This rule reads the JSON request behind a rendered page.
