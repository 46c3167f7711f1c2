"""The SQLite database of a store: making it, opening it, and transactions."""

import os
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fourdmem.errors import BadInputError, DamagedError, FourdmemError, UnavailableError
from fourdmem.storage.schema import APPLICATION_ID, FORMAT, MIGRATIONS, SCHEMA

if TYPE_CHECKING:
    from fourdmem.storage.packs.shelf import Shelf

DATABASE_NAME = "fourdmem.db"
BUSY_SECONDS = 120
_IGNORED = f"/{DATABASE_NAME}*\n/packs/\n/.gitignore\n"
_BLANK = f"""PRAGMA auto_vacuum = INCREMENTAL;
    BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};
    {SCHEMA} COMMIT;"""


class Connection(sqlite3.Connection):
    folder: Path
    """The store's folder, for the files that lie beside the database."""

    @cached_property
    def shelf(self) -> "Shelf":
        from fourdmem.storage.packs.shelf import Shelf

        return Shelf(self)


class Database:
    """One connection, shared by threads in turn. Nothing is made on disk before the first write."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.file = self.folder / DATABASE_NAME
        self._lock = threading.RLock()
        self._connection: Connection | None = None
        self._on_disk = False
        self._closed = False
        nearest = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        if not nearest.is_dir():
            raise BadInputError(f"a store is a folder, but {nearest} is a file")
        # Damage is told at each use instead, so that `fsck` can be called.
        with suppress(DamagedError), self.connected():
            pass

    @contextmanager
    def connected(self, *, create: bool = False) -> Iterator[Connection]:
        """The connection outside any new transaction, with SQLite's errors put in our terms."""
        with self._lock:
            try:
                yield self._connect(create)
            except sqlite3.DatabaseError as error:
                raise self._explain(error) from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent snapshot. A store that does not exist yet reads as empty."""
        with self.connected() as db, _transaction(db, "BEGIN"):
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All or nothing, and on the disk when the outermost block ends."""
        with self.connected(create=True) as db, _transaction(db, "BEGIN IMMEDIATE"):
            yield db

    @contextmanager
    def examining(self) -> Iterator[Connection]:
        """A connection of its own, which reads what it can of a damaged schema."""
        try:
            with closing(self._open("PRAGMA writable_schema = ON;")) as db:
                yield db
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    def blank(self) -> Connection:
        """An empty database beside the same packs, in a temporary file that has no name."""
        db = self._new_connection("")
        db.executescript(f"PRAGMA synchronous = OFF; {_BLANK}")
        return db

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._connection is not None:
                self._connection.close()

    def _connect(self, create: bool) -> Connection:
        if self._closed:
            raise UnavailableError("the store is closed")
        if self._connection is not None and (self._on_disk or self._connection.in_transaction):
            return self._connection
        if create and not self.file.exists():
            self._create()
        if self.file.exists():
            stand_in, self._connection = self._connection, self._open()
            self._on_disk = True
            if stand_in is not None:
                stand_in.close()
        elif self._connection is None:
            self._connection = self._new_connection(":memory:")
            self._connection.executescript(SCHEMA + "PRAGMA query_only = ON;")
        return self._connection

    def _new_connection(self, file: Path | str) -> Connection:
        db = sqlite3.connect(
            file,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=Connection,
            uri=isinstance(file, str),
        )
        db.folder = self.folder
        db.create_function("crc32", 1, zlib.crc32, deterministic=True)
        return db

    def _open(self, pragmas: str = "") -> Connection:
        # SQLite cannot make its side files in a read-only folder. With no log, it needs none.
        sealed = not os.access(self.folder, os.W_OK) and not Path(f"{self.file}-wal").exists()
        db = self._new_connection(f"{self.file.as_uri()}?immutable=1" if sealed else self.file)
        try:
            (application,) = db.execute("PRAGMA application_id").fetchone()
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if application != APPLICATION_ID:
                raise BadInputError(f"{self.file} is not a fourdmem store")
            if version > FORMAT:
                raise BadInputError(
                    f"the store at {self.folder} has format {version}, newer than this fourdmem"
                    f" reads ({FORMAT}): upgrade fourdmem"
                )
            db.executescript(
                f"{pragmas} PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                " PRAGMA temp_store = MEMORY;"
            )
            if version < FORMAT:
                _migrate(db)
        except BaseException as error:
            db.close()
            if isinstance(error, UnicodeDecodeError):
                raise self._damaged("its schema is garbled") from error
            raise
        return db

    def _create(self) -> None:
        """Build the database aside and rename it, so that nobody ever opens half a store."""
        from filelock import FileLock

        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(self.folder.iterdir()):
                self.folder.chmod(0o700)
            with FileLock(f"{self.file}.lock", mode=0o600):
                if not self.file.exists():
                    with (self.folder / ".gitignore").open("a") as ignore:
                        ignore.write(f"\n{_IGNORED}")
                    self._build().replace(self.file)
        except OSError as error:
            raise UnavailableError(
                f"cannot make a store at {self.folder}: {error.strerror}"
            ) from error

    def _build(self) -> Path:
        draft = self.file.with_name(f"{DATABASE_NAME}.new")
        for leftover in self.folder.glob(f"{draft.name}*"):
            leftover.unlink()
        draft.touch(mode=0o600)
        with closing(self._new_connection(draft)) as db:
            db.executescript(f"{_BLANK} PRAGMA journal_mode = WAL;")
        return draft

    def _damaged(self, cause: object) -> DamagedError:
        return DamagedError(f"the store at {self.folder} is damaged ({cause}): run `fourdmem fsck`")

    def _explain(self, error: sqlite3.DatabaseError) -> FourdmemError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return self._damaged(error)
        return UnavailableError(f"cannot use the store at {self.folder}: {error}")


def _migrate(db: Connection) -> None:
    for number, steps in MIGRATIONS.items():
        with _transaction(db, "BEGIN IMMEDIATE"):
            # Read under the lock, since another process may have been quicker.
            if db.execute("PRAGMA user_version").fetchone()[0] < number:
                for step in (*steps, f"PRAGMA user_version = {number}"):
                    db.execute(step)


@contextmanager
def _transaction(db: Connection, begin: str) -> Iterator[None]:
    if db.in_transaction:
        yield
        return
    db.execute(begin)
    try:
        yield
        db.commit()
    except BaseException:
        db.rollback()
        raise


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


def generation(db: Connection) -> int:
    return counter(db, "generation")


def next_generation(db: Connection) -> None:
    add_to_counter(db, "generation", 1)
