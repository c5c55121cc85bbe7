import asyncio

import pytest
from pydispatch import dispatcher
from scrapy.signalmanager import SignalManager

from crawlerhub.crawl.shortcuts import signals


class Sender:
    pass


def send_async(*arguments, **named):
    return asyncio.run(signals.send_async(*arguments, **named))


@pytest.mark.parametrize("send", [signals.send, send_async])
@pytest.mark.parametrize("any_sender", [False, True])
@pytest.mark.parametrize("any_signal", [False, True])
def test_a_signal_reaches_a_listener_from_when_it_connects(send, any_sender, any_signal):
    def listener(manager):
        return manager

    manager, signal = SignalManager(Sender()), object()
    wanted = {
        "signal": dispatcher.Any if any_signal else signal,
        "sender": dispatcher.Any if any_sender else manager.sender,
    }
    assert send(manager, signal, manager=1) == []
    dispatcher.connect(listener, **wanted)
    try:
        assert send(manager, signal, manager=2) == [(listener, 2)]
    finally:
        dispatcher.disconnect(listener, **wanted)
