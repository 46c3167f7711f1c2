"""A whole store as JSON values: a header, the objects, the events, and a closing count."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from fourdmem.storage import events, objects, salvage
from fourdmem.storage.database import Connection, Database
from fourdmem.storage.schema import FORMAT
from fourdmem.times import to_iso

HEADER = "fourdmem_export"
END = "end"


def export(database: Database) -> Iterator[dict[str, Any]]:
    """Needs only the record. Where that is damaged, it gives what `fsck` could make of it.

    A damaged object is left out with its events. The last value says what is missing.
    """
    # On a connection of its own, so that its caller may go on writing while this is open.
    with database.examining() as live:
        live.execute("BEGIN")
        if salvage.is_readable(live):
            yield from _values(live, objects.ids(live), 0)
        else:
            with closing(database.blank()) as copy:
                copy.execute("BEGIN")
                saved = salvage.replay(live, copy)
                yield from _values(copy, saved.ids, saved.lost_events)


def _values(db: Connection, ids: list[int], lost_events: int) -> Iterator[dict[str, Any]]:
    yield {HEADER: FORMAT}
    oids: dict[int | None, str | None] = {None: None}
    damaged: list[str] = []
    count = 0
    for id_ in ids:
        stored = objects.intact(db, id_)
        if stored is None:
            damaged.append(objects.oid_at(db, id_) or f"#{id_}")
            continue
        oids[id_] = stored.oid
        count += 1
        yield {"oid": stored.oid, "type": stored.type, "text": stored.text}
    for event in events.select(db):
        if event.plan in oids and event.object in oids:
            count += 1
            yield {
                "event": event.verb,
                "time": to_iso(event.time),
                "plan": oids[event.plan],
                "object": oids[event.object],
                "data": _without(event.data, damaged),
            }
    yield {END: count, "damaged": damaged} | ({"lost_events": lost_events} if lost_events else {})


def _without(data: dict[str, Any], damaged: list[str]) -> dict[str, Any]:
    """A note outlives its damaged evidence, unchecked."""
    if data.get("evidence") in damaged:
        return {name: value for name, value in data.items() if name not in ("evidence", "standing")}
    return data
