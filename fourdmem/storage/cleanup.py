"""Taking turns at upkeep, erasing, and removing from the disk what the store no longer uses."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fourdmem.errors import DamagedError, NotFoundError, UnavailableError
from fourdmem.storage import events, objects
from fourdmem.storage.database import (
    BUSY_SECONDS,
    Connection,
    Database,
    add_to_counter,
    counter,
    next_generation,
)
from fourdmem.storage.events import Event
from fourdmem.storage.location import DATABASE_NAME, PENDING_NAME
from fourdmem.storage.packs.writer import DRAFT_NAME
from fourdmem.storage.salvage import read_history, table_names
from fourdmem_harness.files import sync_folder

KEPT_NAME = f"{DATABASE_NAME}.damaged"
"""How the copies start that `fsck` keeps of a database which it could not read whole."""
VIEW_NAME = f"{DATABASE_NAME}.view.html"
"""The page that `view` writes beside the store. Its name keeps it out of git."""
TIDY_SECONDS = 2
SCRUB_SECONDS = 30
_ATTEMPT_MILLISECONDS = 200


@contextmanager
def upkeep_lock(database: Database) -> Iterator[None]:
    """One of gc, forget and fsck at a time. Readers and writers never take it."""
    from filelock import FileLock, Timeout

    lock = FileLock(f"{database.file}.upkeep", BUSY_SECONDS, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise UnavailableError("another gc, forget or fsck is still at work: try later") from None
    except OSError as error:
        raise database.unwritable(error) from error
    try:
        yield
    finally:
        lock.release()


def erase(database: Database, chosen: Callable[[Event], bool]) -> int:
    """Erase these events and all that followed from them, from every file. Says how many went."""
    if not database.exists():
        return 0
    with erasing(database) as db:
        return revise_history(db, lambda event: None if chosen(event) else event)


@contextmanager
def erasing(database: Database) -> Iterator[Connection]:
    """A write. Once the block has ended, no file of the store holds what it deleted."""
    if database.folder.name == PENDING_NAME:
        raise UnavailableError("nothing can be erased from here: git's folder is read-only")
    with upkeep_lock(database):
        try:
            with database.writing() as db:
                before = db.total_changes
                yield db
                if db.total_changes != before:
                    next_generation(db)
                    owe_scrub(db)
        except NotFoundError:
            # An earlier try may have been killed after its transaction.
            scrub_if_due(database)
            raise
        scrub_if_due(database)


def revise_history(db: Connection, revise: Callable[[Event], Event | None]) -> int:
    """Put what `revise` returns in the place of each event, and rebuild what follows from them.

    None deletes the event. Says how many changed. For use inside `erasing`.
    """
    history = read_history(db)
    if history.lost:
        raise DamagedError("some events are damaged, so none can be erased: run `fourdmem fsck`")
    kept, changed = [], []
    for (seq, _), event in zip(history.events, history.replayed(), strict=True):
        revised = revise(event)
        if revised is None:
            events.delete(db, "seq = ?", seq)
        else:
            kept.append(revised)
            if revised != event:
                events.revise(db, seq, revised)
        changed += [event.verb] * (revised != event)
    events.replay(db, kept, set(changed))
    return len(changed)


def delete_rows(db: Connection, column: str, value: int | str) -> None:
    """Delete what any table but the events holds under this id or name in a column so called."""
    declared = "INTEGER" if isinstance(value, int) else "TEXT"
    query = "SELECT 1 FROM pragma_table_info(?) WHERE name = ? AND type = ?"
    for table in table_names(db):
        if table != "events" and db.execute(query, (table, column, declared)).fetchall():
            db.execute(f"DELETE FROM {table} WHERE {column} = ?", (value,))


def tidy(database: Database) -> None:
    """Give free space back. What a slow reader may still need waits for the next time."""
    with database.connected() as db, database.turn():
        db.executescript("PRAGMA incremental_vacuum")
    if _empty_log(database, TIDY_SECONDS):
        with database.reading() as db:
            _sweep(db)


def owe_scrub(db: Connection) -> None:
    add_to_counter(db, "scrub_due", 1)


def scrub_if_due(database: Database) -> None:
    """Leave no copy of deleted rows or replaced packs. The debt outlives a kill."""
    with database.connected(create=True) as db:
        due = counter(db, "scrub_due")
        if not due:
            return
        # `secure_delete` is not enough: a page that was split keeps stale cells in its free part.
        with database.turn():
            db.execute("VACUUM")
    if not _empty_log(database, SCRUB_SECONDS):
        raise UnavailableError(
            "a forgotten note is still on the disk, since another process is in a long read:"
            " run `fourdmem gc` when it has finished"
        )
    for copy in database.folder.glob(f"{KEPT_NAME}*"):
        copy.unlink()
    (database.folder / VIEW_NAME).unlink(missing_ok=True)
    with database.writing() as db:
        if not _sweep(db):
            raise DamagedError("a forgotten note may still be in a stray pack: run `fourdmem fsck`")
        add_to_counter(db, "scrub_due", -due)


def _empty_log(database: Database, seconds: float) -> bool:
    """Once it is empty, nobody reads an older snapshot. Short attempts let writers go on."""
    deadline = time.monotonic() + seconds
    while True:
        with database.connected() as db, database.turn():
            db.execute(f"PRAGMA busy_timeout = {_ATTEMPT_MILLISECONDS}")
            try:
                busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
        if not busy or time.monotonic() > deadline:
            return not busy
        time.sleep(_ATTEMPT_MILLISECONDS / 1000)


def _sweep(db: Connection) -> bool:
    """Remove leftovers, and say whether all went. A note's only copy never does."""
    folder = db.packs.folder
    listed = {pack.name for pack in objects.listed_packs(db)}
    kept = 0
    for pack in db.packs.lying():
        if pack.name not in listed:
            mentioned = events.mentioned(db, pack.name.first, pack.name.last)
            if all(objects.exists(db, id_) for id_ in mentioned if pack.holds(id_)):
                pack.index_file.unlink(missing_ok=True)
                pack.file.unlink()
            else:
                kept += 1
    (folder / DRAFT_NAME).unlink(missing_ok=True)
    if folder.is_dir():
        sync_folder(folder)
    return not kept
