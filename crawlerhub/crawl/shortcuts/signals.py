"""Sends only the signals that somebody hears. Most of those that a page makes have no listener."""

from typing import Any

from pydispatch import dispatcher
from scrapy.signalmanager import SignalManager

_ANY = dispatcher.Any


def send(manager: SignalManager, /, signal: Any, **arguments: Any) -> list[tuple[Any, Any]]:
    if not _is_heard(arguments.get("sender", manager.sender), signal):
        return []
    return type(manager).send_catch_log(manager, signal, **arguments)


async def send_async(
    manager: SignalManager, /, signal: Any, **arguments: Any
) -> list[tuple[Any, Any]]:
    if not _is_heard(arguments.get("sender", manager.sender), signal):
        return []
    return await type(manager).send_catch_log_async(manager, signal, **arguments)


def _is_heard(sender: object, signal: object) -> bool:
    """A listener may have asked for any sender, or for any signal."""
    own = dispatcher.connections.get(id(sender), ())
    shared = dispatcher.connections.get(id(_ANY), ())
    return signal in own or signal in shared or _ANY in own or _ANY in shared
