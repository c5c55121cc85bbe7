"""Saved pages with their expected results, in rules/fixtures/TASK."""

import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from crawlerhub.errors import UsageError
from crawlerhub.extract import Extraction, Page
from crawlerhub.extract.base.saved import context_of, with_context
from crawlerhub.rules import Link, Rule
from crawlerhub.rules.base.templates import redact

_ABSENT = object()


def result_of(extraction: Extraction) -> dict[str, Any]:
    """What `try --json` prints, and what a fixture expects."""
    links = [*extraction.links, *filter(None, [extraction.more])]
    return {
        "items": [item.data for item in extraction.items],
        "links": [{"url": link.url, "to": link.page} for link in links],
    }


@dataclass
class Fixture:
    path: Path  # This is its JSON file. The response's body lies beside it, unchanged.
    page: Page
    params: dict[str, str]
    expected: dict[str, Any]

    @classmethod
    def of(cls, root: Path, rule: Rule, page: Page) -> "Fixture":
        words = re.sub(r"\W+", "-", f"{page.link.page} {page.url.split('/', 3)[-1][-40:]}")
        name = f"{words.strip('-')[:60]}-{rule.key(page.link)[:6]}.json"
        page.fetched = page.fetched or int(time.time())
        page.clock = rule.clock if rule.uses_clock else None
        return cls(root / "fixtures" / rule.task / name, page, rule.overridden, {})

    @classmethod
    def read(cls, path: Path) -> "Fixture":
        try:
            saved = json.loads(path.read_bytes())
            link = Link(**saved["request"])
            body = path.with_suffix(".body").read_bytes()
            page = Page(saved["url"], body, saved["content_type"], link, fetched=saved["fetched"])
            with_context(page, saved)
            expected = {key: [dict(one) for one in saved[key]] for key in ("items", "links")}
            return cls(path, page, saved["params"], expected | {"failure": saved["failure"]})
        except (OSError, ValueError, KeyError, TypeError) as error:
            problem = f"{type(error).__name__}: {error}"
            advice = "Delete it, and save the page again with `crawlerhub try --save`"
            raise UsageError(f"cannot read the fixture {path} ({problem}). {advice}.") from None

    def write(self, extraction: Extraction) -> None:
        page = self.page
        # People commit these files, and reading a saved page needs no password.
        extra = {key: value for key, value in (page.link.extra or {}).items() if key != "userinfo"}
        saved = {
            "url": page.url,
            "content_type": page.content_type,
            "fetched": page.fetched,
            "params": self.params,
            "request": page.link._asdict() | {"extra": extra or None},
            "failure": extraction.failure,
            **result_of(extraction),
            **context_of(page, redact),
        }
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.with_suffix(".body").write_bytes(page.body)
            self.path.write_text(json.dumps(saved, ensure_ascii=False, indent=2) + "\n", "utf-8")
        except OSError as error:
            raise UsageError(f"cannot write {error.filename}: {error.strerror}.") from None

    def differences(self, extraction: Extraction) -> Iterator[str]:
        """A line for each field and link that is not as it was saved."""
        if extraction.failure != self.expected["failure"]:
            yield _difference("failure", self.expected["failure"], extraction.failure)
            return
        got = result_of(extraction)
        old, new = self.expected["items"], got["items"]
        if len(old) != len(new):
            yield _difference("items", len(old), len(new))
        for number, (before, after) in enumerate(zip(old, new, strict=False), 1):
            for name in {**before, **after}:
                values = before.get(name, _ABSENT), after.get(name, _ABSENT)
                if _shown(values[0]) != _shown(values[1]):
                    yield _difference(f"item {number}, {name}" if len(old) > 1 else name, *values)
        yield from _link_differences(self.expected["links"], got["links"])


def saved_for(root: Path, task: str) -> list[Path]:
    return sorted((root / "fixtures" / task).glob("*.json"))


def _link_differences(*lists: list[dict[str, str]]) -> Iterator[str]:
    old, new = (
        dict.fromkeys(f"{link.get('url')} to {link.get('to')}" for link in one) for one in lists
    )
    yield from (f"link lost: {link}" for link in old if link not in new)
    yield from (f"link gained: {link}" for link in new if link not in old)


def _difference(name: str, before: Any, after: Any) -> str:
    old, new = _shown(before), _shown(after)
    same = next(i for i, pair in enumerate(zip_longest(old, new)) if pair[0] != pair[1])
    # Long values are shown from just before their first difference.
    start = same - 30 if same > 60 else 0
    old, new = (
        "…" * bool(start) + text[start : start + 120] + "…" * (len(text) > start + 120)
        for text in (old, new)
    )
    return f"{name}: expected {old}, got {new}"


def _shown(value: Any) -> str:
    return "no such field" if value is _ABSENT else json.dumps(value, ensure_ascii=False)
