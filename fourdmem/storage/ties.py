"""What a note is to one plan. Each change is recorded whole, so any past state can be read."""

from enum import StrEnum
from typing import Any, NamedTuple

from fourdmem.errors import BadInputError
from fourdmem.storage import events
from fourdmem.storage.database import Connection
from fourdmem.storage.events import Event

CERTAIN = 8
"""The valence of an explicit judgment or a passed check."""
DOUBTFUL = 1


class Standing(StrEnum):
    """What a note's evidence showed."""

    VERIFIED = "verified"
    FAILED = "failed"
    UNCHECKED = "unchecked"


class Tie(NamedTuple):
    plan: int
    object: int
    time: int
    """When the note was last stored."""
    x: int
    y: int
    z: int
    w: int
    overruled: bool = False
    """The kind was given, not judged."""
    pinned: bool = False
    """The agent chose the room."""
    retired: bool = False
    standing: str | None = None
    evidence: str | None = None
    """The oid of the evidence."""
    type: str | None = None
    need: int | None = None
    """From 1 to 100, how much someone who resumes the work needs it. None if never rated."""
    author: str | None = None
    source: str | None = None
    """What it was captured from. None if an agent stored it."""
    done: bool = False


COLUMNS = ", ".join(f"ties.{field}" for field in Tie._fields)
_CHANGEABLE = Tie._fields[2:]
_UPSERT = (
    f"INSERT INTO ties ({', '.join(Tie._fields)}, first_event, last_event)"
    f" VALUES ({', '.join('?' * (len(Tie._fields) + 2))}) ON CONFLICT DO UPDATE SET "
    + "".join(f"{field} = excluded.{field}, " for field in _CHANGEABLE)
    + "first_event = min(first_event, excluded.first_event),"
    " last_event = max(last_event, excluded.last_event)"
)


def sign_of(kind: str) -> int:
    if kind not in ("good", "bad"):
        raise BadInputError(f"a kind is good or bad, not {kind!r}")
    return 1 if kind == "good" else -1


def get(db: Connection, plan: int, object_: int) -> Tie | None:
    return next(iter(select(db, "object = ? AND plan = ?", object_, plan)), None)


def select(db: Connection, clauses: str, *values: object) -> list[Tie]:
    """The ties that meet an SQL condition, which may go on with ORDER BY and LIMIT."""
    return [Tie(*row) for row in db.execute(f"SELECT {COLUMNS} FROM ties WHERE {clauses}", values)]


def save(db: Connection, tie: Tie, time: int) -> None:
    """Record that the tie stands so from that time on."""
    state = {
        field: value
        for field, value in zip(_CHANGEABLE, tie[2:], strict=True)
        if field not in Tie._field_defaults or value
    }
    if tie.time == time:
        del state["time"]
    events.record(db, Event(time, "tie", tie.plan, tie.object, state))


def apply_tie(db: Connection, event: Event) -> None:
    db.execute(_UPSERT, (*tie_of(event), event.time, event.time))


def tie_of(event: Event) -> Tie:
    assert event.plan is not None and event.object is not None
    state: dict[str, Any] = {"time": event.time} | event.data
    return Tie(event.plan, event.object, **state)


def changed_since(db: Connection, time: int) -> list[Tie]:
    """How the ties stood at that time, for those that existed then and have changed since."""
    then = {}
    for event in events.select(
        db,
        "verb = 'tie' AND time <= ?1 AND (object, plan) IN"
        " (SELECT object, plan FROM ties WHERE first_event <= ?1 AND last_event > ?1)",
        time,
    ):
        then[event.plan, event.object] = tie_of(event)
    return list(then.values())
