"""The hub inside this process: the protocol's calls, as transactions."""

from crawlerhub.hub.local.managed_hub import LocalHub
from crawlerhub.hub.state.work import RunEnding

__all__ = ["LocalHub", "RunEnding"]
