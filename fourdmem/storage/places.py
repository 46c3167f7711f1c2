"""Where each agent stands, how it got there, and the rooms that have names."""

import json
import unicodedata
from typing import NamedTuple

from fourdmem.errors import BadInputError
from fourdmem.lattice import Cell
from fourdmem.lattice.cells import inside
from fourdmem.storage import events
from fourdmem.storage.database import Connection
from fourdmem.storage.events import Event

Room = tuple[int, int, int]

MAX_STOPS = 64
MAX_NAME_LENGTH = 48
START = Cell(8, 8, 4, +1)
"""The middle of the palace, at the lowest valence of a good note."""


class Position(NamedTuple):
    cell: Cell
    trail: tuple[Room, ...]
    """The latest rooms walked since a path was saved, ending with this one."""

    def moved_to(self, cell: Cell) -> "Position":
        trail = self.trail if cell.room == self.cell.room else (*self.trail, cell.room)
        return Position(cell, trail[-MAX_STOPS:])


class LandmarkRow(NamedTuple):
    name: str
    room: Room


def arrived_at(cell: Cell) -> Position:
    return Position(cell, (cell.room,))


def checked_room(room: Room) -> Room:
    return Cell(*inside((*room, 0))).room


def checked_name(name: str) -> str:
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise BadInputError(f"a name takes 1 to {MAX_NAME_LENGTH} printable characters")
    return name


def key_of(name: str) -> str:
    """Names that differ only in case, spacing or Unicode form are one name."""
    return " ".join(unicodedata.normalize("NFKC", name.removeprefix("\ufeff")).casefold().split())


def agents(db: Connection) -> list[str]:
    """Those that have moved."""
    return [name for (name,) in db.execute("SELECT agent FROM positions")]


def position_of(db: Connection, agent: str) -> Position:
    row = db.execute("SELECT w, trail FROM positions WHERE agent = ?", (agent,)).fetchone()
    if row is None:
        return arrived_at(START)
    trail = tuple((x, y, z) for x, y, z in json.loads(row[1]))
    return Position(Cell(*trail[-1], row[0]), trail)


def move(db: Connection, agent: str, cell: Cell, time: int, *, afresh: bool = False) -> None:
    """Record that the agent stands there. With `afresh`, its trail starts anew."""
    data = {"agent": agent, "cell": cell} | ({"afresh": True} if afresh else {})
    events.record(db, Event(time, "move", None, None, data))


def apply_move(db: Connection, event: Event) -> None:
    agent, cell = event.data["agent"], Cell(*inside(event.data["cell"]))
    now = arrived_at(cell) if "afresh" in event.data else position_of(db, agent).moved_to(cell)
    db.execute("REPLACE INTO positions VALUES (?, ?, ?)", (agent, cell.w, json.dumps(now.trail)))


def mark(db: Connection, landmark: LandmarkRow, time: int) -> None:
    events.record(db, Event(time, "mark", None, None, landmark._asdict()))


def apply_mark(db: Connection, event: Event) -> None:
    name = checked_name(event.data["name"])
    db.execute(
        "REPLACE INTO landmarks VALUES (?, ?, ?, ?, ?)",
        (key_of(name), name, *checked_room(event.data["room"])),
    )


def landmarks(db: Connection, where: str = "1", *values: object) -> list[LandmarkRow]:
    """The landmarks that meet an SQL condition, by name."""
    rows = db.execute(f"SELECT name, x, y, z FROM landmarks WHERE {where} ORDER BY key", values)
    return [LandmarkRow(name, (x, y, z)) for name, x, y, z in rows]
