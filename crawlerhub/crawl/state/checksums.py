"""Hashes all that a page's extraction reads, so that an equal page need not be extracted again."""

import re
from functools import cache
from hashlib import sha256
from pathlib import Path

from crawlerhub import extract, plugins, rules
from crawlerhub.extract import Page
from crawlerhub.rules import Rule

# With these a stylesheet can read the clock, or draw random numbers.
_UNSTEADY_XSLT = re.compile(r"exslt\.org/(?:dates|math)")


def rule_checksum(rule: Rule) -> str | None:
    """A hash of a rule and of the code that applies it, or None if that does not settle its items.

    A user's plug-in may read anything, and may be edited. A login's tokens change with each login.
    """
    text = "".join(rule.bundle.files.values())
    has_plugin = any(
        kind in ("extractor", "cleaner") and name in text and not plugins.is_built_in(one.function)
        for (kind, name), one in plugins.registry.items()
    )
    if has_plugin or rule.spec.hooks.item or rule.tokens or _UNSTEADY_XSLT.search(text):
        return None
    return _hash([_code_checksum(), rule.task, rule.bundle.digest, sorted(rule.overridden.items())])


def page_checksum(of_rule: str, status: int, page: Page) -> str:
    return _hash([of_rule, status, page.url, page.content_type, page.link], page.body)


def _hash(values: list[object], body: bytes = b"") -> str:
    hashed = sha256(f"{values!a}\n".encode())
    hashed.update(body)
    return hashed.hexdigest()


@cache
def _code_checksum() -> str:
    """An upgrade may read a page in another way, even if the version's number stays the same."""
    hashed = sha256()
    for package in (extract, rules):
        for file in sorted(Path(package.__path__[0]).rglob("*.py")):
            hashed.update(file.read_bytes())
    return hashed.hexdigest()
