"""A store's database built anew from its record, and put in the place of the old one."""

import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from fourdmem.errors import UnavailableError
from fourdmem.storage import events, objects, ties
from fourdmem.storage.cleanup import KEPT_NAME
from fourdmem.storage.database import Connection, Database, add_to_counter
from fourdmem.storage.events import Event
from fourdmem.storage.repair.event_rows import History, read_history
from fourdmem.storage.repair.object_rows import copy_loose, copy_pack_list
from fourdmem.storage.repair.problem import Problem
from fourdmem.storage.repair.salvage import readable, rows

T = TypeVar("T")


class Replayed(NamedTuple):
    mended: list[Problem]
    """What was wrong with the record, and is right in the copy."""
    lost_events: int
    events: int
    ids: list[int]
    """Of the objects that are there, or should be."""


def replay(live: Connection, copy: Connection) -> Replayed:
    """Fill a blank database with the record, and with all that follows from its events."""
    history = read_history(live)
    wanted = history.mentioned()
    mended = [Problem(f"event {seq} had a flipped byte") for seq in history.mended]
    mended += copy_pack_list(live, copy, wanted)
    mended += copy_loose(live, copy, wanted)
    if history.lost:
        _restore_plans(live, copy, history)
    for event in history.replayed():
        events.record(copy, event)
    if history.lost:
        _restore_ties(live, copy)
    ids = sorted(wanted.union(objects.ids(copy)))
    mended += _set_counters(live, copy, ids)
    return Replayed(mended, history.lost, len(history.events), ids)


def _restore_plans(live: Connection, copy: Connection, history: History) -> None:
    opened = {event.plan for event in history.replayed() if event.verb == "goal"}
    for id_, created in rows(live, "plans", "created"):
        if id_ not in opened:
            events.record(copy, Event(created, "goal", id_, None, {}))


def _restore_ties(live: Connection, copy: Connection) -> None:
    """The events are gone, but the state that they led to can be recorded again."""
    for _, last_event, *fields in rows(live, "ties", f"last_event, {ties.COLUMNS}"):
        tie = ties.Tie(*fields)
        if ties.get(copy, tie.plan, tie.object) != tie:
            with suppress(sqlite3.IntegrityError):
                ties.save(copy, tie, last_event)


def _set_counters(live: Connection, copy: Connection, ids: list[int]) -> list[Problem]:
    highest = max([0, *ids[-1:], *(pack.name.last for pack in copy.shelf.packs())])
    copy.execute("DELETE FROM sqlite_sequence WHERE name = 'loose'")
    copy.execute("INSERT INTO sqlite_sequence VALUES ('loose', ?)", (highest,))
    whole = "SELECT name, value FROM counters WHERE typeof(value) = 'integer' AND value >= 0"
    counters = dict(readable(live, whole))
    # The old generation may be unreadable, but it cannot have counted as fast as the clock.
    add_to_counter(copy, "generation", time.time_ns() // 1000)
    add_to_counter(copy, "scrub_due", bool(counters.get("scrub_due")))
    query = "SELECT max(CAST(seq AS INTEGER)) FROM sqlite_sequence WHERE name = 'loose'"
    issued = max([0, *(seq or 0 for (seq,) in readable(live, query))])
    if issued < highest or counters.keys() != dict(copy.execute(whole)).keys():
        return [Problem("a counter was damaged")]
    return []


def replace_database(database: Database, build: Callable[[Connection, Connection], T]) -> T:
    """Overwrite every page with what `build(live, blank)` makes, in one transaction.

    SQLite's backup needs none of the old pages to be sound, and holds the write lock from its
    first step. Building after that step loses no one's write, and other processes stay open.
    """
    built: list[T] = []

    def after_step(status: int, *_: int) -> None:
        if status not in (sqlite3.SQLITE_OK, sqlite3.SQLITE_DONE):
            raise UnavailableError(f"cannot lock the store at {database.folder}")
        if not built:
            built.append(build(live, copy))

    with (
        database.examining() as target,
        database.examining() as live,
        closing(database.blank()) as copy,
    ):
        copy.backup(target, pages=1, progress=after_step)
    return built[0]


def keep_aside(live: Connection) -> Path:
    """A page-for-page copy, for a tool such as `sqlite3 .recover` to try."""
    with tempfile.NamedTemporaryFile(dir=live.folder, prefix=f"{KEPT_NAME}-", delete=False) as file:
        path = Path(file.name)
    with closing(sqlite3.connect(path)) as kept:
        live.backup(kept)
    return path
