"""Bringing an older database to the present format, one numbered step at a time.

The statements of each step stand in `schema.MIGRATIONS`. A step is one transaction that also sets
the format, so a kill leaves the format before it or the one after it, and nothing in between.
"""

import sqlite3
from collections.abc import Callable

from fourdmem.storage.schema import FORMAT, MIGRATIONS


def format_of(db: sqlite3.Connection) -> int:
    format_: int = db.execute("PRAGMA user_version").fetchone()[0]
    return format_


def migrate(db: sqlite3.Connection, derive: Callable[[], None]) -> None:
    """Take the steps that are still due, here or in another process that is quicker.

    The last step also calls `derive`, which works out anew all that follows from the record. That
    needs today's tables, and spares every step from converting the rows of derived ones.
    """
    for number, statements in MIGRATIONS.items():
        with db:
            db.execute("BEGIN IMMEDIATE")
            if format_of(db) < number:
                for statement in (*statements, f"PRAGMA user_version = {number}"):
                    db.execute(statement)
                if number == FORMAT:
                    derive()
