"""Copying the record out of a database that may be damaged, and comparing its tables."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import starmap, zip_longest
from operator import eq
from typing import Any, NamedTuple

from fourdmem.errors import DamagedError
from fourdmem.storage import events, objects, ties
from fourdmem.storage.database import Connection, add_to_counter, as_bytes
from fourdmem.storage.events import NUMBERS, Event, checksum
from fourdmem.storage.packs.reader import Pack, PackName, parse_name

UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError)
"""How SQLite fails on a damaged page: its message may quote garbage, or a length may be wild."""
_LONGEST_GAP = 20_000
_EVENT_COLUMNS = ", ".join(
    [f"coalesce(CAST({name} AS INTEGER), 0)" for name in ("checksum", "time", "plan", "object")]
    + [as_bytes("verb", "data")]
)
_LOOSE_COLUMNS = as_bytes("oid", "type", "data")
_INSERT_LOOSE = "INSERT OR IGNORE INTO loose VALUES (?, ?, CAST(? AS TEXT), ?)"
_Row = tuple[bytes, bytes, bytes]
"""A loose object's oid, type and compressed bytes."""


class History(NamedTuple):
    events: list[tuple[int, bytes]]
    """Those that pass their checksum: the number of each, and the bytes that it covers."""
    lost: int

    def replayed(self) -> Iterator[Event]:
        for _, raw in self.events:
            time, plan, object_ = NUMBERS.unpack_from(raw)
            verb, _, data = raw[NUMBERS.size :].decode().partition(" ")
            yield Event(time, verb, plan or None, object_ or None, json.loads(data))

    def mentioned(self) -> set[int]:
        return {id_ for _, raw in self.events for id_ in NUMBERS.unpack_from(raw)[1:]} - {0}


class Replayed(NamedTuple):
    mended: list[str]
    """What was wrong with the record, and is right in the copy."""
    lost_events: int
    events: int
    ids: list[int]
    """Of the objects that are there, or should be."""
    sound: set[int]
    """The loose objects that were seen to match their oids."""


def replay(live: Connection, copy: Connection) -> Replayed:
    """Fill a blank database with the record, and with all that follows from its events."""
    history = read_history(live)
    wanted = history.mentioned()
    sound: set[int] = set()
    mended = [*_copy_pack_list(live, copy, wanted), *_copy_loose(live, copy, wanted, sound)]
    if history.lost:
        _restore_plans(live, copy, history)
    events.record_raw(copy, (raw for _, raw in history.events))
    for event in history.replayed():
        events.apply(copy, event)
    if history.lost:
        _restore_ties(live, copy)
    ids = sorted(wanted.union(objects.ids(copy)))
    mended += _set_counters(live, copy, ids)
    return Replayed(mended, history.lost, len(history.events), ids, sound)


def read_history(live: Connection) -> History:
    found: dict[tuple[int, bytes], None] = {}
    failed = 0
    for seq, expected, *numbers, verb, data in rows(live, "events", _EVENT_COLUMNS):
        raw = NUMBERS.pack(*numbers) + verb + b" " + data
        if checksum(raw) == expected:
            found[seq, raw] = None
        else:
            failed += 1
    # The count may be gone too, and a table that cannot be read must not pass for an empty one.
    broken_off = not readable(live, f"SELECT count(*), {_EVENT_COLUMNS} FROM events NOT INDEXED")
    return History(list(found), max(failed, _recorded(live) - len(found), int(broken_off)))


def is_readable(live: Connection) -> bool:
    """Whether every event is sound, and a row can be read for each object that they speak of."""
    history = read_history(live)
    with suppress(DamagedError, *UNREADABLE):
        for _ in live.execute(f"SELECT {as_bytes('data')} FROM loose"):
            pass
        return not history.lost and history.mentioned() <= {*objects.ids(live)}
    return False


def _recorded(live: Connection) -> int:
    """How many events there should be, or 0 if that cannot be read."""
    counts = readable(
        live,
        "SELECT CAST(seq - value AS INTEGER) FROM sqlite_sequence, counters"
        " WHERE sqlite_sequence.name = 'events' AND counters.name = 'erased_events'",
    )
    return (counts[0][0] or 0) if counts else 0


def _restore_plans(live: Connection, copy: Connection, history: History) -> None:
    opened = {event.plan for event in history.replayed() if event.verb == "goal"}
    for id_, created in rows(live, "plans", "created"):
        if id_ not in opened:
            events.record(copy, Event(created, "goal", id_, None, {}))


