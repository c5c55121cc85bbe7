"""Reads crawlerhub's settings and secrets from the `.env` beside the rules folder.

The file may serve other programs too, so their variables and their syntax are left alone.
"""

import io
import json
import logging
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from crawlerhub.config import Config, anchored
from crawlerhub.errors import UsageError

_OURS = re.compile(r"CRAWLERHUB_\w+|REDIS_URL")
_MEANT_AS_OURS = re.compile(rf"\s*(?:(?:export|set)\s+|\$env:)?['\"]?({_OURS.pattern})\b")


def load_env_file(get: Callable[[str], Any]) -> dict[str, str]:
    """The file's settings that the environment lacks. `get` gives the settings without the file.

    Its secrets are added to this process's environment, which is the only place for secrets.
    """
    folder = Path(os.path.normpath(Path(Config.read(get).rules).absolute())).parent
    settings = {}
    for name, value in _read(folder / ".env").items():
        if name.startswith("CRAWLERHUB_SECRET_"):
            try:
                os.environ.setdefault(name, value)
            except UnicodeEncodeError:
                problem = f"{folder / '.env'}: this locale cannot hold the value of {name}"
                raise UsageError(f"{problem}. Set PYTHONUTF8=1.") from None
        elif value and name not in os.environ:
            settings[name] = anchored(name, value, folder)
    return settings


def _read(path: Path) -> dict[str, str]:
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):  # It may be a virtualenv.
        return {}
    except OSError as error:
        # This is no error, since systemd or Docker may have read a file that only root can.
        _warn_once(f"{path} is not read: {error.strerror}.")
        return {}
    from dotenv.parser import parse_stream

    values = {}
    text = data.decode(json.detect_encoding(data), "replace")
    for name, value, (written, line), _ in parse_stream(io.StringIO(text, newline=None)):
        if not (meant := _MEANT_AS_OURS.match(written)):
            continue
        if name == meant[1] and value is None:  # A bare name sets nothing.
            continue
        # The message leaves out the line itself, which may hold a secret.
        place = f"{path}:{line + len(written[: meant.end()].splitlines()) - 1}"
        if name != meant[1] or value is None:
            raise UsageError(f"{place}: write {meant[1]}=VALUE, and close each quote.")
        if "\ufffd" in value or "\0" in value:
            raise UsageError(f"{place}: this line is not UTF-8: save the file as UTF-8.")
        values[meant[1]] = value
    return values


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)
