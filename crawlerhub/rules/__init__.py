"""Rule files: their format, loading, templates, and the scope and identity of URLs."""

from crawlerhub.rules.base.bundle import Bundle
from crawlerhub.rules.base.templates import is_empty
from crawlerhub.rules.expressions.clock import Clock
from crawlerhub.rules.files.folder import RuleFolder
from crawlerhub.rules.files.loader import load
from crawlerhub.rules.rule import Rule
from crawlerhub.rules.urls.link import Link
from crawlerhub.rules.urls.parsing import (
    absolute,
    host_of,
    is_private,
    origin_of,
    same_site,
    scope_host,
)

__all__ = [
    "Bundle",
    "Clock",
    "Link",
    "Rule",
    "RuleFolder",
    "absolute",
    "host_of",
    "is_empty",
    "is_private",
    "load",
    "origin_of",
    "same_site",
    "scope_host",
]