def _restore_ties(live: Connection, copy: Connection) -> None:
    """The events are gone, but the state that they led to can be recorded again."""
    there = {row[1] for row in readable(live, "PRAGMA table_info(ties)")}
    fields = [field for field in ties.Tie._fields if field in there]
    for _, last_event, *values in rows(live, "ties", ", ".join(["last_event", *fields])):
        with suppress(sqlite3.IntegrityError, TypeError):
            tie = ties.Tie(**dict(zip(fields, values, strict=True)))
            if ties.get(copy, tie.plan, tie.object) != tie:
                ties.save(copy, tie, last_event)


def _set_counters(live: Connection, copy: Connection, ids: list[int]) -> list[str]:
    highest = max([0, *ids[-1:], *(pack.name.last for pack in objects.listed_packs(copy))])
    copy.execute("DELETE FROM sqlite_sequence WHERE name = 'loose'")
    copy.execute("INSERT INTO sqlite_sequence VALUES ('loose', ?)", (highest,))
    whole = "SELECT name, value FROM counters WHERE typeof(value) = 'integer' AND value >= 0"
    counters = dict(readable(live, whole))
    # The old generation may be unreadable, but it cannot have counted as fast as the clock.
    add_to_counter(copy, "generation", time.time_ns() // 1000)
    add_to_counter(copy, "scrub_due", bool(counters.get("scrub_due")))
    query = "SELECT max(CAST(seq AS INTEGER)) FROM sqlite_sequence WHERE name = 'loose'"
    issued = max([0, *(seq or 0 for (seq,) in readable(live, query))])
    if issued < highest or not counters.keys() >= {"generation", "erased_events", "scrub_due"}:
        return ["a counter was damaged"]
    return []


def _copy_pack_list(live: Connection, copy: Connection, wanted: set[int]) -> Iterator[str]:
    """An unlisted pack is taken back if it alone has a wanted object; else a kill left it."""
    listed = []
    for _, name in rows(live, "packs", as_bytes("name")):
        with suppress(DamagedError):
            listed.append(Pack(copy.packs.folder, parse_name(name.decode(errors="replace"))))
    strays = [pack for pack in copy.packs.lying() if all(pack.name != p.name for p in listed)]
    unplaced = (
        wanted.difference(
            (id_ for id_, _ in rows(live, "loose", "0")),
            *(pack.ids() for pack in listed if pack.file.exists()),
        )
        if strays
        else set()
    )
    for stray in sorted(strays, key=lambda pack: pack.name.first - pack.name.last):
        rivals = [pack for pack in listed if _overlap(pack.name, stray.name)]
        if not unplaced.isdisjoint(stray.ids()) and not any(p.file.exists() for p in rivals):
            listed = [pack for pack in listed if pack not in rivals] + [stray]
            yield f"the list of packs lacked {stray.file.name}"
    objects.swap_packs(copy, [], list({pack.name.last: pack for pack in listed}.values()))


def _overlap(one: PackName, other: PackName) -> bool:
    return one.first <= other.last and other.first <= one.last


def _copy_loose(
    live: Connection, copy: Connection, wanted: set[int], sound: set[int]
) -> Iterator[str]:
    """Yields what was mended, and fills `sound`. The index of oids is a second witness."""
    query = f"SELECT {as_bytes('oid')}, id FROM loose INDEXED BY sqlite_autoindex_loose_1"
    id_by_oid = dict(readable(live, query))
    oid_by_id = {id_: oid for oid, id_ in id_by_oid.items()}
    found, unsound = _loose_rows(live, wanted, {id_ for id_ in oid_by_id if isinstance(id_, int)})
    packed = (pack.ids() for pack in objects.listed_packs(copy))
    missing = wanted.difference(found, *packed)
    types = {type_ for _, type_, _ in found.values()} | {objects.NOTE.encode()}
    copied = []
    for id_, (oid, type_, data) in found.items():
        own_id = id_by_oid[oid] if id_by_oid.get(oid) in missing else id_
        if id_ in unsound:
            oid = oid_by_id.get(id_, oid)
            if fitting := [other for other in types if _is_sound((oid, other, data))]:
                type_ = fitting[0]
                yield f"object {oid.hex()[: objects.SHORT_OID]} had the wrong oid or type"
        elif own_id != id_:
            yield f"object {oid.hex()[: objects.SHORT_OID]} had the wrong number"
        else:
            sound.add(id_)
        copied.append((own_id, oid, type_, data))
    # An oid without bytes names what was destroyed, and lets the same text heal it.
    copied += [(id_, oid_by_id[id_], objects.NOTE.encode(), b"") for id_ in missing & {*oid_by_id}]
    copy.executemany(_INSERT_LOOSE, copied)


def _loose_rows(
    live: Connection, wanted: set[int], indexed: set[int]
) -> tuple[dict[int, _Row], set[int]]:
    """The rows, and which are unsound. One under a number that nothing knows is stray bytes."""
    found: dict[int, _Row] = {}
    unsound = set()
    for id_, oid, type_, data in rows(live, "loose", _LOOSE_COLUMNS):
        if _is_sound((oid, type_, data)):
            found[id_] = oid, type_, data
            unsound.discard(id_)
        elif id_ not in found and (id_ in wanted or id_ in indexed):
            found[id_] = oid, type_, data
            unsound.add(id_)
    for id_ in indexed - found.keys():
        # With the plus, SQLite walks past a wild cell, where a binary search would go astray.
        for key in ("id", "+id"):
            query = f"SELECT {_LOOSE_COLUMNS} FROM loose NOT INDEXED WHERE {key} = {id_} LIMIT 1"
            for row in filter(_is_sound, readable(live, query)):
                found[id_] = row
    return found, unsound


def _is_sound(row: _Row) -> bool:
    try:
        objects.unpacked(0, *row)
    except DamagedError:
        return False
    return True


def rows(db: Connection, table: str, columns: str) -> Iterator[tuple[Any, ...]]:
    """The rowid and the columns of each readable row, stepping over pages that are not."""
    # With `rowid > last`, SQLite would first visit the page that holds `last`, which may be bad.
    query = f"SELECT rowid, {columns} FROM {table} NOT INDEXED WHERE rowid >= ? + 1 LIMIT ?"
    last = misses = 0
    while misses < _LONGEST_GAP:
        start = last
        try:
            # Python drops the row before an error, so after one we ask for a single row.
            for row in db.execute(query, (start, 1 if misses else -1)):
                last = max(last, row[0])
                yield row
            if not misses or last == start:
                return
            misses = 0
        except UNREADABLE:
            last += misses > 0
            misses += 1


def readable(db: Connection, query: str) -> list[tuple[Any, ...]]:
    """The rows up to the first error."""
    found: list[tuple[Any, ...]] = []
    with suppress(*UNREADABLE):
        found.extend(db.execute(query))
    return found


def table_names(db: Connection) -> list[str]:
    query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage ORDER BY rowid"
    return [name for (name,) in db.execute(query)]


def row_count(db: Connection, table: str) -> int:
    """0 if the table is missing or cannot be read."""
    return sum(count for (count,) in readable(db, f"SELECT count(*) FROM {table}"))


def broken_tables(live: Connection, blank: Connection) -> list[str]:
    """What SQLite's own check finds fault with. An empty name stands for pages of no table."""
    if _passes(live, "PRAGMA integrity_check(1)"):
        return []
    tables = blank.execute("SELECT name, rootpage FROM sqlite_schema WHERE type = 'table'")
    failed = [row for row in tables if not _passes(live, f"PRAGMA integrity_check({row[0]})")]
    # From 3.44 on it also looks into a full-text table, which has no pages and a check of its own.
    return [name for name, has_pages in failed if has_pages] if failed else [""]


def _passes(live: Connection, check: str) -> bool:
    return readable(live, check) == [("ok",)]


def misdefined(live: Connection, blank: Connection) -> list[str]:
    """The tables, indexes and triggers that are not declared as in the blank database."""
    query = f"SELECT {as_bytes('name', 'type', 'tbl_name', 'sql')} FROM sqlite_schema"
    found = readable(live, query)
    return [row[0].decode() for row in blank.execute(query) if row not in found]


def same_rows(live: Connection, copy: Connection, table: str, where: str) -> bool:
    columns = _meaningful_columns(copy, table)
    return agree(live, copy, f"SELECT {columns} FROM {table} NOT INDEXED WHERE {where}")


def agree(live: Connection, copy: Connection, query: str) -> bool:
    """Whether the query gives the same rows in both, in any order."""
    with suppress(*UNREADABLE):
        # Rows nearly always come in the same order, and comparing them so is far quicker.
        in_order = all(starmap(eq, zip_longest(live.execute(query), copy.execute(query))))
        return in_order or _fingerprint(live, query) == _fingerprint(copy, query)
    return False


def _fingerprint(db: Connection, query: str) -> int:
    return sum(map(hash, map(repr, db.execute(query))))


def _meaningful_columns(copy: Connection, table: str) -> str:
    """A key that merely counts insertions differs once rows have been erased."""
    (sql,) = copy.execute("SELECT sql FROM sqlite_schema WHERE name = ?", (table,)).fetchone()
    columns = copy.execute("SELECT name, pk FROM pragma_table_info(?)", (table,))
    return ", ".join(f'"{name}"' for name, key in columns if not (key and "AUTOINCREMENT" in sql))
