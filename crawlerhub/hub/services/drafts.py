"""Keeps the picker's drafts in the database, so that any hub can take a draft's next step."""

import secrets
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple, TypedDict

from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local import LocalHub

MOST, DAYS = 100, 7
MOST_PAGES = 50
MEGABYTES_EACH, MEGABYTES_IN_ALL = 128, 512


class _PageRow(TypedDict):
    name: str
    response: bytes


class _DraftRow(TypedDict):
    revision: int
    state: str


class _Size(TypedDict):
    id: str
    bytes: int
    used: float


class Stored(NamedTuple):
    revision: int
    state: str
    pages: dict[str, bytes]


class DraftStore:
    """Past its limits, the drafts that were changed longest ago make room."""

    def __init__(self, hub: LocalHub) -> None:
        self._context = hub.context

    def add(self, state: str, pages: Mapping[str, bytes]) -> str:
        key = secrets.token_urlsafe(9)

        def write(tx: Tx) -> None:
            tx.run("INSERT INTO drafts VALUES (?, 0, ?, 0, ?)", key, state, self._context.clock())
            self._add_pages(tx, key, state, pages)

        self._context.database.write(write)
        return key

    def get(self, key: str) -> Stored:
        def read(tx: Tx) -> Stored:
            sql = "SELECT revision, state FROM drafts WHERE id = ?"
            if (row := tx.one(_DraftRow, sql + tx.lock, key)) is None:
                raise NotFoundError(
                    f"This draft has gone: the hub keeps the last {MOST}, for {DAYS} days. "
                    "Begin again at New task."
                )
            sql = "SELECT name, response FROM draft_pages WHERE draft = ?"
            pages = {page["name"]: page["response"] for page in tx.all(_PageRow, sql, key)}
            return Stored(row["revision"], row["state"], pages)

        key = line(key)
        # The row's lock keeps a step from changing the pages between the two queries.
        return self._context.database.write(read)

    def frame(self, key: str, page: str) -> bytes | None:
        sql = "SELECT frame FROM draft_pages WHERE draft = ? AND name = ?"
        frame: bytes | None = self._context.database.read(lambda tx: tx.value(sql, key, page))
        return frame

    def keep_frame(self, key: str, page: str, frame: bytes) -> None:
        """A draft that has no room for it goes without, since a frame can be made again."""

        def write(tx: Tx) -> None:
            state = tx.value("SELECT state FROM drafts WHERE id = ?" + tx.lock, key)
            if state is not None:
                sql = "UPDATE draft_pages SET frame = ?, bytes = bytes + ?"
                where = "draft = ? AND name = ? AND frame IS NULL"
                tx.run(f"{sql} WHERE {where}", frame, len(frame), key, page)
                self._add_pages(tx, key, state, {})

        with suppress(UsageError):
            self._context.database.write(write)

    def update(
        self, key: str, revision: int, state: str, kept: Collection[str], new: Mapping[str, bytes]
    ) -> bool:
        """Gives False, and changes nothing, if the draft is no longer at this revision."""
        if len(kept) + len(new) > MOST_PAGES:
            raise UsageError(f"A draft may open {MOST_PAGES} pages. Save it, and edit its rule.")

        def write(tx: Tx) -> bool:
            sql = "UPDATE drafts SET revision = revision + 1, state = ?, used = ?"
            values = state, self._context.clock(), key, revision
            if not tx.run(f"{sql} WHERE id = ? AND revision = ?", *values):
                return False
            names = tx.column("SELECT name FROM draft_pages WHERE draft = ?", key)
            sql = "DELETE FROM draft_pages WHERE draft = ? AND name IN ({})"
            tx.run_among(sql, set(names).difference(kept), key)
            self._add_pages(tx, key, state, new)
            return True

        return self._context.database.write(write)

    def _add_pages(self, tx: Tx, key: str, state: str, pages: Mapping[str, bytes]) -> None:
        sql = "SELECT COALESCE(SUM(bytes), 0) FROM draft_pages WHERE draft = ?"
        size = int(tx.value(sql, key)) + sum(map(len, pages.values())) + len(state)
        if size > MEGABYTES_EACH * 2**20:
            raise UsageError(f"A draft's pages may have {MEGABYTES_EACH} MB. Choose smaller ones.")
        for name, page in pages.items():
            sql = "INSERT INTO draft_pages (draft, name, response, bytes) VALUES (?, ?, ?, ?)"
            tx.run(sql, key, name, page, len(page))
        tx.run("UPDATE drafts SET bytes = ? WHERE id = ?", size, key)
        sql = "SELECT id, bytes, used FROM drafts WHERE id <> ? ORDER BY used DESC"
        for count, row in enumerate(tx.all(_Size, sql, key), 2):
            size += row["bytes"]
            is_old = row["used"] < self._context.clock() - DAYS * 86_400
            if is_old or count > MOST or size > MEGABYTES_IN_ALL * 2**20:
                tx.run("DELETE FROM drafts WHERE id = ?", row["id"])
