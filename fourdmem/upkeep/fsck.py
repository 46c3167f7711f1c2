"""`fsck`: name all damage, repair what can be repaired, and destroy nothing that cannot."""

import os
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from fourdmem.engine import Engine
from fourdmem.errors import DamagedError, UnavailableError
from fourdmem.palace.codes import SOUND_CODES
from fourdmem.search import check as search
from fourdmem.storage import events, objects, salvage
from fourdmem.storage.cleanup import KEPT_NAME, scrub_if_due, tidy, upkeep_lock
from fourdmem.storage.database import Connection, Database
from fourdmem.storage.migrations import format_of
from fourdmem.storage.packs.reader import Fault
from fourdmem.storage.packs.writer import write_file
from fourdmem.storage.repack import pack_loose
from fourdmem.storage.schema import CACHE_TABLES, FORMAT, RECORD_TABLES
from fourdmem.upkeep.rebuild import derive_from_texts, replace_database

_RESTORABLE = {
    "ties",
    "plans",
    "agents",
    "cells",
    "codes",
    "code_checksums",
    "positions",
    "echoes",
    "citations",
    "code_rooms",
}
"""Where events are lost, these tables are recorded again or hold nothing that anyone wrote."""


@dataclass(frozen=True)
class Problem:
    """One piece of damage."""

    what: str
    """What was wrong, in a line."""
    repaired: bool = True
    """Whether it is right again now."""


@dataclass(frozen=True)
class Checked:
    """What `fsck` found."""

    objects: int
    """How many notes, goals and other texts the store holds, or should hold."""
    events: int
    """How many sound events it holds."""
    problems: list[Problem]
    """Empty if the store was sound."""

    @property
    def sound(self) -> bool:
        """Whether the store is sound now, after any repairs."""
        return all(problem.repaired for problem in self.problems)


class _Findings(NamedTuple):
    objects: int
    events: int
    in_database: list[Problem]
    """What the copy puts right, or as right as it can be."""
    unreadable: list[Problem]
    loses_pages: bool
    """The old database may hold some of the record on pages that cannot be reached."""
    loses_state: bool
    """The old database still serves something that the copy lacks."""


def check(engine: Engine) -> Checked:
    database = engine.database
    if not database.exists():
        with database.reading() as db:
            missing = [Problem(f"{database.file.name} is missing", repaired=False)]
            return Checked(0, 0, missing if db.packs.lying() else [])
    writable = os.access(database.folder, os.W_OK)
    with upkeep_lock(database) if writable else nullcontext():
        try:
            found, in_packs = _look(database)
        except DamagedError as error:
            return Checked(0, 0, [_left_by(error)])
        named = [*(Problem(fault.what) for fault in in_packs), *found.in_database]
        problems = [replace(problem, repaired=False) for problem in named] + found.unreadable
        try:
            problems = _repair(engine, found, in_packs) if writable else problems
        except UnavailableError as error:
            problems.append(_left_by(error))
        return Checked(found.objects, found.events, problems)


def _left_by(error: Exception) -> Problem:
    return Problem(str(error).removesuffix(": run `fourdmem fsck`"), repaired=False)


def _look(database: Database) -> tuple[_Findings, list[Fault]]:
    with database.examining() as live, closing(database.blank()) as copy:
        return _examine(database, live, copy), _pack_faults(copy)


def _pack_faults(db: Connection) -> list[Fault]:
    return [fault for pack in objects.listed_packs(db) for fault in pack.faults()]


