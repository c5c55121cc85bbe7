"""Adds the URLs that others push to `crawlerhub:TASK:start_urls`.

A message moves to a second list, and leaves that only once the hub has stored it or it has been
set aside. So a hub that is killed loses none.
"""

import logging
import re
import time
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlencode

import orjson
from redis import ResponseError

from crawlerhub.errors import UsageError
from crawlerhub.hub.local import LocalHub
from crawlerhub.protocol.messages import Params
from crawlerhub.relay.connection import Health, Redis, connect, key
from crawlerhub.rules import Link, absolute
from crawlerhub.rules.urls.link import Extra

logger = logging.getLogger(__name__)

_BATCH = 1000
_LONGEST = 2**20  # A message may have this many bytes.
_MOST_REJECTED = 10_000
_DEEPEST = 32


class StartUrlReader:
    """Moves start URLs from Redis into the hub.

    Given a task, it reads only that task's, for the run that this process works on. Otherwise it
    reads those of every task, and starts runs for them.
    """

    def __init__(self, hub: LocalHub, task: str | None = None, params: Params | None = None):
        self._hub, self._task, self._params = hub, task, params
        self._misused: set[str] = set()

    def drain(self, url: str) -> None:
        with closing(connect(url)) as server, Health("its start URLs are read later").attempt():
            while self.take(server):
                pass

    def take(self, server: Redis) -> bool:
        """Take a batch for each task, and say whether there was any."""
        tasks, pipe = self._tasks(), server.pipeline(transaction=False)
        for task in tasks:
            pipe.llen(key(task, "start_urls")).llen(key(task, "taking"))
        sizes = pipe.execute(raise_on_error=False)
        took = False
        for task, waiting, left in zip(tasks, sizes[::2], sizes[1::2], strict=True):
            if isinstance(waiting, ResponseError) or isinstance(left, ResponseError):
                if task not in self._misused:
                    logger.error("%s must be a list: use LPUSH", key(task, "start_urls"))
                self._misused.add(task)
            elif waiting or left:
                self._take(server, task, max(min(waiting, _BATCH - left), 0))
                took = True
        return took

    def _tasks(self) -> list[str]:
        return [self._task] if self._task else self._hub.reader.task_names()

    def _take(self, server: Redis, task: str, count: int) -> None:
        taking, rejected = key(task, "taking"), key(task, "rejected")
        pipe = server.pipeline(transaction=False)
        for _ in range(count):
            pipe.rpoplpush(key(task, "start_urls"), taking)
        messages = pipe.lrange(taking, -_BATCH, -1).execute()[-1][::-1]
        problems = self._add(task, messages)
        pipe = server.pipeline()
        for message, reason in problems:
            text = message[:_LONGEST].decode(errors="backslashreplace")
            pipe.lpush(
                rejected, orjson.dumps({"message": text, "reason": reason, "at": time.time()})
            )
        for message in messages:
            pipe.lrem(taking, -1, message)
        pipe.ltrim(rejected, 0, _MOST_REJECTED - 1).execute()
        if problems:
            logger.warning("Set aside in %s: %d, as %s", rejected, len(problems), problems[0][1])

    def _add(self, task: str, messages: list[bytes]) -> list[tuple[bytes, str]]:
        """Add the messages' URLs. Gives the messages that add none, each with the reason."""
        good, problems = [], []
        for message in messages:
            try:
                good.append((message, link_of(message)))
            except ValueError as error:
                problems.append((message, str(error)))
        if not good:
            return problems
        try:
            added = self._hub.add(task, [link for _, link in good], self._params, not self._task)
        except UsageError as error:
            if len(messages) == 1:
                return [(messages[0], str(error))]
            return [problem for one in messages for problem in self._add(task, [one])]
        reasons = dict(added.rejected)
        return problems + [(text, reasons[link.url]) for text, link in good if link.url in reasons]


def hand_over(url: str, task: str, name: str | None) -> None:
    """Move the messages that wait for a task to its new name, or drop them if it has none."""
    with closing(connect(url)) as server, Health(f"the keys of {task} stay there").attempt():
        for purpose in ("taking", "start_urls", "rejected"):
            if name is None:
                server.unlink(key(task, purpose))
            elif server.type(old := key(task, purpose)) == b"list":
                # The new key may have messages already, which a plain RENAME would lose.
                with suppress(ResponseError):  # A reader has emptied the list meanwhile.
                    server.renamenx(old, key(name, purpose))
                while server.rpoplpush(old, key(name, purpose)) is not None:
                    pass


def link_of(message: bytes) -> Link:
    """A bare URL, or scrapy-redis's JSON: `url`, `method`, `meta`, and the rest as a form."""
    if len(message) > _LONGEST:
        raise ValueError("longer than 1 MB")
    try:
        text = message.decode("utf-8-sig").strip()
        data = orjson.loads(text) if text.startswith(("{", "[", '"')) else text
    except ValueError as error:
        raise ValueError(f"neither a URL nor JSON in UTF-8: {error}") from None
    data = {"url": data} if isinstance(data, str) else data
    if not isinstance(data, dict) or not isinstance(data.get("url"), str):
        raise ValueError("no `url`")
    url, method = absolute(data.pop("url")), data.pop("method", None) or "GET"
    meta = data.pop("meta", None) or {}
    if not isinstance(method, str) or not re.fullmatch("[A-Za-z]{1,20}", method):
        raise ValueError("`method` is no HTTP method")
    if not isinstance(meta, dict) or _too_deep(meta, _DEEPEST):
        raise ValueError(f"`meta` is no object of at most {_DEEPEST} levels")
    form = [[name, _text(one)] for name, value in data.items() for one in _values(value)]
    if method.upper() != "GET":
        extra: Extra = {"method": method.upper()}
        return Link(url, "", meta or None, extra={**extra, "form": form} if form else extra)
    if form:
        url = url.partition("#")[0]
        url += ("&" if "?" in url else "?") + urlencode([(name, text) for name, text in form])
    return Link(url, "", meta or None)


def _values(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise ValueError("a form value is neither text nor a number")
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _too_deep(value: Any, levels: int) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(levels == 0 or _too_deep(part, levels - 1) for part in parts)
