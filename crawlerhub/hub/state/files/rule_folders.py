"""Tells apart the rules folders that share a database, and knows one again that has moved."""

from typing import NamedTuple, TypedDict

from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state.context import HubContext
from crawlerhub.rules.files.place import Place

SERVED_FOR = 8.0  # A folder counts as served for this many seconds after a hub has looked at it.
_MOST = 64  # One more folder than this takes the place of the one that was seen longest ago.


class _FolderRow(TypedDict):
    id: int
    machine: str
    path: str
    inode: str
    served: float


class Relative(NamedTuple):
    """A recorded folder that may be the one in hand, on another host or at another path."""

    id: int
    in_place: bool  # It was on the same machine and at the same path.


class KnownFolder(NamedTuple):
    id: int
    place: Place
    relatives: list[Relative]  # The one that was seen last comes first.

    @property
    def ids(self) -> list[int]:
        return [self.id, *(relative.id for relative in self.relatives)]


def visit(context: HubContext, tx: Tx, place: Place) -> KnownFolder:
    """Record that a folder has been seen."""
    here = _stored(context, place)
    tx.run(
        "INSERT INTO rule_folders (machine, path, inode, seen) VALUES (?, ?, ?, ?)"
        " ON CONFLICT (machine, path, inode) DO NOTHING",
        *(*here, context.clock()),
    )
    folder = find(context, tx, place)
    tx.run("UPDATE rule_folders SET seen = ? WHERE id = ?", context.clock(), folder.id)
    newest = f"SELECT id FROM rule_folders ORDER BY seen DESC, id DESC LIMIT {_MOST}"
    tx.run(f"DELETE FROM rule_folders WHERE id <> ? AND id NOT IN ({newest})", folder.id)
    return folder


def find(context: HubContext, tx: Tx, place: Place) -> KnownFolder:
    """The id is 0 if the folder has never been seen."""
    here, own, relatives = _stored(context, place), 0, []
    one_machine, since = context.database.inline, context.clock() - SERVED_FOR
    for row in tx.all(_FolderRow, "SELECT * FROM rule_folders ORDER BY seen DESC"):
        other = Place(row["machine"], row["path"], row["inode"])
        # An older format recorded no machine, and for some tasks no path either.
        is_near = other.machine in ("", here.machine) and (one_machine or row["served"] <= since)
        in_place = is_near and other.path == here.path
        has_moved = is_near and (other.has_gone if other.path else one_machine)
        if other == here:
            own = row["id"]
        elif in_place or has_moved or other.shares_inode(here):
            relatives.append(Relative(row["id"], in_place))
    return KnownFolder(own, here, relatives)


def set_served(tx: Tx, folder: int, now: float) -> None:
    """With 0 for `now`, no hub serves the folder any more."""
    tx.run("UPDATE rule_folders SET served = ? WHERE id = ?", now, folder)


def _stored(context: HubContext, place: Place) -> Place:
    """A SQLite database has one machine, whatever its containers are called."""
    machine = "" if context.database.inline else line(place.machine)
    return Place(machine, line(place.path, 600), place.inode)
