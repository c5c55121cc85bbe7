"""The stored drafts are bounded in number, bytes and age, and no step overwrites another."""

import pytest

from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.hub.services import drafts
from crawlerhub.hub.services.drafts import DraftStore

PAGE = bytes(400_000)


def test_a_step_on_an_older_revision_changes_nothing(local_hub):
    store = DraftStore(local_hub)
    key = store.add("first", {"a": PAGE, "b": PAGE})
    assert store.update(key, 0, "second", ["a"], {"c": PAGE})
    assert not store.update(key, 0, "late", [], {})
    _, state, pages = store.get(key)
    assert (state, sorted(pages)) == ("second", ["a", "c"])


def test_a_frame_is_kept_while_the_draft_has_room_for_it(local_hub, monkeypatch):
    monkeypatch.setattr(drafts, "MEGABYTES_EACH", 1)
    store = DraftStore(local_hub)
    key = store.add("first", {"a": PAGE, "b": PAGE})
    store.keep_frame(key, "a", b"small")
    store.keep_frame(key, "b", PAGE)
    assert (store.frame(key, "a"), store.frame(key, "b")) == (b"small", None)


@pytest.mark.parametrize(("limit", "value"), [("MOST", 2), ("MEGABYTES_IN_ALL", 1), ("DAYS", 1.5)])
def test_the_oldest_draft_makes_room(local_hub, clock, monkeypatch, limit, value):
    monkeypatch.setattr(drafts, limit, value)
    store, keys = DraftStore(local_hub), []
    for _ in range(3):
        clock.now += 86_400
        keys.append(store.add("state", {"a": PAGE}))
    assert store.get(keys[1]).state == store.get(keys[2]).state
    with pytest.raises(NotFoundError, match="draft has gone"):
        store.get(keys[0])


def test_a_page_that_makes_a_draft_too_large_is_refused_and_the_draft_stays(local_hub, monkeypatch):
    monkeypatch.setattr(drafts, "MEGABYTES_EACH", 1)
    store = DraftStore(local_hub)
    key = store.add("first", {"a": PAGE, "b": PAGE})
    with pytest.raises(UsageError, match="may have 1 MB"):
        store.update(key, 0, "second", ["a", "b"], {"c": PAGE})
    assert store.get(key).state == "first"
