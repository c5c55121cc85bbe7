"""Adds the URLs that others push to `crawlerhub:TASK:start_urls`.

Messages move to a second list as a batch with a random name, and leave it only once a hub has
stored the batch. So a hub that is killed loses none, and any other hub may finish its batch.
"""

import logging
import re
import secrets
import time
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlencode

import orjson
from redis import ResponseError

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.local import LocalHub, RunEnding
from crawlerhub.hub.services.start_batches import NextBatch
from crawlerhub.protocol.messages import Params
from crawlerhub.relay.connection import Health, Redis, connect, key
from crawlerhub.rules import Link, absolute
from crawlerhub.rules.urls.link import Extra

logger = logging.getLogger(__name__)

_BATCH, _BATCH_BYTES = 1000, 4 * 2**20
_LONGEST = 2**20  # A message may have this many bytes.
_MOST_REJECTED = 10_000
_DEEPEST = 32

# This gives the name and the messages of the unfinished batch, or else of a new one. A message that
# is too long is cut to one byte more than is allowed.
_BEGIN = f"""
local waiting, taking, batch = unpack(KEYS)
if redis.call('exists', taking) == 0 then
    local bytes = 0
    for _ = 1, {_BATCH} do
        local message = bytes < {_BATCH_BYTES} and redis.call('rpoplpush', waiting, taking)
        if not message then break end
        if #message > {_LONGEST} then
            redis.call('lset', taking, 0, message:sub(1, {_LONGEST + 1}))
        end
        bytes = bytes + #message
    end
    redis.call('del', batch)
end
local messages = redis.call('lrange', taking, -{_BATCH}, -1)
if #messages > 0 then redis.call('setnx', batch, ARGV[1]) end
return {{redis.call('get', batch), messages}}
"""
# This ends the batch with this name and size, and gives 0 if another hub has done so already.
_END = f"""
local taking, batch, rejected = unpack(KEYS)
if redis.call('get', batch) ~= ARGV[1] then return 0 end
redis.call('ltrim', taking, 0, -1 - ARGV[2])
redis.call('del', batch)
for index = 3, #ARGV do redis.call('lpush', rejected, ARGV[index]) end
redis.call('ltrim', rejected, 0, {_MOST_REJECTED - 1})
return 1
"""


class StartUrlReader:
    """Moves start URLs from Redis into the hub.

    Given a task, it reads only that task's, for the run that this process works on. Otherwise it
    reads those of every task, and starts runs for them.
    """

    def __init__(self, hub: LocalHub, task: str | None = None, params: Params | None = None):
        self._hub, self._task, self._params = hub, task, params
        self._misused: set[str] = set()

    def drain(self, url: str) -> None:
        health = Health(url, "its start URLs are read later")
        with closing(connect(url)) as server, health.attempt():
            while self.take(server):
                pass

    def take(self, server: Redis) -> bool:
        """Take a batch for each task, and say whether there was any."""
        tasks = [self._task] if self._task else self._hub.reader.task_names()
        lists = [key(task, purpose) for task in tasks for purpose in ("start_urls", "taking")]
        if not (lists and server.exists(*lists)):
            return False
        pipe = server.pipeline(transaction=False)
        for name in lists:
            pipe.llen(name)
        sizes = pipe.execute(raise_on_error=False)
        took = False
        for task, waiting, left in zip(tasks, sizes[::2], sizes[1::2], strict=True):
            if isinstance(waiting, ResponseError) or isinstance(left, ResponseError):
                if task not in self._misused:
                    logger.error("%s must be a list: use LPUSH", key(task, "start_urls"))
                self._misused.add(task)
            elif waiting or left:
                # The task may have just been renamed or deleted. The batch of one whose run is
                # ending is taken later, so that the other tasks need not wait.
                with suppress(NotFoundError, RunEnding):
                    self._take(server, task)
                    took = True
        return took

    def _take(self, server: Redis, task: str) -> None:
        waiting, taking, batch, rejected = (
            key(task, purpose) for purpose in ("start_urls", "taking", "batch", "rejected")
        )
        attempt = NextBatch(self._hub, task, self._params, start=not self._task)
        name, messages = server.eval(_BEGIN, 3, waiting, taking, batch, secrets.token_hex())
        if not messages:
            return
        good, problems = _parsed(messages[::-1])
        refusals = attempt.store(name.hex(), [link for _, link in good])
        if refusals is None:
            return
        problems += [(one, why) for (one, _), why in zip(good, refusals, strict=False) if why]
        entries = [_entry(message, reason) for message, reason in problems]
        ended = server.eval(_END, 3, taking, batch, rejected, name, len(messages), *entries)
        if ended and problems:
            logger.warning("Set aside in %s: %d, as %s", rejected, len(problems), problems[0][1])


def _parsed(messages: list[bytes]) -> tuple[list[tuple[bytes, Link]], list[tuple[bytes, str]]]:
    """The messages that hold a link, each with it, and the others, each with the reason."""
    good, problems = [], []
    for message in messages:
        try:
            good.append((message, link_of(message)))
        except ValueError as error:
            problems.append((message, str(error)))
    return good, problems


def _entry(message: bytes, reason: str) -> bytes:
    text = message[:_LONGEST].decode(errors="backslashreplace")
    return orjson.dumps({"message": text, "reason": reason, "at": time.time()})


def hand_over(url: str, task: str, name: str | None) -> None:
    """Move the messages that wait for a task to its new name, or drop them if it has none."""
    health = Health(url, f"the keys of {task} stay there")
    with closing(connect(url)) as server, health.attempt():
        server.unlink(key(task, "batch"))
        # The new name may have a batch of its own, so an unfinished one goes back to waiting.
        lists = {"start_urls": "start_urls", "taking": "start_urls", "rejected": "rejected"}
        for source, target in lists.items():
            if name is None:
                server.unlink(key(task, source))
            elif server.type(old := key(task, source)) == b"list":
                # The new key may have messages already, which a plain RENAME would lose.
                with suppress(ResponseError):  # A reader has emptied the list meanwhile.
                    server.renamenx(old, key(name, target))
                while server.rpoplpush(old, key(name, target)) is not None:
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
