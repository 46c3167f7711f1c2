"""Paths: objects that list rooms, the names that they go by, and how often each was walked."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from fourdmem.errors import BadInputError
from fourdmem.storage import events, objects
from fourdmem.storage.database import Connection
from fourdmem.storage.events import Event
from fourdmem.storage.places import MAX_STOPS, Room, checked_name, checked_room, key_of

PATH = "path"


class PathRow(NamedTuple):
    name: str
    object: int
    oid: str
    rooms: list[Room]
    echo_count: int
    """How often these rooms were followed in this order, under any name."""


def save(db: Connection, name: str, rooms: Sequence[Room], time: int) -> None:
    stored = objects.put(db, PATH, json.dumps(rooms, separators=(",", ":")).encode())
    events.record(db, Event(time, "path", None, stored.id, {"name": name}))


def apply_path(db: Connection, event: Event) -> None:
    assert event.object is not None
    if stored := objects.intact(db, event.object):
        parse(stored.data)
    name = checked_name(event.data["name"])
    db.execute("REPLACE INTO paths VALUES (?, ?, ?)", (key_of(name), name, event.object))


def echo(db: Connection, path: PathRow, time: int) -> None:
    events.record(db, Event(time, "echo", None, path.object, {}))


def apply_echo(db: Connection, event: Event) -> None:
    db.execute(
        "INSERT INTO echoes VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
        (event.object,),
    )


def parse(data: bytes) -> list[Room]:
    rooms = [checked_room(room) for room in json.loads(data)]
    if not 1 <= len(rooms) <= MAX_STOPS:
        raise BadInputError(f"a path has 1 to {MAX_STOPS} stops, not {len(rooms)}")
    return rooms


def names(db: Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM paths ORDER BY key")]


def get(db: Connection, name: str) -> PathRow:
    name, id_, count = db.execute(
        "SELECT name, object, coalesce(count, 0) FROM paths LEFT JOIN echoes USING (object)"
        " WHERE key = ?",
        (key_of(name),),
    ).fetchone()
    stored = objects.get(db, id_)
    return PathRow(name, id_, stored.oid, parse(stored.data), count)


def every(db: Connection) -> list[PathRow]:
    return [get(db, name) for name in names(db)]
