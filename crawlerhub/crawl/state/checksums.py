"""Hashes all that a page's extraction reads, so that an equal page need not be extracted again."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from crawlerhub import plugins
from crawlerhub.extract import Page
from crawlerhub.rules import Rule

# With these a stylesheet can read the clock, or draw random numbers.
_UNSTEADY_XSLT = re.compile(r"exslt\.org/(?:dates|math)")
_DEFAULT_EXTRACTOR = "selectors"  # A rule uses it without naming it.
_EXTRACTING = ("crawl", "extract", "plugins.py", "rules")  # The code that has a say in an item.


def rule_checksum(rule: Rule) -> str | None:
    """A hash of a rule and of the code that applies it, or None if that does not settle its items.

    A user's plug-in may read anything, and may be edited. A login's tokens change with each login,
    and the clock with each run.
    """
    text = "".join(rule.bundle.files.values())
    has_plugin = any(
        name in text or name == _DEFAULT_EXTRACTOR
        for (kind, name), one in plugins.registry.items()
        if kind in ("extractor", "cleaner") and not plugins.is_built_in(one.function)
    )
    is_unsteady = rule.tokens or rule.uses_clock or _UNSTEADY_XSLT.search(text)
    if has_plugin or rule.spec.hooks.item or is_unsteady:
        return None
    return _hash([code_checksum(), rule.task, rule.bundle.digest, sorted(rule.overridden.items())])


def page_checksum(of_rule: str, status: int, page: Page) -> str:
    return _hash([of_rule, status, page.url, page.content_type, page.link], page.body)


def _hash(values: list[object], body: bytes = b"") -> str:
    hashed = sha256(f"{values!a}\n".encode())
    hashed.update(body)
    return hashed.hexdigest()[:32]


@cache
def code_checksum() -> str:
    """A hash of our code and the libraries' versions, as an upgrade may read a page otherwise."""
    sources = sorted(code for part in _EXTRACTING for code in _sources(files("crawlerhub") / part))
    # These names hold the versions, and listing them is far quicker than `importlib.metadata`.
    libraries = sorted(one.name for folder in sys.path for one in Path(folder).glob("*.dist-info"))
    return _hash([sys.version, libraries], b"".join(sources))


def _sources(entry: Traversable) -> Iterator[bytes]:
    """The code and data in a file or folder, which under scrapyd lies in an egg."""
    if entry.name.endswith((".py", ".txt")):
        yield entry.read_bytes()
    elif entry.name != "__pycache__" and entry.is_dir():
        for inner in entry.iterdir():
            yield from _sources(inner)
