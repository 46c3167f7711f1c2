"""Principles: standing rules that belong to no plan."""

from typing import NamedTuple

from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.storage import events, objects
from fourdmem.storage.database import Connection
from fourdmem.storage.events import Event
from fourdmem.storage.objects import Object

PRINCIPLE = "principle"
MAX_PRINCIPLE_BYTES = 512
"""Principles lead every resumed slice, so each has to leave room for the work."""


class Principle(NamedTuple):
    oid: str
    text: str

    @property
    def short_oid(self) -> str:
        return self.oid[: objects.SHORT_OID]


def principle_of(stored: Object) -> Principle:
    return Principle(stored.oid, stored.text)


def assert_principle(db: Connection, text: str, time: int) -> Principle:
    stored = objects.put(db, PRINCIPLE, text.removeprefix("\ufeff").strip().encode())
    if not _stands(db, stored.id):
        events.record(db, Event(time, "principle", None, stored.id, {"standing": True}))
    return principle_of(stored)


def retract(db: Connection, stored: Object, time: int) -> Principle:
    if not _stands(db, stored.id):
        raise NotFoundError(f"principle {stored.oid[: objects.SHORT_OID]} is retracted already")
    events.record(db, Event(time, "principle", None, stored.id, {"standing": False}))
    return principle_of(stored)


def _stands(db: Connection, id_: int) -> bool:
    return db.execute("SELECT 1 FROM principles WHERE object = ?", (id_,)).fetchone() is not None


def apply_principle(db: Connection, event: Event) -> None:
    assert event.object is not None
    if (stored := objects.intact(db, event.object)) and stored.type != PRINCIPLE:
        raise BadInputError(f"{stored.oid} is not a principle")
    if event.data["standing"]:
        db.execute("INSERT OR IGNORE INTO principles VALUES (?, ?)", (event.object, event.time))
    else:
        db.execute("DELETE FROM principles WHERE object = ?", (event.object,))


def standing(db: Connection, as_of: int | None = None) -> list[Principle]:
    """The principles in force now, or at that time, the oldest first."""
    if as_of is None:
        rows = db.execute("SELECT object FROM principles ORDER BY since, object")
    else:
        # With max(), SQLite takes the other columns from the row that holds the maximum.
        rows = db.execute(
            "SELECT object FROM (SELECT object, time, data, max(seq) FROM events"
            " WHERE verb = 'principle' AND time <= ? GROUP BY object)"
            " WHERE json_extract(data, '$.standing') ORDER BY time, object",
            (as_of,),
        )
    return [principle_of(objects.get(db, id_)) for (id_,) in rows.fetchall()]
