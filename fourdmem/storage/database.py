"""The SQLite database of a store: making it, opening it, and transactions."""

import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from fourdmem.errors import BadInputError, DamagedError, FourdmemError, UnavailableError
from fourdmem.storage.location import DATABASE_NAME
from fourdmem.storage.migrations import format_of, migrate
from fourdmem.storage.schema import APPLICATION_ID, FORMAT, GUARD, schema_of

if TYPE_CHECKING:
    from fourdmem.storage.packs.reader import PackFolder

Purpose = Literal["read", "write", "whole"]
"""Why the store is wanted. Upkeep and export need the whole of it, wherever parts may lie."""

BUSY_SECONDS = 120
OLDEST_SQLITE = (3, 37, 1)
"""Before it `group_concat` stops at a zero byte, and before 3.35 our SQL does not parse."""
_IGNORED = f"/{DATABASE_NAME}*\n/packs/\n/.gitignore\n"
# On macOS a plain sync stops at the drive's cache. Elsewhere `fullfsync` does nothing.
_SETTINGS = """PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;"""
_SCRATCH_SETTINGS = """PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY;
    PRAGMA secure_delete = OFF; PRAGMA cache_size = -131072;"""
_REBUILDER = "fourdmem.upkeep.rebuild"
"""Loaded by name, as the appliers of events are: it knows every table, and is rarely needed."""


class Connection(sqlite3.Connection):
    folder: Path
    """The store's folder, for the files that lie beside the database."""
    epoch = 0
    """How often this process has found another database under the store's name."""

    @cached_property
    def packs(self) -> "PackFolder":
        from fourdmem.storage.packs.reader import PackFolder

        return PackFolder(self.folder)


