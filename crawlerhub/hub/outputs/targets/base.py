"""An output's target: its address with secrets filled in, and its errors with secrets left out.

The module of a kind of output has `send(content, target)`, which returns once the target has taken
all of it. A target that keeps one entry for each item has two more functions:

- `stored_ids(target)` yields the ids that it holds under `target.dataset`, in lists of bounded
  length. Ids that it has yielded may be deleted meanwhile.
- `delete(ids, target)` deletes those entries.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import unquote

from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.hub.db.columns import line
from crawlerhub.rules import Rule
from crawlerhub.rules.base.templates import redact, reveal_text
from crawlerhub.rules.schema.outputs import SQLITE, Output, reveal_url
from crawlerhub.text import dataset_name

# This is what to install when an optional driver's module is missing.
_DRIVERS = {"psycopg": "'psycopg[binary]'"} | {n: n for n in ("pymysql", "pymongo", "apprise")}
_CREDENTIALS = re.compile(r"://[^:/@]*:(.+)@")
_LIKE_A_KEY = re.compile(r"(?<=[/=])(?=[\w-]*\d)[\w-]{8,}(?![\w.-])")


class DeliveryError(CrawlerhubError):
    """A target did not take a batch."""


class UnstorableError(DeliveryError):
    """The target works, but refuses a value of some change. Parts of the batch are tried next."""


class TooLargeError(UnstorableError):
    """The target refuses this many bytes, at once or in one item."""


@dataclass(frozen=True)
class Target:
    output: Output
    rule: Rule
    folder: Path
    # This gives the current items of the output's page types.
    items: Callable[[], Iterator[dict[str, Any]]]
    # This raises an error if another hub has taken the output over. A target that may wait
    # for a lock or a connection calls it again just before it writes.
    confirm: Callable[[], None] = lambda: None
    # This says whether a change leaves its item as the hub has it now.
    is_latest: Callable[[Any], bool] = lambda record: True
    name: str = ""  # This tells one dataset's output from all others, and is the same on every hub.

    @property
    def url(self) -> str:
        return reveal_url(getattr(self.output, self.output.kind), self.rule.values)

    @property
    def dataset(self) -> str:
        return dataset_name(self.rule.task, dict(sorted(self.rule.overridden.items())))

    @property
    def file_name(self) -> str | None:
        """The file in the outputs folder to which it writes, if any."""
        if self.output.sql is not None and self.url.startswith(SQLITE):
            return os.path.normpath(self.url.removeprefix(SQLITE))
        return self.output.jsonl and os.path.normpath(self.output.jsonl)

    @property
    def is_keyed(self) -> bool:
        """Whether it keeps one entry for each item, and not a stream of changes."""
        return hasattr(self._module, "stored_ids")

    @property
    def _module(self) -> ModuleType:
        """The module named for the output's kind. Its driver is imported only now."""
        return import_module(f"{__package__}.{self.output.kind}")

    def send(self, content: list[Any]) -> None:
        module = self._module
        self.confirm()
        module.send(content, self)

    def stored_ids(self) -> Iterator[list[str]]:
        yield from self._module.stored_ids(self)

    def delete(self, ids: list[str]) -> None:
        self._module.delete(ids, self)

    def reveal(self, value: Any) -> Any:
        return map_texts(value, lambda text: reveal_text(text, self.rule.values))

    def file(self, name: str) -> Path:
        """A path inside the outputs folder, with the folders above it made."""
        folder = self.folder.expanduser().resolve()
        path = (folder / name).resolve()
        if folder not in path.parents:
            raise UsageError(f"its file lies outside {folder}, which CRAWLERHUB_OUTPUTS names")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def explain(self, error: BaseException) -> str:
        """An error as one line with no secret in it.

        Drivers quote a URL whole, and also in parts.
        """
        if isinstance(error, ModuleNotFoundError) and error.name in _DRIVERS:
            return f"it needs a package: pip install {_DRIVERS[error.name]}"
        text = str(error).strip()
        if not isinstance(error, CrawlerhubError):
            text = f"{type(error).__name__}: {text}".removesuffix(": ")
        text = redact(text)
        with suppress(UsageError):
            for part in _CREDENTIALS.findall(self.url) + _LIKE_A_KEY.findall(self.url):
                text = re.sub(rf"\b({re.escape(part)}|{re.escape(unquote(part))})\b", "***", text)
        return line(text.partition("\n")[0], 300)


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """JSON-like data with every text changed, keys too."""
    if isinstance(value, dict):
        return {map_texts(key, change): map_texts(part, change) for key, part in value.items()}
    if isinstance(value, list):
        return [map_texts(part, change) for part in value]
    return change(value) if isinstance(value, str) else value


def without_nul(value: Any) -> Any:
    """Replace NUL in all text. Databases refuse it, and one such item would hold up all others."""
    return map_texts(value, lambda text: text.replace("\0", "\ufffd"))
