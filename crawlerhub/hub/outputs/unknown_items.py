"""Deletes from a target the items that a restore has made the hub forget."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import TypedDict

from crawlerhub.hub.db.columns import parse, short_hash
from crawlerhub.hub.db.database import CHUNK, Database, Tx, chunks, marks
from crawlerhub.hub.db.rows import DatasetRow
from crawlerhub.hub.outputs.batches import Source, item_id
from crawlerhub.hub.outputs.targets.base import Target
from crawlerhub.text import params_text


class _Key(TypedDict):
    id: int
    page: str
    key: str


def delete(database: Database, source: Source, target: Target) -> None:
    """This is done once after each restore, so what a later `delete` of a task leaves is kept.

    The cursor stands still meanwhile, so whatever a crawl changes is sent afterwards.
    """
    sql = "SELECT 1 FROM checked_outputs WHERE name = ?"
    if not target.is_keyed or database.read(lambda tx: tx.exists(sql, short_hash(target.name))):
        return
    stored = chunks(chain.from_iterable(target.stored_ids()))
    if (first := next(stored, None)) is None:
        return
    # A database without a name is a temporary file, which keeps the ids out of memory.
    with closing(sqlite3.connect("")) as known:
        known.execute("CREATE TABLE ids (id TEXT)")
        known.executemany("INSERT INTO ids VALUES (?)", zip(_known_ids(database, source, target)))
        known.execute("CREATE INDEX by_id ON ids (id)")
        for ids in chain([first], stored):
            found = known.execute(f"SELECT id FROM ids WHERE id IN ({marks(ids)})", ids)
            if unknown := set(ids).difference(name for [name] in found):
                target.delete(sorted(unknown))


def note_checked(target: Target, tx: Tx) -> None:
    sql = "INSERT INTO checked_outputs VALUES (?) ON CONFLICT DO NOTHING"
    tx.run(sql, short_hash(target.name))


def _known_ids(database: Database, source: Source, target: Target) -> Iterator[str]:
    """The ids of every dataset whose entries may bear this one's name.

    A name hides passwords, and leaves out a param that has come to equal its default.
    """

    def read(dataset: int, after: int, tx: Tx) -> list[_Key]:
        sql = "SELECT id, page, key FROM items WHERE dataset = ? AND id > ? ORDER BY id LIMIT ?"
        return tx.all(_Key, sql, dataset, after, 4 * CHUNK)

    sql = "SELECT * FROM datasets WHERE task = ?"
    named = [params_text({name: value}) for name, value in target.rule.overridden.items()]
    for dataset in database.read(lambda tx: tx.all(DatasetRow, sql, source.dataset["task"])):
        params, after = parse(dataset["params"]), 0
        is_ours = dataset["id"] == source.dataset["id"]
        if is_ours or all(part in params_text(params) for part in named):
            while rows := database.read(partial(read, dataset["id"], after)):
                yield from (item_id(source.output_name, params, r["page"], r["key"]) for r in rows)
                after = rows[-1]["id"]
