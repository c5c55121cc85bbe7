"""Rule files: their format, loading, templates, and the scope and identity of URLs."""

from crawlerhub.rules.bundle import Bundle
from crawlerhub.rules.folder import RuleFolder
from crawlerhub.rules.link import Link
from crawlerhub.rules.loader import load
from crawlerhub.rules.rule import Rule
from crawlerhub.rules.templates import is_empty
from crawlerhub.rules.urls import absolute, host_of, is_private, scope_host

__all__ = [
    "Bundle",
    "Link",
    "Rule",
    "RuleFolder",
    "absolute",
    "host_of",
    "is_empty",
    "is_private",
    "load",
    "scope_host",
]
