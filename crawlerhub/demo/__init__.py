"""A practice shop to crawl on loopback."""

from crawlerhub.demo.server import serving

__all__ = ["serving"]
