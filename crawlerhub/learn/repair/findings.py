"""What `repair` says about one part of a rule."""

from dataclasses import dataclass, field
from typing import Any

EXAMPLES = 3
# The keys of a value that say where it is, and so what a repair may replace.
FINDING_KEYS = frozenset({"css", "xpath", "jsonld", "label", "attr", "regex", "json", "remove"})


@dataclass
class Finding:
    name: str  # such as product.price
    path: tuple[str | int, ...]  # of its key in the rule
    old: Any
    new: Any  # None if there is no safe answer
    evidence: str
    examples: list[tuple[str, Any]] = field(
        default_factory=list
    )  # URLs, and what `new` gives there
