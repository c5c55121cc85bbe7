"""The output that appends a line of JSON to a file for each change."""

import os
import sys
import time
from contextlib import suppress
from typing import BinaryIO

from crawlerhub.export import to_json
from crawlerhub.hub.outputs.batches import Record
from crawlerhub.hub.outputs.targets.base import DeliveryError, Target

_BLOCK = 65_536


def send(records: list[Record], target: Target) -> None:
    """Append the records.

    The file is opened for each batch, so it may be moved away at any time.
    """
    with target.file(str(target.output.jsonl)).open("a+b") as file:
        _lock(file, target.output.timeout)
        target.confirm()
        _drop_torn_line(file)
        file.write(b"".join(to_json(record) + b"\n" for record in records))
        file.flush()
        os.fsync(file.fileno())


def _lock(file: BinaryIO, seconds: float) -> None:
    """Several datasets may write to one file, and so may hubs that share its folder."""
    if sys.platform == "win32":
        return None
    import fcntl

    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.01)
    raise DeliveryError("another process keeps its file locked")


def _drop_torn_line(file: BinaryIO) -> None:
    """Remove a last line that a crash or a full disk has cut short. Its batch is sent again."""
    size = end = file.seek(0, os.SEEK_END)
    while end:
        start = file.seek(max(end - _BLOCK, 0))
        whole = file.read(end - start).rfind(b"\n") + 1
        end = start + whole
        if whole:
            break
    if end == size:
        return
    file.seek(end)
    if b'{"change":'.startswith(file.read(10)):
        file.truncate(end)
    else:
        file.write(b"\n")
