"""Working out again all that follows from the record, for a migration and for a repair."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, TypeVar

from fourdmem.errors import UnavailableError
from fourdmem.palace.codes import rebuild_codes
from fourdmem.search.check import sound_vectors
from fourdmem.search.index import Index
from fourdmem.storage import events, salvage
from fourdmem.storage.database import Connection, Database

T = TypeVar("T")


def derive_from_texts(database: Database, db: Connection, codes: Sequence[tuple[Any, ...]]) -> None:
    """Fill anew each table that is worked out from the texts of the notes, but for the vectors."""
    rebuild_codes(db, codes)
    Index(database).rebuild(db)


def rederive(database: Database, db: Connection) -> None:
    """In place, inside the caller's transaction. The vectors that are sound are kept."""
    history = salvage.read_history(db)
    # Where events are lost, the tables may be all that is left of them: that is for `fsck`.
    verbs = [
        name
        for name, verb in events.VERBS.items()
        if not (history.lost and salvage.row_count(db, verb.tables[0]))
    ]
    events.replay(db, history.replayed(), verbs)
    vectors = sound_vectors(db)
    derive_from_texts(database, db, [])
    vectors.put_into(db)


def readable_copy(database: Database) -> Connection:
    """All that can be read of the store, in the present format, in a temporary database."""
    copy = database.blank()
    with database.examining() as live, copy:
        live.execute("BEGIN")
        copy.execute("BEGIN")
        salvage.replay(live, copy)
        derive_from_texts(database, copy, [])
        sound_vectors(live).put_into(copy)
    return copy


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
        database.turn(),
        database.examining() as target,
        database.examining() as live,
        closing(database.blank()) as copy,
    ):
        copy.backup(target, pages=1, progress=after_step)
    return built[0]
