"""Principles: standing rules that belong to no plan."""

from dataclasses import dataclass

from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.storage import events, objects
from fourdmem.storage.database import Connection
from fourdmem.storage.events import Event
from fourdmem.storage.objects import Object

PRINCIPLE = "principle"
MAX_PRINCIPLE_BYTES = 512
"""Principles lead every resumed slice, so each has to leave room for the work."""


@dataclass(frozen=True)
class Principle:
    """A rule that holds under every goal."""

    oid: str
    """The hash of its text."""
    text: str
    """The rule."""
    imported: bool = False
    """It came in an export, and nobody has asserted it here."""

    @property
    def marked(self) -> str:
        """The text as replies show it, which says whether it is imported."""
        return "[imported] " * self.imported + self.text

    @property
    def short_oid(self) -> str:
        """The id that replies show."""
        return self.oid[: objects.SHORT_OID]


def assert_principle(db: Connection, text: str, time: int) -> Principle:
    stored = objects.put(db, PRINCIPLE, _spelled(text))
    if _is_imported(db, stored.id) is not False:
        events.record(db, Event(time, "principle", None, stored.id, {"standing": True}))
    return Principle(stored.oid, stored.text)


def named(db: Connection, oid_or_text: str) -> Object:
    id_ = objects.find(db, objects.oid_of(PRINCIPLE, _spelled(oid_or_text)))
    return objects.get(db, id_ or objects.resolve(db, oid_or_text, PRINCIPLE))


def retract(db: Connection, stored: Object, time: int) -> Principle:
    if _is_imported(db, stored.id) is None:
        raise NotFoundError(f"principle {stored.oid[: objects.SHORT_OID]} is retracted already")
    events.record(db, Event(time, "principle", None, stored.id, {"standing": False}))
    return Principle(stored.oid, stored.text)


def apply_principle(db: Connection, event: Event) -> None:
    assert event.object is not None
    if (stored := objects.intact(db, event.object)) and stored.type != PRINCIPLE:
        raise BadInputError(f"{stored.oid} is not a principle")
    imported = _after(_is_imported(db, event.object), event)
    if imported is None:
        db.execute("DELETE FROM principles WHERE object = ?", (event.object,))
    else:
        db.execute(
            "INSERT INTO principles VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET imported = ?3",
            (event.object, event.time, imported),
        )


def standing(db: Connection, as_of: int | None = None) -> list[Principle]:
    """Those in force now, or at that time: the oldest first, and the imported ones last."""
    found: dict[int, bool] = {}
    if as_of is None:
        found |= db.execute("SELECT object, imported FROM principles ORDER BY since, object")
    else:
        for event in events.select(db, "verb = 'principle' AND time <= ?", as_of):
            assert event.object is not None
            if (imported := _after(found.get(event.object), event)) is None:
                found.pop(event.object, None)
            else:
                found[event.object] = imported
    stored = (objects.get(db, id_) for id_ in sorted(found, key=found.__getitem__))
    return [Principle(each.oid, each.text, bool(found[each.id])) for each in stored]


def _after(imported: bool | None, event: Event) -> bool | None:
    """None where it does not stand. A file has no say over a principle that was asserted here."""
    if event.data.get("imported") and imported is False:
        return False
    return bool(event.data.get("imported")) if event.data["standing"] else None


def _is_imported(db: Connection, id_: int) -> bool | None:
    """None if it does not stand."""
    row = db.execute("SELECT imported FROM principles WHERE object = ?", (id_,)).fetchone()
    return None if row is None else bool(row[0])


def _spelled(text: str) -> bytes:
    return text.removeprefix("\ufeff").strip().encode()
