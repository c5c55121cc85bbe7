"""Turns a draft into what the hub stores, and back. An element is stored as its number."""

import json
import secrets
import zlib
from typing import Any, cast

from crawlerhub.errors import NotFoundError
from crawlerhub.extract import Page
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.services.drafts import DraftStore, NewPage, PageRow
from crawlerhub.learn.draft.model import Draft, Field, Follow, PageType
from crawlerhub.learn.draft.page import DraftPage
from crawlerhub.learn.search.dom import Element
from crawlerhub.rules import Link
from crawlerhub.web.dashboard.picker.frame import FramedPage

_Names = dict[DraftPage, str]  # A draft's pages are stored under these names.


def add(hub: LocalHub, draft: Draft) -> str:
    """Store a new draft, and give its key."""
    names = _names(draft, {})
    return DraftStore(hub).add(_state(draft, names), _new_pages(names, {}))


class OpenDraft:
    """One request's own copy of a stored draft."""

    def __init__(self, hub: LocalHub, key: str) -> None:
        self._store, self._key = DraftStore(hub), key
        self._revision, state, rows = self._store.get(key)
        pages = {row["name"]: _page(row) for row in rows}
        self._names = {page: name for name, page in pages.items()}
        start, render, selection, steps = json.loads(state)
        *undos, (types, showing) = [(_types(each, pages), shown) for each, shown in steps]
        picked = _elements(types[showing].page, selection)
        self.draft = Draft(start, render, types, showing, picked, undos)

    def frame(self, page_type: str) -> bytes:
        if (shown := self.draft.types.get(page_type)) is None:
            raise NotFoundError("The draft has no such page.")
        return zlib.decompress(self._store.frame(self._key, self._names[shown.page]))

    def store(self) -> bool:
        """Gives False if another request has changed the draft since it was opened."""
        names = _names(self.draft, self._names)
        kept = [name for page, name in names.items() if page in self._names]
        state, new = _state(self.draft, names), _new_pages(names, self._names)
        return self._store.update(self._key, self._revision, state, kept, new)


def _steps(draft: Draft) -> list[tuple[dict[str, PageType], str]]:
    return [*draft.undos, (draft.types, draft.showing)]


def _names(draft: Draft, stored: _Names) -> _Names:
    pages = {one.page for types, _ in _steps(draft) for one in types.values()}
    return {page: stored.get(page) or secrets.token_hex(6) for page in pages}


def _new_pages(names: _Names, stored: _Names) -> dict[str, NewPage]:
    # A page that is not stored yet has just been fetched, and so has its frame.
    new = {name: cast(FramedPage, page) for page, name in names.items() if page not in stored}
    return {
        name: NewPage(
            _packed(page.response),
            _packed(page.peer) if page.peer else None,
            zlib.compress(page.frame, 1),
        )
        for name, page in new.items()
    }


def _page(row: PageRow) -> DraftPage:
    return DraftPage(_unpacked(row["response"]), _unpacked(row["peer"]) if row["peer"] else None)


def _packed(page: Page) -> bytes:
    head = json.dumps([page.url, page.content_type, page.link, page.encoding, page.fetched])
    return zlib.compress(head.encode() + b"\n" + page.body, 1)


def _unpacked(packed: bytes) -> Page:
    head, _, body = zlib.decompress(packed).partition(b"\n")
    url, content_type, link, encoding, fetched = json.loads(head)
    return Page(url, body, content_type, Link(*link), encoding, fetched)


def _state(draft: Draft, names: _Names) -> str:
    steps = [
        [[_described(one, names[one.page]) for one in types.values()], showing]
        for types, showing in _steps(draft)
    ]
    selection = draft.current.page.numbers(draft.selection)
    return json.dumps([draft.start, draft.render, selection, steps])


def _described(one: PageType, page: str) -> dict[str, Any]:
    numbers = one.page.numbers
    return {
        "name": one.name,
        "page": page,
        "each": one.each,
        "fields": [[field.name, numbers(field.picks), field.reading] for field in one.fields],
        "follows": [[numbers(follow.picks), follow.to] for follow in one.follows],
        "next": None if one.next is None else numbers([one.next])[0],
    }


def _types(described: list[dict[str, Any]], pages: dict[str, DraftPage]) -> dict[str, PageType]:
    return {one["name"]: _type(one, pages[one["page"]]) for one in described}


def _type(one: dict[str, Any], page: DraftPage) -> PageType:
    fields = (Field(name, _elements(page, picks), how) for name, picks, how in one["fields"])
    follows = (Follow(_elements(page, picks), to) for picks, to in one["follows"])
    following = None if one["next"] is None else page.elements[one["next"]]
    return PageType(one["name"], page, one["each"], tuple(fields), tuple(follows), following)


def _elements(page: DraftPage, numbers: list[int]) -> tuple[Element, ...]:
    return tuple(page.elements[number] for number in numbers)
