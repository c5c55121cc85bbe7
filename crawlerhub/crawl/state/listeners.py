"""Tells whether a signal has a listener, far more quickly than sending it does."""

from pydispatch import dispatcher

_ANY = dispatcher.Any


def is_heard(sender: object, signal: object) -> bool:
    """A listener may have asked for any sender, or for any signal."""
    own = dispatcher.connections.get(id(sender), ())
    shared = dispatcher.connections.get(id(_ANY), ())
    return signal in own or signal in shared or _ANY in own or _ANY in shared