class Database:
    """One connection, shared by threads in turn. Nothing is made on disk before the first write.

    Each transaction goes to the files that bear the store's name at that moment. For a store that
    can move, `follow` says which folder that is.
    """

    def __init__(self, folder: Path, follow: Callable[[Purpose], Path] | None = None) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise UnavailableError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and fourdmem needs"
                f" {'.'.join(map(str, OLDEST_SQLITE))} or later: use a newer Python"
            )
        self._point_at(folder.absolute())
        self._follow = follow
        self._lock = threading.RLock()
        self._connection: Connection | None = None
        self._turns: Connection | None = None
        self._turns_opened: os.stat_result | None = None
        self._epoch = 0
        self._writes = self._closed = self._is_old = False
        self._is_snapshot = False
        """The connection does not see what others write: it reads a copy, or without locks."""
        self._files: tuple[os.stat_result | None, ...] = (None, None)
        """The database and its log, as they were when the connection was opened."""
        self._last_written = 0
        nearest = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        if not nearest.is_dir():
            raise BadInputError(f"a store is a folder, but {nearest} is a file")
        # Damage is told at each use instead, so that `fsck` can be called.
        with suppress(DamagedError), self._explained():
            if self.file.exists():
                self._reopen()

    @contextmanager
    def connected(self, *, create: bool = False) -> Iterator[Connection]:
        """The connection outside any new transaction, with SQLite's errors put in our terms."""
        with self._lock, self._explained():
            yield self._connect(create)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent snapshot. A store that does not exist yet reads as empty."""
        with self.connected() as db:
            if db.in_transaction:
                yield db
                return
            with db:
                db.execute("BEGIN")
                yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All or nothing, and on the disk when the outermost block ends. It never joins a read."""
        while True:
            with self.connected(create=True) as db:
                if db.in_transaction:
                    if not self._writes:
                        raise UnavailableError("cannot write to the store in the middle of a read")
                    yield db
                    return
                with self.turn():
                    # While we waited for our turn, the store may have been moved or upgraded.
                    if not self._is_current():
                        continue
                    self._vet_format(db)
                    self._vet_pages(db)
                    self._writes = True
                    try:
                        with db:
                            db.execute("BEGIN IMMEDIATE")
                            yield db
                    finally:
                        self._writes = False
                    if not self._is_current():
                        raise UnavailableError(
                            f"the store at {self.folder} was deleted or replaced during the write"
                        )
                    return

    @contextmanager
    def turn(self, seconds: float | None = None) -> Iterator[None]:
        """Keep every other writer and checkpoint out. Whatever does either needs it.

        Up to 3.51.2, SQLite can lose a commit that resets the log while another connection starts
        a checkpoint. The lock is that of an empty database, which works on every system.
        `seconds` shortens the wait for it.
        """
        with self._lock, self._explained():
            if self._turns and self._turns.in_transaction:
                yield
                return
            turns = self._open_turns()
            turns.execute(f"PRAGMA busy_timeout = {(seconds or BUSY_SECONDS) * 1000:.0f}")
            turns.execute("BEGIN IMMEDIATE")
            before = _written(self.file)
            try:
                yield
            finally:
                if (written := _written(self.file)) != before:
                    self._last_written = written
                    with suppress(OSError):
                        os.utime(self._turn_file, ns=(written, written))
                turns.rollback()

    @contextmanager
    def examining(self) -> Iterator[Connection]:
        """A connection of its own, which migrates nothing and reads what it can of a bad schema."""
        with self._explained():
            if self._closed:
                raise UnavailableError("the store is closed")
            db = self._open("PRAGMA writable_schema = ON;") if self.exists() else self.blank()
            with closing(db):
                yield db

    def exists(self) -> bool:
        """Whether anything was ever written."""
        with self._lock:
            self._find("whole")
            return self.file.exists()

    def blank(self, format_: int = FORMAT) -> Connection:
        """An empty database beside the same packs, in a temporary file that has no name."""
        db = self._new_connection("")
        db.executescript(f"{_SCRATCH_SETTINGS} {_blank(format_)}")
        return db

    @contextmanager
    def drafting(self) -> Iterator[Connection]:
        """A new database in `draft_file`, to be renamed once it is whole. It needs a lock."""
        for leftover in self.folder.glob(f"{self.draft_file.name}*"):
            leftover.unlink()
        self.draft_file.touch(mode=0o600)
        with self._explained(), closing(self._new_connection(self.draft_file)) as db:
            db.executescript(_SETTINGS)
            yield db

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._disconnect()
            if self._turns is not None:
                self._turns.close()
                self._turns = None

    def _point_at(self, folder: Path) -> None:
        self.folder = folder
        self.file = folder / DATABASE_NAME
        self.draft_file = folder / f"{DATABASE_NAME}.new"
        self._log = f"{self.file}-wal"
        self._turn_file = f"{self.file}.turn"

    def _find(self, purpose: Purpose) -> None:
        busy = any(db and db.in_transaction for db in (self._connection, self._turns))
        if self._follow and not busy and (folder := self._follow(purpose)) != self.folder:
            self._epoch += 1
            self._disconnect()
            self._point_at(folder)

    def _connect(self, create: bool) -> Connection:
        if self._closed:
            raise UnavailableError("the store is closed")
        if self._connection is not None and self._connection.in_transaction:
            return self._connection
        self._find("write" if create else "read")
        if self._connection is None or not self._is_current() or (create and self._is_snapshot):
            self._drop_stale_log()
            if create and not self.file.exists():
                self._create()
            self._reopen()
        if self._is_old:
            self._upgrade(create)
        assert self._connection is not None
        return self._connection

    def _is_current(self) -> bool:
        """Whether the connection has the files open that bear the store's name now."""
        for then, now in zip(self._files, (_stat(self.file), _stat(self._log)), strict=True):
            if not _same_file(then, now):
                return False
            if self._is_snapshot and then and now and then.st_mtime_ns != now.st_mtime_ns:
                return False
        return True

    def _drop_stale_log(self) -> None:
        """A backup that took the database's place must not get the old database's log."""
        (old, old_log), new = self._files, _stat(self.file)
        if old and new and old_log and not _same_file(old, new) and not self._is_snapshot:
            with self.turn():
                log = _stat(self._log)
                if log and _same_file(old_log, log) and log.st_mtime_ns <= new.st_ctime_ns:
                    self._drop_log()

    def _drop_log(self) -> None:
        for suffix in ("-wal", "-shm"):
            Path(f"{self.file}{suffix}").unlink(missing_ok=True)

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection, self._files = None, (None, None)

    def _reopen(self) -> None:
        self._epoch += self._connection is not None
        self._disconnect()
        found = _stat(self.file)
        self._is_snapshot = found is None or self._is_sealed()
        if found is None:
            db = self._new_connection(":memory:")
            db.executescript(f"{_blank(FORMAT)} PRAGMA query_only = ON;")
        else:
            db = self._open()
        self._connection, self._is_old = db, format_of(db) < FORMAT
        self._files, self._last_written = (found, _stat(self._log)), _written(self.file)

    def _upgrade(self, create: bool) -> None:
        """A store that is read-only, full or damaged stays as it is, and is read from a copy."""
        db, rebuilder = self._connection, import_module(_REBUILDER)
        assert db is not None
        try:
            with self.turn():
                migrate(db, lambda: rebuilder.rederive(self, db))
        except UnavailableError:
            if create:
                raise
            self._files = _stat(self.file), _stat(self._log)
            copy: Connection = rebuilder.readable_copy(self)
            copy.execute("PRAGMA query_only = ON")
            self._connection, self._is_snapshot = copy, True
            db.close()
        self._is_old = False

    def _vet_format(self, db: Connection) -> None:
        if (format_ := format_of(db)) > FORMAT:
            raise BadInputError(
                f"the store at {self.folder} has format {format_}, newer than this fourdmem"
                f" reads ({FORMAT}): upgrade fourdmem"
            )

    def _vet_pages(self, db: Connection) -> None:
        """Each turn that changes the file leaves its time on the lock. A copy over it does not."""
        written = _written(self.file)
        if written != self._last_written and written != _written(self._turn_file):
            db.execute("PRAGMA shrink_memory")
            self._epoch = db.epoch = self._epoch + 1
            if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise self._damaged("its database was overwritten while it was open")
        self._last_written = written

    def _new_connection(self, file: Path | str) -> Connection:
        db = sqlite3.connect(
            file,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=Connection,
            uri=isinstance(file, str),
        )
        db.folder, db.epoch = self.folder, self._epoch
        db.create_function("crc32", 1, zlib.crc32, deterministic=True)
        db.create_function(GUARD, 0, int, deterministic=True)
        return db

    def _is_sealed(self) -> bool:
        """SQLite cannot make its side files in a read-only folder. With no log, it needs none."""
        return not os.access(self.folder, os.W_OK) and _stat(self._log) is None

    def _open(self, pragmas: str = "") -> Connection:
        mode = "immutable=1" if self._is_sealed() else "mode=rw"
        db = self._new_connection(f"{self.file.as_uri()}?{mode}")
        try:
            (application,) = db.execute("PRAGMA application_id").fetchone()
            if application != APPLICATION_ID:
                raise BadInputError(f"{self.file} is not a fourdmem store")
            self._vet_format(db)
            db.executescript(pragmas + _SETTINGS)
        except BaseException as error:
            db.close()
            if isinstance(error, UnicodeDecodeError):
                raise self._damaged("its schema is garbled") from error
            raise
        return db

    def _open_turns(self) -> Connection:
        if self._turns is not None:
            if _same_file(self._turns_opened, _stat(self._turn_file)):
                return self._turns
            self._turns.close()
            self._turns = None
        file = Path(self._turn_file)
        try:
            # Never opened if it exists: closing any handle on it would end this process's locks.
            with suppress(FileExistsError):
                file.touch(0o600, exist_ok=False)
        except OSError as error:
            raise self.unwritable(error) from error
        self._turns_opened, self._turns = _stat(file), self._new_connection(file)
        self._turns.execute("PRAGMA journal_mode = MEMORY")
        return self._turns

    def _create(self) -> None:
        """Build the database aside and rename it, so that nobody ever opens half a store."""
        from filelock import FileLock

        from fourdmem_harness.files import sync_folder

        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(self.folder.iterdir()):
                self.folder.chmod(0o700)
            with FileLock(f"{self.file}.lock", mode=0o600):
                if not self.file.exists():
                    with (self.folder / ".gitignore").open("a") as ignore:
                        ignore.write(f"\n{_IGNORED}")
                    self._drop_log()
                    with self.drafting() as db:
                        db.executescript(f"{_blank(FORMAT)} PRAGMA journal_mode = WAL;")
                    self.draft_file.replace(self.file)
                    sync_folder(self.folder)
                    sync_folder(self.folder.parent)
        except OSError as error:
            raise UnavailableError(
                f"cannot make a store at {self.folder}: {error.strerror}"
            ) from error

    def unwritable(self, error: OSError) -> UnavailableError:
        return UnavailableError(f"cannot write to the store at {self.folder}: {error.strerror}")

    def _damaged(self, cause: object) -> DamagedError:
        return DamagedError(f"the store at {self.folder} is damaged ({cause}): run `fourdmem fsck`")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error
        except UnicodeEncodeError as error:
            raise BadInputError(f"{error.object[:70]!r} is not UTF-8 text") from None

    def _explain(self, error: sqlite3.DatabaseError) -> FourdmemError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return self._damaged(error)
        return UnavailableError(f"cannot use the store at {self.folder}: {error}")


