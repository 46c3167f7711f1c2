"""The record of events. State changes only by recording one, so replaying them rebuilds it."""

import json
import struct
import zlib
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, NamedTuple

from fourdmem.storage.database import Connection

NUMBERS = struct.Struct("<3q")


class Event(NamedTuple):
    time: int
    verb: str
    plan: int | None
    object: int | None
    data: dict[str, Any]


_APPLIERS = {
    "goal": "storage.plans:apply_goal",
    "tie": "storage.ties:apply_tie",
    "fact": "facts.tables:apply_fact",
    "move": "storage.places:apply_move",
    "mark": "storage.places:apply_mark",
    "path": "storage.paths:apply_path",
    "echo": "storage.paths:apply_echo",
    "principle": "storage.principles:apply_principle",
}
"""Each verb, and the function that brings the state tables in line with it."""


def record(db: Connection, event: Event) -> None:
    data = json.dumps(event.data, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    numbers = NUMBERS.pack(event.time, event.plan or 0, event.object or 0)
    db.execute(
        "INSERT INTO events (time, verb, plan, object, data, checksum) VALUES (?, ?, ?, ?, ?, ?)",
        (*event[:4], data, checksum(numbers + f"{event.verb} {data}".encode())),
    )
    apply(db, event)


def checksum(raw: bytes) -> int:
    """Signed, which SQLite stores in four bytes."""
    return zlib.crc32(raw) - 2**31


def apply(db: Connection, event: Event) -> None:
    module, function = _APPLIERS[event.verb].split(":")
    applier: Callable[[Connection, Event], None]
    applier = getattr(import_module(f"fourdmem.{module}"), function)
    applier(db, event)


def select(db: Connection, where: str = "1", *values: object) -> Iterator[Event]:
    """The events that meet an SQL condition, in the order in which they were recorded."""
    rows = db.execute(
        f"SELECT time, verb, plan, object, data FROM events WHERE {where} ORDER BY seq", values
    )
    for time, verb, plan, object_, data in rows:
        yield Event(time, verb, plan, object_, json.loads(data))
