"""The record of events. State changes only by recording one, so replaying them rebuilds it."""

import json
import struct
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from fourdmem.storage.database import Connection, add_to_counter

NUMBERS = struct.Struct("<3q")


class Event(NamedTuple):
    time: int
    verb: str
    plan: int | None
    object: int | None
    data: dict[str, Any]


class Verb(NamedTuple):
    """A kind of event."""

    applier: str
    """The function that brings the tables in line with one such event."""
    tables: tuple[str, ...]
    """All that it fills."""


VERBS = {
    "goal": Verb("storage.plans:apply_goal", ("plans", "agents")),
    "tie": Verb("storage.ties:apply_tie", ("ties", "cells")),
    "fact": Verb("facts.tables:apply_fact", ("fact_tellings", "facts")),
    "move": Verb("storage.places:apply_move", ("positions",)),
    "mark": Verb("storage.places:apply_mark", ("landmarks",)),
    "path": Verb("storage.paths:apply_path", ("paths",)),
    "echo": Verb("storage.paths:apply_echo", ("echoes",)),
    "cite": Verb("storage.citations:apply_cite", ("citations", "code_rooms")),
    "principle": Verb("storage.principles:apply_principle", ("principles",)),
}


def record(db: Connection, event: Event) -> None:
    db.execute(
        "INSERT INTO events (time, verb, plan, object, data, checksum) VALUES (?, ?, ?, ?, ?, ?)",
        _row(event),
    )
    apply(db, event)


def record_raw(db: Connection, raws: Iterable[bytes]) -> None:
    """Only for copying: add events as the bytes that their checksums cover, and apply none."""
    db.executemany(
        "INSERT INTO events (time, plan, object, verb, data, checksum)"
        " VALUES (?, nullif(?, 0), nullif(?, 0), ?, ?, ?)",
        (
            (*NUMBERS.unpack_from(raw), *raw[NUMBERS.size :].decode().split(" ", 1), checksum(raw))
            for raw in raws
        ),
    )


def _row(event: Event) -> tuple[object, ...]:
    data = json.dumps(event.data, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    numbers = NUMBERS.pack(event.time, event.plan or 0, event.object or 0)
    return (*event[:4], data, checksum(numbers + f"{event.verb} {data}".encode()))


def checksum(raw: bytes) -> int:
    """Signed, which SQLite stores in four bytes."""
    return zlib.crc32(raw) - 2**31


def apply(db: Connection, event: Event) -> None:
    _applier(event.verb)(db, event)


@cache
def _applier(verb: str) -> Callable[[Connection, Event], None]:
    module, function = VERBS[verb].applier.split(":")
    home = import_module(f"fourdmem.{module}")
    applier: Callable[[Connection, Event], None] = getattr(home, function)
    return applier


def replay(db: Connection, history: Iterable[Event], verbs: Collection[str]) -> None:
    """Empty the tables of these verbs, and fill them again from the whole history."""
    # A plan's row counts its ties.
    verbs = {*verbs, "tie"} if "goal" in verbs else verbs
    for table in [
        table for verb in reversed(VERBS) if verb in verbs for table in VERBS[verb].tables
    ]:
        db.execute(f"DELETE FROM {table}")
        db.execute("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
    for event in history:
        if event.verb in verbs:
            apply(db, event)


def select(db: Connection, where: str = "1", *values: object) -> Iterator[Event]:
    """The events that meet an SQL condition, in the order in which they were recorded."""
    rows = db.execute(
        f"SELECT time, verb, plan, object, data FROM events WHERE {where} ORDER BY seq", values
    )
    for time, verb, plan, object_, data in rows:
        yield Event(time, verb, plan, object_, json.loads(data))


def of_verb(db: Connection, verb: str) -> Iterator[Event]:
    return select(db, "verb = ?", verb)


def evidence_named(db: Connection) -> set[str]:
    """The oids of all evidence that any note rests on, or ever did."""
    citing = select(db, "instr(data, '\"evidence\"')")
    return {event.data["evidence"] for event in citing if "evidence" in event.data}


def last_number(db: Connection) -> int:
    """That of the latest event, even if it was erased. Numbers only rise."""
    row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'events'").fetchone()
    return row[0] if row else 0


def mentioned(db: Connection, first: int, last: int) -> set[int]:
    """The objects in this range of ids that some event speaks of."""
    query = "SELECT DISTINCT object FROM events WHERE object BETWEEN ? AND ?"
    return {id_ for (id_,) in db.execute(query, (first, last))}


def revise(db: Connection, seq: int, event: Event) -> None:
    """Only for erasing: put this in the place of the event with that number."""
    columns = "(time, verb, plan, object, data, checksum) = (?, ?, ?, ?, ?, ?)"
    db.execute(f"UPDATE events SET {columns} WHERE seq = ?", (*_row(event), seq))


def delete_about(db: Connection, id_: int) -> None:
    """Only for erasing: every event of that object, or in the plan that has it as its goal."""
    delete(db, "object = ?1 OR plan = ?1", id_)


def delete(db: Connection, where: str, *values: object) -> None:
    """Only for erasing. They are counted, so that `fsck` does not take them for lost."""
    count = db.execute(f"DELETE FROM events WHERE {where}", values).rowcount
    add_to_counter(db, "erased_events", count)
