"""Makes the protocol's calls over HTTP, on one hub or on the first of several that works."""

from crawlerhub.protocol.client.hub import HttpHub

__all__ = ["HttpHub"]
