"""The file in which hooks leave entries, and keep track of conversations.

It lies beside the store's database, so that a hook waits for no writer and needs no search index.
Apart from entries that are yet to be stored, it holds only ids and paths.
A damaged one is begun afresh.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fourdmem.capture.conversation import Conversation
from fourdmem.capture.messages import Entry
from fourdmem.errors import UnavailableError
from fourdmem.storage.schema import TICKS_PER_SECOND

FILE_NAME = "fourdmem.db.conversations"
_BUSY_SECONDS = 2
_KEPT_FOR = 30 * 24 * 3600 * TICKS_PER_SECOND
_TABLES = """
CREATE TABLE IF NOT EXISTS conversations (id TEXT PRIMARY KEY, active INTEGER, state TEXT);
CREATE TABLE IF NOT EXISTS shown (conversation TEXT, id TEXT, PRIMARY KEY (conversation, id))
WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS calls (id TEXT PRIMARY KEY, conversation TEXT);
CREATE TABLE IF NOT EXISTS entries (number INTEGER PRIMARY KEY AUTOINCREMENT, entry TEXT);
PRAGMA user_version = 1;
"""


class Journal:
    """One transaction on the file. Get it from `open_journal`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def find(self, id_: str) -> Conversation | None:
        """The conversation with that id, or the one that announced a call with it."""
        row = self._db.execute("SELECT conversation FROM calls WHERE id = ?", (id_,)).fetchone()
        return self.get(row[0] if row else id_)

    def get(self, id_: str) -> Conversation | None:
        """The conversation with that id."""
        return next(self._select("id = ?", id_), None)

    def recent(self, agent: str) -> list[Conversation]:
        """The agent's conversations in windows, the one that was last active first."""
        latest = self._select(
            "json_extract(state, '$.agent') = ? ORDER BY active DESC LIMIT 200", agent
        )
        return [each for each in latest if not each.parent]

    def save(self, conversation: Conversation) -> None:
        """Keep it as it stands."""
        row = conversation.id, conversation.active, json.dumps(vars(conversation))
        self._db.execute("REPLACE INTO conversations VALUES (?, ?, ?)", row)

    def announce(self, call: str, conversation: Conversation) -> None:
        """Say whose call this is, for the process that is about to serve it."""
        added = self._db.execute("REPLACE INTO calls VALUES (?, ?)", (call, conversation.id))
        self._db.execute("DELETE FROM calls WHERE rowid < ? - 1000", (added.lastrowid,))

    def shown(self, conversation: Conversation) -> set[str]:
        """What the conversation has in its context: short ids of notes, or any other key."""
        rows = self._db.execute("SELECT id FROM shown WHERE conversation = ?", (conversation.id,))
        return {id_ for (id_,) in rows}

    def show(self, conversation: Conversation, ids: Iterable[str]) -> None:
        """Add to `shown`."""
        rows = [(conversation.id, id_) for id_ in ids]
        self._db.executemany("INSERT OR IGNORE INTO shown VALUES (?, ?)", rows)

    def begin_context(self, conversation: Conversation) -> None:
        """Empty `shown`, and drop the conversations that have long been silent."""
        before = conversation.active - _KEPT_FOR
        self._db.execute("DELETE FROM conversations WHERE active < ?", (before,))
        self._db.execute(
            "DELETE FROM shown WHERE conversation = ?"
            " OR conversation NOT IN (SELECT id FROM conversations)",
            (conversation.id,),
        )

    def forget(self, agent: str) -> None:
        """Erase the conversations of the agent, and of its subagents."""
        self._db.execute(
            "DELETE FROM conversations WHERE instr(json_extract(state, '$.agent') || '/', ?) = 1",
            (f"{agent}/",),
        )

    def add(self, entries: Iterable[Entry]) -> None:
        """Leave entries to be stored."""
        rows = [(json.dumps(entry._asdict()),) for entry in entries]
        self._db.executemany("INSERT INTO entries (entry) VALUES (?)", rows)

    def waiting(self) -> dict[int, Entry]:
        """The entries by their numbers, in order."""
        rows = self._db.execute("SELECT number, entry FROM entries ORDER BY number")
        return {number: Entry(**json.loads(entry)) for number, entry in rows}

    def waiting_goal(self, plan: str) -> str | None:
        """The goal of a plan that is not in the store yet."""
        goals = (each for each in self.waiting().values() if each.source == "goal")
        return next((goal.text for goal in goals if goal.plan == plan), None)

    def drop(self, last: int) -> None:
        """Erase the entries up to that number, which are now in the store."""
        self._db.execute("DELETE FROM entries WHERE number <= ?", (last,))

    def _select(self, clauses: str, *values: object) -> Iterator[Conversation]:
        for (state,) in self._db.execute(
            f"SELECT state FROM conversations WHERE {clauses}", values
        ):
            conversation = Conversation("", "")
            vars(conversation).update(json.loads(state))
            yield conversation


def has_journal(store: Path) -> bool:
    """Whether a hook has written to this store."""
    return (store / FILE_NAME).exists()


@contextmanager
def open_journal(store: Path) -> Iterator[Journal]:
    """Others wait until the block ends, so keep it short. The store's folder must exist."""
    file = store / FILE_NAME
    try:
        # Not opened if it exists: closing a file gives up this process's SQLite locks on it.
        if not has_journal(store):
            file.touch(mode=0o600)
        with closing(sqlite3.connect(file, _BUSY_SECONDS, isolation_level=None)) as db:
            db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;")
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                db.executescript(_TABLES)
            db.execute("BEGIN IMMEDIATE" if os.access(store, os.W_OK) else "BEGIN")
            yield Journal(db)
            db.commit()
    except (sqlite3.DatabaseError, json.JSONDecodeError, OSError) as error:
        if type(error) in (sqlite3.DatabaseError, json.JSONDecodeError):
            file.unlink(missing_ok=True)
        raise UnavailableError(f"cannot use {file}: {error}") from error
