"""Checks who may call the hub, and how much they may send."""

from crawlerhub.web.access.callers import AccessMiddleware, authorise, check_tokens, is_loopback

__all__ = ["AccessMiddleware", "authorise", "check_tokens", "is_loopback"]
