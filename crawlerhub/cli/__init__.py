"""The `crawlerhub` command."""

from crawlerhub.cli.app import main

__all__ = ["main"]