def _examine(
    database: Database, live: Connection, copy: Connection, *, with_vectors: bool = False
) -> _Findings:
    """Fill the blank `copy` from one snapshot of `live`, and compare the two."""
    search.list_uses(live)
    live.execute("BEGIN")
    copy.execute("BEGIN")
    record = salvage.replay(live, copy)
    unseen = (id_ for id_ in record.ids if id_ not in record.sound)
    unreadable = {id_: problem for id_ in unseen if (problem := _unreadable(copy, id_))}
    # What was worked out from a text that is now damaged cannot be worked out again.
    checkable = f"object NOT IN ({', '.join(map(str, unreadable))})"
    codes = salvage.readable(live, SOUND_CODES)
    # SQLite checks the live database on another core, while Python fills the copy.
    with closing(database.blank(format_of(live))) as blank, ThreadPoolExecutor(1) as aside:
        misdefined = salvage.misdefined(live, blank)
        pages = aside.submit(salvage.broken_tables, live, blank)
        uses = aside.submit(search.sound_uses, database, live, checkable)
        derive_from_texts(database, copy, codes)
    broken = pages.result()
    vectors_are_broken = not search.VECTOR_TABLES.isdisjoint(broken)
    if with_vectors and not vectors_are_broken:
        search.sound_vectors(live).put_into(copy)
    compared = set(salvage.table_names(copy)) - RECORD_TABLES - CACHE_TABLES - search.SEARCH_TABLES
    compared |= set() if record.mended else {"packs"}
    if format_of(live) == FORMAT:
        replayed = {"packs"}.union(*(verb.tables for verb in events.VERBS.values()))
        differing = {
            name
            for name in compared
            if not salvage.same_rows(live, copy, name, "1" if name in replayed else checkable)
        }
        search_is_sound = not vectors_are_broken and search.search_agrees(
            live, uses.result(), copy, checkable
        )
        differing = {name.replace("code_checksums", "codes") for name in differing}
    else:
        # An older format derived other rows. All that matters is whether some would be lost.
        count, search_is_sound = salvage.row_count, True
        shrunk = {name for name in compared if count(live, name) > count(copy, name)}
        differing = shrunk if record.lost_events else set()
    copy.commit()
    live.rollback()

    found = [Problem(f"the definition of {name} was damaged") for name in misdefined]
    found += [Problem(f"table {name}, or an index of it, was damaged") for name in broken if name]
    found += [Problem("the database's map of its pages was damaged")] * (broken == [""])
    found += map(Problem, record.mended)
    if record.lost_events:
        found.append(Problem(f"events lost: {record.lost_events}", repaired=False))
    found += [
        Problem(f"table {name} did not follow from the record")
        for name in sorted(differing.difference(broken))
    ]
    found += [Problem("the search index did not match the notes")] * (not search_is_sound)
    return _Findings(
        len(record.ids),
        record.events,
        found,
        list(unreadable.values()),
        loses_pages=bool(record.lost_events or (unreadable and "loose" in broken)),
        loses_state=bool(record.lost_events and differing - _RESTORABLE)
        or bool((record.lost_events or unreadable) and RECORD_TABLES.intersection(misdefined)),
    )


def _unreadable(db: Connection, id_: int) -> Problem | None:
    try:
        objects.get(db, id_)
    except DamagedError as error:
        return _left_by(error)
    return None


def _repair(engine: Engine, found: _Findings, in_packs: list[Fault]) -> list[Problem]:
    database = engine.database
    for fault in in_packs:
        if fault.content is not None:
            write_file(fault.file, fault.content)
    in_database = []
    if found.in_database:
        in_database = replace_database(database, lambda live, copy: _rebuild(database, live, copy))
    scrub_if_due(database)
    remaining = set()
    if any(fault.content is None for fault in in_packs):
        # A ruined pack can be written anew once the notes that it lost have been stored again.
        with suppress(DamagedError):
            pack_loose(database)
        with database.reading() as db:
            remaining = {fault.file for fault in _pack_faults(db)}
    problems = [Problem(fault.what, fault.file not in remaining) for fault in in_packs]
    if in_database and (model := engine.model()):
        engine.index.catch_up(model)
    if problems or in_database:
        tidy(database)
    return problems + in_database + found.unreadable


def _rebuild(database: Database, live: Connection, copy: Connection) -> list[Problem]:
    found = _examine(database, live, copy, with_vectors=True)
    if found.loses_state:
        raise DamagedError("the database was left as it is, since rebuilding it would lose more")
    if found.loses_pages:
        kept = f"some pages could not be read: the old database is in {_keep_aside(live)}"
        return [*found.in_database, Problem(kept, repaired=False)]
    return found.in_database


def _keep_aside(live: Connection) -> Path:
    """A page-for-page copy, for a tool such as `sqlite3 .recover` to try."""
    with tempfile.NamedTemporaryFile(dir=live.folder, prefix=f"{KEPT_NAME}-", delete=False) as file:
        path = Path(file.name)
    with closing(sqlite3.connect(path)) as kept:
        live.backup(kept)
    return path
