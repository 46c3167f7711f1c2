"""`fsck`: name all damage, repair what can be repaired, and destroy nothing that cannot."""

import os
from contextlib import closing, nullcontext, suppress
from typing import NamedTuple

from fourdmem.engine import Engine
from fourdmem.errors import DamagedError, UnavailableError
from fourdmem.storage.cleanup import scrub_if_due, tidy, upkeep_lock
from fourdmem.storage.database import Connection, Database
from fourdmem.storage.packs.repack import pack_loose
from fourdmem.storage.packs.writer import write_file
from fourdmem.storage.repair.pack_files import Fault, faults
from fourdmem.storage.repair.problem import Problem, left_by
from fourdmem.storage.repair.replica import keep_aside, replace_database
from fourdmem.upkeep.findings import Findings, examine


class Checked(NamedTuple):
    objects: int
    events: int
    problems: list[Problem]
    """Empty if the store was sound."""


def check(engine: Engine) -> Checked:
    database = engine.database
    if not database.file.exists():
        return _check_without_database(database)
    writable = os.access(database.folder, os.W_OK)
    with upkeep_lock(database) if writable else nullcontext():
        try:
            found, in_packs = _look(engine)
        except DamagedError as error:
            return Checked(0, 0, [left_by(error)])
        problems = _not_repaired(found, in_packs)
        try:
            problems = _repair(engine, found, in_packs) if writable else problems
        except UnavailableError as error:
            problems.append(left_by(error))
        return Checked(found.objects, found.events, problems)


def _check_without_database(database: Database) -> Checked:
    with database.reading() as db:
        missing = [Problem(f"{database.file.name} is missing", repaired=False)]
        return Checked(0, 0, missing if db.shelf.lying() else [])


def _look(engine: Engine) -> tuple[Findings, list[Fault]]:
    with engine.database.examining() as live, closing(engine.database.blank()) as copy:
        return examine(engine, live, copy), _pack_faults(copy)


def _pack_faults(db: Connection) -> list[Fault]:
    return [fault for pack in db.shelf.packs() for fault in faults(pack)]


def _not_repaired(found: Findings, in_packs: list[Fault]) -> list[Problem]:
    problems = [*(fault.problem for fault in in_packs), *found.in_database, *found.unreadable]
    return [problem._replace(repaired=False) for problem in problems]


def _repair(engine: Engine, found: Findings, in_packs: list[Fault]) -> list[Problem]:
    database = engine.database
    for fault in in_packs:
        if fault.content is not None:
            write_file(fault.file, fault.content)
    in_database = []
    if found.in_database:
        in_database = replace_database(database, lambda live, copy: _rebuild(engine, live, copy))
    scrub_if_due(database)
    problems = [fault.problem for fault in in_packs]
    if not all(problem.repaired for problem in problems):
        # A ruined pack can be written anew once the notes that it lost have been stored again.
        with suppress(DamagedError):
            pack_loose(database)
        with database.reading() as db:
            remaining = {fault.file for fault in _pack_faults(db)}
        problems = [f.problem._replace(repaired=f.file not in remaining) for f in in_packs]
    if in_database and (model := engine.model()):
        engine.index.catch_up(model)
    if problems or in_database:
        tidy(database)
    return problems + in_database + found.unreadable


def _rebuild(engine: Engine, live: Connection, copy: Connection) -> list[Problem]:
    found = examine(engine, live, copy)
    if found.loses_state:
        raise DamagedError("the database was left as it is, since rebuilding it would lose more")
    if found.loses_pages:
        kept = Problem(f"some pages could not be read: the old database is in {keep_aside(live)}")
        return [*found.in_database, kept._replace(repaired=False)]
    return found.in_database
