"""The code that each note cites, and the rooms of those files and of their folders."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fourdmem.errors import BadInputError
from fourdmem.storage import events
from fourdmem.storage.database import Connection
from fourdmem.storage.events import Event
from fourdmem.storage.places import Room, checked_room

ROOT = "./"


class Cited(NamedTuple):
    path: str
    """From the project's root. A folder's ends in a slash."""
    first: int
    """With `last`, the lines. 0 for all of it."""
    last: int
    fingerprint: str = ""
    """Of what stood there. Empty where that is not known, and then no change shows."""
    copies: int = 0
    commit: str | None = None
    branch: str | None = None
    root: str | None = None
    """The project's folder, where no commit tells which project it was."""


def folders_of(path: str) -> list[str]:
    """Those that it lies in, the outermost first."""
    if path == ROOT:
        return []
    parts = path.rstrip("/").split("/")
    return [ROOT, *("/".join(parts[:depth]) + "/" for depth in range(1, len(parts)))]


def save(
    db: Connection, note: int, cited: Sequence[Cited], rooms: Mapping[str, Room], time: int
) -> None:
    """Record all that the note cites from now on. `rooms` has each path and each of its folders."""
    events.record(db, Event(time, "cite", None, note, {"cited": cited, "rooms": rooms}))


def apply_cite(db: Connection, event: Event) -> None:
    assert event.object is not None
    cited = [_checked(Cited(*fields)) for fields in event.data["cited"]]
    db.execute("DELETE FROM citations WHERE object = ?", (event.object,))
    db.execute("DELETE FROM code_rooms WHERE object = ?", (event.object,))
    db.executemany(
        "REPLACE INTO citations VALUES (?,?,?,?,?,?,?,?,?)",
        [(event.object, *each) for each in cited],
    )
    paths = {path for each in cited for path in (each.path, *folders_of(each.path))}
    db.executemany(
        "INSERT INTO code_rooms VALUES (?, ?, ?, ?, ?)",
        [(path, event.object, *checked_room(event.data["rooms"][path])) for path in sorted(paths)],
    )


def _checked(cited: Cited) -> Cited:
    """The event may come from a file, which must not send us outside the project or steer git."""
    fingerprint = r"(\d{1,10}:\d{1,7}:[0-9a-f]{16})?" if cited.first else "([0-9a-f]{16})?"
    if (
        re.search(r"^$|^/|^[A-Za-z]:|[\0\\]|(^|/)\.\.(/|$)", cited.path)
        or not re.fullmatch(fingerprint, cited.fingerprint)
        or not re.fullmatch("[0-9a-f]*", cited.commit or "")
        or not all(type(each) is int for each in (cited.first, cited.last, cited.copies))
        or not all(isinstance(each, str | None) for each in (cited.branch, cited.root))
    ):
        raise BadInputError(f"{cited.path[:80]!r} is not cited as a file of the project would be")
    return cited


def of_note(db: Connection, note: int) -> list[Cited]:
    query = 'SELECT path, first, last, fingerprint, copies, "commit", branch, root FROM citations'
    return [Cited(*row) for row in db.execute(f"{query} WHERE object = ?", (note,))]


def room_of(db: Connection, path: str) -> Room | None:
    """None until a note cites that file, or something in that folder."""
    row = db.execute("SELECT x, y, z FROM code_rooms WHERE path = ? LIMIT 1", (path,)).fetchone()
    return (row[0], row[1], row[2]) if row else None


def paths_at(db: Connection, room: Room) -> list[str]:
    """One, until the palace has run out of rooms."""
    query = "SELECT min(path) FROM code_rooms WHERE (x, y, z) = (?, ?, ?) AND path > ?"
    paths = [""]
    while path := db.execute(query, (*room, paths[-1])).fetchone()[0]:
        paths.append(path)
    return paths[1:]


def every_room(db: Connection) -> dict[str, Room]:
    rows = db.execute("SELECT path, x, y, z FROM code_rooms GROUP BY path")
    return {path: (x, y, z) for path, x, y, z in rows}


def notes_citing(db: Connection, path: str, most: int = -1) -> list[int]:
    """Those that cite the file, or anything in the folder: the latest first."""
    query = "SELECT object FROM code_rooms WHERE path = ? ORDER BY object DESC LIMIT ?"
    return [note for (note,) in db.execute(query, (path, most))]


def notes_about(db: Connection, path: str, most: int) -> list[int]:
    """Of those, the good ones in force that say something of it, and not only what was done."""
    rows = db.execute(
        "SELECT DISTINCT object FROM code_rooms CROSS JOIN ties USING (object) WHERE path = ?"
        " AND w > 0 AND NOT retired AND NOT done"
        " AND coalesce(source, '') NOT IN ('edit', 'run', 'request', 'todo')"
        " ORDER BY object DESC LIMIT ?",
        (path, most),
    )
    return [note for (note,) in rows]