def _blank(format_: int) -> str:
    return f"""PRAGMA auto_vacuum = INCREMENTAL;
        BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {format_};
        {schema_of(format_)} COMMIT;"""


def _stat(file: Path | str) -> os.stat_result | None:
    try:
        return os.stat(file)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None


def _same_file(one: os.stat_result | None, other: os.stat_result | None) -> bool:
    return os.path.samestat(one, other) if one and other else one is other


def _written(file: Path | str) -> int:
    found = _stat(file)
    return found.st_mtime_ns if found else 0


def as_bytes(*columns: str) -> str:
    """SQL that reads columns as bytes, whatever damage has made of them."""
    return ", ".join(f"coalesce(CAST({column} AS BLOB), x'')" for column in columns)


def counter(db: Connection, name: str) -> int:
    row = db.execute("SELECT value FROM counters WHERE name = ?", (name,)).fetchone()
    if row is None or not isinstance(row[0], int):
        raise DamagedError(f"the counter {name} is damaged: run `fourdmem fsck`")
    return row[0]


def add_to_counter(db: Connection, name: str, amount: int) -> None:
    db.execute("UPDATE counters SET value = value + ? WHERE name = ?", (amount, name))


def copied_events(db: Connection) -> int | None:
    """In a store that began as a copy, the number of the last event that it was given."""
    row = db.execute("SELECT value FROM counters WHERE name = 'copied_events'").fetchone()
    return row[0] if row else None


def mark_as_copy(db: Connection, last_event: int) -> None:
    db.execute("REPLACE INTO counters VALUES ('copied_events', ?)", (last_event,))


def generation(db: Connection) -> int:
    """It changes whenever rows may have vanished, so that caches in memory are dropped."""
    return counter(db, "generation") + (db.epoch << 53)


def next_generation(db: Connection) -> None:
    add_to_counter(db, "generation", 1)
