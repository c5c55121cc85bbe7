"""Sends only the signals that somebody hears. Most of those that a page makes have no listener."""

from typing import Any

from scrapy.signalmanager import SignalManager

from crawlerhub.crawl.state.listeners import is_heard


def send(manager: SignalManager, /, signal: Any, **arguments: Any) -> list[tuple[Any, Any]]:
    if not is_heard(arguments.get("sender", manager.sender), signal):
        return []
    return type(manager).send_catch_log(manager, signal, **arguments)


async def send_async(
    manager: SignalManager, /, signal: Any, **arguments: Any
) -> list[tuple[Any, Any]]:
    if not is_heard(arguments.get("sender", manager.sender), signal):
        return []
    return await type(manager).send_catch_log_async(manager, signal, **arguments)
