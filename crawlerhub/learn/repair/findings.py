"""What `repair` reports about one broken part of a rule."""

from dataclasses import dataclass, field
from typing import Any

EXAMPLES = 3
# The keys of a value that say where it is, and so what a repair may replace.
FINDING_KEYS = frozenset({"css", "xpath", "jsonld", "label", "attr", "regex", "json", "remove"})


@dataclass
class Finding:
    name: str  # This is a name such as product.price.
    path: tuple[str | int, ...]  # These keys lead to the part in the rule.
    old: Any
    new: Any  # It is None if no replacement is safe to propose.
    evidence: str
    # Each example is a URL, and what `new` gives there.
    examples: list[tuple[str, Any]] = field(default_factory=list)
