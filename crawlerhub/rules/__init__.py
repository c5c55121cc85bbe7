"""Rule files: their format, loading, templates, and the scope and identity of URLs."""

from crawlerhub.rules.bundle import Bundle
from crawlerhub.rules.link import Link

__all__ = ["Bundle", "Link"]
