"""Turns a draft into what the hub stores, and back."""

import json
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from crawlerhub.extract import Page
from crawlerhub.extract.base.saved import context_of, with_context
from crawlerhub.hub.services.drafts import MOST_PAGES, DraftStore
from crawlerhub.learn.draft.model import Draft, Selection, State
from crawlerhub.rules import Bundle, Link
from crawlerhub.web.dashboard.rule_files import Source
from crawlerhub.web.dashboard.view import View


@dataclass
class Origin:
    """The saved task that a draft edits. A new task has none of these."""

    task: str = ""
    stamp: str = ""  # It tells whether the task's file has changed since.
    params: dict[str, str] = field(default_factory=dict)


def new_draft(view: View, state: State, origin: Origin) -> Draft:
    return Draft(state, {}, _bundles(view, origin), origin.params)


def _bundles(view: View, origin: Origin) -> Callable[[str], Bundle]:
    return Source.of(view, origin.task).edited if origin.task else _alone


def _alone(text: str) -> Bundle:
    return Bundle("draft", "draft.yaml", {"draft.yaml": text})


def add(view: View, draft: Draft, origin: Origin) -> str:
    """Store a new draft, and give its key."""
    pages = {name: _packed(draft.pages[name]) for name in _names(draft)}
    return DraftStore(view.hub).add(_state(draft, origin), pages)


class _Pages(dict[str, Page]):
    """Unpacks a stored page when it is first needed."""

    def __init__(self, packed: dict[str, bytes]) -> None:
        super().__init__()
        self.packed = packed

    def __missing__(self, name: str) -> Page:
        self[name] = _unpacked(self.packed[name])
        return self[name]


class OpenDraft:
    """One request's own copy of a stored draft."""

    def __init__(self, view: View, key: str) -> None:
        self._store, self.key = DraftStore(view.hub), key
        self._revision, stored, self._packed = self._store.get(key)
        origin, selection, states = json.loads(stored)
        self.origin = Origin(**origin)
        *undos, state = (State(**one) for one in states)
        bundles = _bundles(view, self.origin)
        self.draft = Draft(state, _Pages(self._packed), bundles, self.origin.params)
        self.draft.selection, self.draft.undos = Selection(**selection), undos

    def frame(self, page: str, make: Callable[[], bytes]) -> bytes:
        """The copy of a page that the browser shows. It is made once."""
        if (kept := self._store.frame(self.key, page)) is not None:
            return zlib.decompress(kept)
        frame = make()
        self._store.keep_frame(self.key, page, zlib.compress(frame, 1))
        return frame

    def store(self) -> bool:
        """Gives False if another request has changed the draft since it was opened."""
        draft = self.draft
        while draft.undos and len(_names(draft)) > MOST_PAGES:
            del draft.undos[0]
        names = _names(draft)
        new = {name: _packed(draft.pages[name]) for name in names.difference(self._packed)}
        state = _state(draft, self.origin)
        return self._store.update(self.key, self._revision, state, names.difference(new), new)


def _names(draft: Draft) -> set[str]:
    states = (*draft.undos, draft.state)
    return {name for state in states for names in state.samples.values() for name in names}


def _state(draft: Draft, origin: Origin) -> str:
    states = [asdict(state) for state in (*draft.undos, draft.state)]
    return json.dumps([asdict(origin), asdict(draft.selection), states])


def _packed(page: Page) -> bytes:
    head = [page.url, page.content_type, page.link, page.encoding, page.fetched, context_of(page)]
    return zlib.compress(json.dumps(head).encode() + b"\n" + page.body, 1)


def _unpacked(packed: bytes) -> Page:
    head, _, body = zlib.decompress(packed).partition(b"\n")
    url, content_type, link, encoding, fetched, context = json.loads(head)
    return with_context(Page(url, body, content_type, Link(*link), encoding, fetched), context)
