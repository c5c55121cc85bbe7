"""Tries a suggested page type on a page, as a rule of its own."""

from dataclasses import replace
from typing import Any

from crawlerhub.extract import Page
from crawlerhub.learn.suggest.proposal import Suggestion
from crawlerhub.learn.suggest.writing import rule_text, tried


def without(suggestion: Suggestion, key: str) -> Suggestion:
    return replace(suggestion, page={k: v for k, v in suggestion.page.items() if k != key})


def alone(suggestion: Suggestion) -> str:
    """A rule with only this page type."""
    fetch = {"render": True} if clicks(suggestion) else {}
    return rule_text(None, {"page": suggestion.page}, [], fetch=fetch)


def contents(text: str, page: Page) -> list[dict[str, Any]]:
    """The page's items, without the URL that would tell equal ones apart."""
    return [item.data | {"_url": None} for item in tried(text, page).items]


def clicks(suggestion: Suggestion | None) -> bool:
    following = suggestion and suggestion.page.get("next")
    return isinstance(following, dict) and "click" in following
