"""Finds the items that an edit would merge under one key, or split under several."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from crawlerhub.extract import Item
from crawlerhub.extract.items import key_of
from crawlerhub.protocol.messages import StoredItem, StoredPage
from crawlerhub.rules import Rule
from crawlerhub.text import counted

_EXAMPLES = 3


class _Pair(NamedTuple):
    old: str
    new: str
    url: str


@dataclass
class KeyDiff:
    page: str
    before: int  # This counts the items that could be checked.
    after: int
    merged: int  # This many items would go, because another has their new key.
    split: int  # This many would be new, because they no longer share a key.
    examples: dict[str, int]  # These are the keys that most items share, with their number.

    def __str__(self) -> str:
        effects = [
            f"{self.merged:,} would go, since another has the same key" * bool(self.merged),
            f"{self.split:,} would be new, since they no longer share a key" * bool(self.split),
        ]
        change = f"{counted(self.before, 'item')} would become {self.after:,}"
        return f"{change}: {'; '.join(filter(None, effects))}."


class Keys:
    """Collects each item's old and new key, from stored pages or else from the item's values."""

    def __init__(self, old: Rule, new: Rule, most: int) -> None:
        self._new, self._room = new, most
        self._pairs: dict[str, list[_Pair]] = defaultdict(list)
        self._read: set[tuple[str, str]] = set()  # These are page types, each with a key or a URL.
        self._unknown: Counter[str] = Counter()
        # These page types have another `key`, or read one of its fields in another way.
        self.edited: set[str] = set()
        # Of those, these have a key that an item's present values give.
        self._computable: set[str] = set()
        for page in old.pages.keys() & new.pages.keys():
            key = new.pages[page].key
            same = all(old.field_signature(page, n) == new.field_signature(page, n) for n in key)
            if key != old.pages[page].key or not same:
                self.edited.add(page)
            if key and same:
                self._computable.add(page)

    def add_page(self, stored: StoredPage, pairs: Iterable[tuple[Item, Item]]) -> None:
        page = stored.link.page
        for before, after in pairs:
            if self._room:
                self._room -= 1
                self._pairs[page].append(_Pair(before.key, after.key, stored.url))
                self._read |= {(page, before.key), (page, before.data.get("_url", stored.url))}

    def add_item(self, item: StoredItem) -> None:
        page, url = item.page, str(item.data.get("_url"))
        if page not in self.edited or self._read & {(page, item.key), (page, url)}:
            return
        key = self._new.pages[page].key
        if page in self._computable and item.data.keys() >= set(key):
            self._pairs[page].append(_Pair(item.key, key_of(item.data, key) or item.key, url))
        else:
            self._unknown[page] += 1

    def differences(self, drops: Callable[[str], bool]) -> list[KeyDiff]:
        """`drops` tells the pages that leave the crawl, whose items are counted with those."""
        found = []
        for page, every in sorted(self._pairs.items()):
            pairs = {(one.old, one.new) for one in every if not drops(one.url)}
            old, new = Counter(one[0] for one in pairs), Counter(one[1] for one in pairs)
            merged, split = len(pairs) - len(new), len(pairs) - len(old)
            # Without a `key`, items have hashes for keys, which would tell a reader nothing.
            named = merged and page in self._new.pages and self._new.pages[page].key
            examples = {key: n for key, n in new.most_common(_EXAMPLES) if n > 1 and named}
            if merged or split:
                found.append(KeyDiff(page, len(old), len(new), merged, split, examples))
        return found

    def remarks(self) -> Iterator[str]:
        for page, count in sorted(self._unknown.items()):
            yield f"{page}: only a run can tell the new key of {counted(count, 'more item')}."
        if not self._room:
            yield "The stored pages have more items than the limit, so not all keys were compared."
