"""Finding what is wrong with a database, by building it again and comparing."""

from typing import NamedTuple

from fourdmem.engine import Engine
from fourdmem.errors import DamagedError
from fourdmem.palace.codes import rebuild_codes
from fourdmem.storage import objects
from fourdmem.storage.database import Connection
from fourdmem.storage.repair import tables
from fourdmem.storage.repair.problem import Problem, left_by
from fourdmem.storage.repair.replica import replay
from fourdmem.upkeep.search_tables import SEARCH_TABLES, list_uses, rebuild_search

_RECORD = {"loose", "packs", "events", "counters", "sqlite_sequence"}
_RESTORABLE = {"ties", "plans", "agents", "cells", "codes", "positions", "echoes"}
"""Where events are lost, these tables are recorded again or hold nothing that anyone wrote."""


class Findings(NamedTuple):
    objects: int
    events: int
    in_database: list[Problem]
    """What the copy puts right, or as right as it can be."""
    unreadable: list[Problem]
    loses_pages: bool
    """The old database may hold some of the record on pages that cannot be reached."""
    loses_state: bool
    """The old database still serves something that the copy lacks."""


def examine(engine: Engine, live: Connection, copy: Connection) -> Findings:
    """Fill the blank `copy` from one snapshot of `live`."""
    list_uses(live)
    live.execute("BEGIN")
    copy.execute("BEGIN")
    record = replay(live, copy)
    rebuild_codes(copy)
    broken, misdefined = tables.broken_tables(live, copy), tables.misdefined(live, copy)
    unreadable = {id_: problem for id_ in record.ids if (problem := _unreadable(copy, id_))}
    # What was worked out from a text that is now damaged cannot be worked out again.
    checkable = f"object NOT IN ({', '.join(map(str, unreadable))})"
    compared = set(tables.table_names(copy)) - _RECORD - SEARCH_TABLES
    compared |= set() if record.mended else {"packs"}
    differing = {
        name
        for name in compared
        if not tables.same_rows(live, copy, name, checkable if name == "codes" else "1")
    }
    search_is_sound = rebuild_search(engine, live, copy, broken, checkable)
    copy.commit()
    live.rollback()

    found = [Problem(f"the definition of {name} was damaged") for name in misdefined]
    found += [Problem(f"table {name}, or an index of it, was damaged") for name in broken if name]
    found += [Problem("the database's map of its pages was damaged")] * (broken == [""])
    found += record.mended
    if record.lost_events:
        found.append(Problem(f"events lost: {record.lost_events}", repaired=False))
    found += [
        Problem(f"table {name} did not follow from the record")
        for name in sorted(differing.difference(broken))
    ]
    found += [Problem("the search index did not match the notes")] * (not search_is_sound)
    return Findings(
        len(record.ids),
        record.events,
        found,
        list(unreadable.values()),
        loses_pages=bool(record.lost_events or (unreadable and "loose" in broken)),
        loses_state=bool(record.lost_events and differing - _RESTORABLE)
        or bool((record.lost_events or unreadable) and _RECORD.intersection(misdefined)),
    )


def _unreadable(db: Connection, id_: int) -> Problem | None:
    try:
        objects.get(db, id_)
    except DamagedError as error:
        return left_by(error)
    return None
