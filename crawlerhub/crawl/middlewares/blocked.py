"""Rests a host that refuses us for now."""


class BlockedMiddleware:
    pass
