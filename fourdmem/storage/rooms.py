"""Reading what lies where: the ties by room, the count of each cell, and the notes' codes."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from fourdmem.lattice import Y_SIZE, Z_SIZE
from fourdmem.storage import ties
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room
from fourdmem.storage.ties import Tie

_IN_ROOM = "x = ? AND y = ? AND z = ? AND NOT retired"
_NEWEST_FIRST = "ORDER BY time DESC, id DESC"
_NO_LIMIT = 2**31


def counts(db: Connection, room: Room, plan: int | None, w: int) -> tuple[int, int, int]:
    """Its notes of all plans, those of this plan, and those of them at or above the valence."""
    everyone, ours, in_sight = db.execute(
        "SELECT count(*), count(*) FILTER (WHERE plan = ?1),"
        f" count(*) FILTER (WHERE plan = ?1 AND w >= ?2) FROM ties WHERE {_IN_ROOM}",
        (plan, w, *room),
    ).fetchone()
    return everyone, ours, in_sight


def in_sight(db: Connection, room: Room, plan: int | None, w: int, most: int) -> list[Tie]:
    """The newest first, but junk leads: whoever sees it went down for it."""
    clauses = f"{_IN_ROOM} AND plan = ? AND w >= ? ORDER BY w > 0, time DESC, id DESC LIMIT ?"
    return ties.select(db, clauses, *room, plan, w, min(most, _NO_LIMIT))


def words_in_sight(
    db: Connection, room: Room, plan: int | None, w: int, most: int
) -> list[list[str]]:
    """The key words of its latest notes."""
    rows = db.execute(
        f"SELECT words FROM ties JOIN codes USING (object) WHERE {_IN_ROOM} AND plan = ? AND w >= ?"
        " ORDER BY id DESC LIMIT ?",
        (*room, plan, w, most),
    )
    return [words.split() for (words,) in rows]


def floor(db: Connection, z: int, plan: int | None, w: int) -> dict[Room, int]:
    """How many notes are in sight in each room of that floor that has any."""
    rows = db.execute(
        "SELECT x, y, z, count(*) FROM ties INDEXED BY ties_by_room"
        " WHERE z = ? AND plan = ? AND w >= ? AND NOT retired GROUP BY x, y",
        (z, plan, w),
    )
    return {(x, y, z): count for x, y, z, count in rows}


def is_unused(db: Connection, room: Room) -> bool:
    return not db.execute("SELECT 1 FROM ties WHERE x = ? AND y = ? AND z = ?", room).fetchone()


class Level(NamedTuple):
    """One plan's notes at exactly one valence."""

    plan: int | None
    w: int
    during: Sequence[float] = ()
    """From and until when they were last stored."""
    rooms: Collection[Room] | None = None

    def counts(self, db: Connection) -> Counter[Room]:
        query = f"SELECT x, y, z, count(*) FROM ties INDEXED BY ties_by_room WHERE {self._sql}"
        rows = db.execute(f"{query} GROUP BY z, x, y", self._values)
        return Counter({(x, y, z): count for x, y, z, count in rows})

    def newest_rooms(self, db: Connection, wanted: int) -> list[Room]:
        found: dict[Room, None] = {}
        # The sign lets the index give the ties in order, so that only the newest are read.
        query = f"SELECT x, y, z FROM ties WHERE {self._sql} AND w > 0 = ? {_NEWEST_FIRST}"
        for room in db.execute(query, (*self._values, self.w > 0)):
            found[room] = None
            if len(found) == wanted:
                break
        return list(found)

    def newest(self, db: Connection, room: Room | None = None, most: int = _NO_LIMIT) -> list[Tie]:
        clauses = f"{_IN_ROOM if room else 1} AND {self._sql} {_NEWEST_FIRST} LIMIT ?"
        return ties.select(db, clauses, *(room or ()), *self._values, min(most, _NO_LIMIT))

    def in_other_plans(self, db: Connection) -> int:
        query = (
            "SELECT count(*) FROM ties WHERE plan IN (SELECT id FROM plans WHERE id IS NOT ?)"
            " AND w = ? AND NOT retired"
        )
        return int(db.execute(query, (self.plan, self.w)).fetchone()[0])

    def valences(self, db: Connection) -> list[int]:
        """All at which its plan has notes."""
        query = "SELECT DISTINCT w FROM ties WHERE plan = ? AND NOT retired ORDER BY w"
        return [w for (w,) in db.execute(query, (self.plan,))]

    @property
    def _sql(self) -> str:
        sql = (
            f"plan = ? AND w = ? AND NOT retired {'AND time >= ? AND time < ?' * bool(self.during)}"
        )
        if self.rooms is not None:
            numbers = ", ".join(str(number_of(room)) for room in self.rooms)
            sql += f" AND (x * {Y_SIZE} + y) * {Z_SIZE} + z IN ({numbers})"
        return sql

    @property
    def _values(self) -> tuple[object, ...]:
        return self.plan, self.w, *self.during


def room_numbered(number: int) -> Room:
    return number // (Y_SIZE * Z_SIZE), number // Z_SIZE % Y_SIZE, number % Z_SIZE


def number_of(room: Room) -> int:
    return (room[0] * Y_SIZE + room[1]) * Z_SIZE + room[2]


def notes_in(db: Connection, room: Room, w: int) -> int:
    """Of all plans."""
    row = db.execute("SELECT notes FROM cells WHERE w = ? AND room = ?", (w, number_of(room)))
    return int((row.fetchone() or [0])[0])


def fill_of(db: Connection, w: int) -> tuple[int, int]:
    """How many cells of that valence hold notes, and the fewest that one of them holds."""
    used, fewest = db.execute("SELECT count(*), min(notes) FROM cells WHERE w = ?", (w,)).fetchone()
    return used, fewest


def full_cells(db: Connection, w: int, capacity: int) -> str:
    """Their rooms' numbers, with commas between: far quicker to read than rows."""
    query = "SELECT coalesce(group_concat(room), '') FROM cells WHERE w = ? AND notes >= ?"
    return str(db.execute(query, (w, capacity)).fetchone()[0])


def codes_before(db: Connection, note: int, most: int) -> tuple[str | None, bytes]:
    """The notes stored before that one, the latest first, with commas between; and their codes."""
    notes, codes = db.execute(
        "SELECT group_concat(object), CAST(group_concat(code, '') AS BLOB) FROM"
        " (SELECT object, code FROM codes WHERE object < ? ORDER BY object DESC LIMIT ?)",
        (note, most),
    ).fetchone()
    return notes, codes


def words_of_notes(db: Connection, notes: Sequence[int]) -> dict[int, list[str]]:
    rows = db.execute(
        "SELECT value, coalesce(words, '') FROM json_each(?) LEFT JOIN codes ON object = value",
        (json.dumps(notes),),
    )
    return {note: words.split() for note, words in rows}


def residents(db: Connection) -> list[tuple[Tie, bytes, list[str], bool]]:
    """Each note in force with its code and key words, and whether it was put where it is."""
    rows = db.execute(
        f"SELECT {ties.COLUMNS}, code, words,"
        " pinned OR (x, y, z) IN (SELECT x, y, z FROM landmarks)"
        " FROM ties JOIN codes USING (object) WHERE NOT retired ORDER BY plan, ties.id"
    )
    return [(Tie(*tie), code, words.split(), stays) for *tie, code, words, stays in rows]
