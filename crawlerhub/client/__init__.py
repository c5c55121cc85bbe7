"""crawlerhub for Python programs and notebooks."""

from crawlerhub.client.client import Client

__all__ = ["Client"]
