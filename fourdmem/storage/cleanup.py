"""Taking turns at upkeep, and removing from the disk what the store no longer uses."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from fourdmem.errors import DamagedError, UnavailableError
from fourdmem.storage import objects
from fourdmem.storage.database import (
    BUSY_SECONDS,
    DATABASE_NAME,
    Connection,
    Database,
    add_to_counter,
    counter,
)
from fourdmem.storage.packs.repack import mentioned
from fourdmem.storage.packs.writer import DRAFT_NAME, sync_folder

KEPT_NAME = f"{DATABASE_NAME}.damaged"
"""How the copies start that `fsck` keeps of a database which it could not read whole."""
TIDY_SECONDS = 2
SCRUB_SECONDS = 30
_ATTEMPT_MILLISECONDS = 200


@contextmanager
def upkeep_lock(database: Database) -> Iterator[None]:
    """One of gc, forget and fsck at a time. Readers and writers never take it."""
    lock = FileLock(f"{database.file}.upkeep", BUSY_SECONDS, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise UnavailableError("another gc, forget or fsck is still at work: try later") from None
    except OSError as error:
        raise UnavailableError(
            f"cannot write to the store at {database.folder}: {error.strerror}"
        ) from error
    try:
        yield
    finally:
        lock.release()


def tidy(database: Database) -> None:
    """Give free space back. What a slow reader may still need waits for the next time."""
    with database.connected() as db:
        db.executescript("PRAGMA incremental_vacuum")
    if _empty_log(database, TIDY_SECONDS):
        with database.reading() as db:
            _sweep(db)


def owe_scrub(db: Connection) -> None:
    add_to_counter(db, "scrub_due", 1)


def scrub_if_due(database: Database) -> None:
    """Leave no copy of deleted rows or replaced packs. The debt outlives a kill."""
    with database.connected() as db:
        due = counter(db, "scrub_due")
        if not due:
            return
        # `secure_delete` is not enough: a page that was split keeps stale cells in its free part.
        db.execute("VACUUM")
    if not _empty_log(database, SCRUB_SECONDS):
        raise UnavailableError(
            "a forgotten note is still on the disk, since another process is in a long read:"
            " run `fourdmem gc` when it has finished"
        )
    for copy in database.folder.glob(f"{KEPT_NAME}*"):
        copy.unlink()
    with database.writing() as db:
        if not _sweep(db):
            raise DamagedError("a forgotten note may still be in a stray pack: run `fourdmem fsck`")
        add_to_counter(db, "scrub_due", -due)


def _empty_log(database: Database, seconds: float) -> bool:
    """Once it is empty, nobody reads an older snapshot. Short attempts let writers go on."""
    deadline = time.monotonic() + seconds
    while True:
        with database.connected() as db:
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
    folder = db.shelf.folder
    listed = {pack.name for pack in db.shelf.packs()}
    kept = 0
    for pack in db.shelf.lying():
        if pack.name not in listed:
            if all(objects.exists(db, id_) for id_ in mentioned(db, pack) if pack.holds(id_)):
                pack.index_file.unlink(missing_ok=True)
                pack.file.unlink()
            else:
                kept += 1
    (folder / DRAFT_NAME).unlink(missing_ok=True)
    if folder.is_dir():
        sync_folder(folder)
    return not kept
