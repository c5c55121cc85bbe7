"""Rules from text, for tests."""

from textwrap import dedent

import pytest

from crawlerhub.errors import RuleError
from crawlerhub.rules import Bundle, Rule, load

PAGES = "pages: {p: {fields: {title: h1}}}\n"


def rule(text: str, params=None, files=None) -> Rule:
    """The rule in `text`, with one page type if it has none."""
    text = dedent(text).lstrip("\n")
    text += "" if "pages:" in text.replace("max_pages:", "") else f"\n{PAGES}"
    return load(Bundle("t", "t.yaml", {"t.yaml": text, **(files or {})}), params)


def error(text: str, files=None) -> RuleError:
    with pytest.raises(RuleError) as caught:
        rule(text, files=files)
    return caught.value
