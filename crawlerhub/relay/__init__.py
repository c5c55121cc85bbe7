"""Passes work between the hub and its workers through scrapy-redis. Redis may be lost any time."""


def follow_task(url: str | None, task: str, name: str | None) -> None:
    """Give a renamed task its keys in Redis, or with no `name` drop those of a deleted one.

    Redis's libraries are slow to import, so that is done only if it is in use.
    """
    if url:
        from crawlerhub.relay.start_urls import hand_over

        hand_over(url, task, name)
