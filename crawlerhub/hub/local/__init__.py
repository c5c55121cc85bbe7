"""The hub inside this process: the protocol's calls, as transactions."""

from crawlerhub.hub.local.managed_hub import LocalHub

__all__ = ["LocalHub"]
