"""What a note is to one plan. Each change is recorded whole, so any past state can be read."""

from collections.abc import Iterator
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
    typed: bool = False
    """The type was given, not inferred."""
    need: int | None = None
    """From 1 to 100, how much someone who resumes the work needs it. None if never rated."""
    author: str | None = None
    source: str | None = None
    """What it was captured from. None if an agent stored it."""
    done: bool = False
    imported: bool = False
    """It is a rule that came in an export, and that nobody has stored here."""


COLUMNS = ", ".join(f"ties.{field}" for field in Tie._fields)
_CHANGEABLE = Tie._fields[2:]
_UPSERT = (
    f"INSERT INTO ties ({', '.join(Tie._fields)}, first_event, last_event)"
    f" VALUES ({', '.join('?' * (len(Tie._fields) + 2))}) ON CONFLICT DO UPDATE SET "
    + "".join(f"{field} = excluded.{field}, " for field in _CHANGEABLE)
    + "first_event = min(first_event, excluded.first_event),"
    " last_event = max(last_event, excluded.last_event)"
)


OUTLINE = {
    "object": "object",
    "plan": "plan",
    "time": "time",
    "w": "w * NOT retired",
    "doubtful": "w IN (1, 2) AND standing IS NULL AND source IS NULL AND type IS NOT 'rule'",
    "rule": "type IS 'rule'",
    "need": "coalesce(need, 0)",
}
"""What a search keeps in memory of every tie, as integers."""
_OUTLINES = (
    f"SELECT {', '.join(f'group_concat({each})' for each in ['id', *OUTLINE.values()])} FROM ties"
)


def sign_of(kind: str) -> int:
    if kind not in ("good", "bad"):
        raise BadInputError(f"a kind is good or bad, not {kind!r}")
    return 1 if kind == "good" else -1


def as_need(chance: float) -> int:
    return max(1, round(100 * chance))


def get(db: Connection, plan: int, object_: int) -> Tie | None:
    return next(iter(select(db, "object = ? AND plan = ?", object_, plan)), None)


def select(db: Connection, clauses: str, *values: object) -> list[Tie]:
    """The ties that meet an SQL condition, which may go on with ORDER BY and LIMIT."""
    return [Tie(*row) for row in db.execute(f"SELECT {COLUMNS} FROM ties WHERE {clauses}", values)]


def by_id(db: Connection, id_: int) -> Tie:
    return select(db, "id = ?", id_)[0]


def id_of(db: Connection, tie: Tie) -> int:
    query = "SELECT id FROM ties WHERE object = ? AND plan = ?"
    return int(db.execute(query, (tie.object, tie.plan)).fetchone()[0])


def last_id(db: Connection) -> int:
    return db.execute("SELECT max(id) FROM ties").fetchone()[0] or 0


def every_note(db: Connection) -> list[int]:
    """The objects that are tied to any plan."""
    return [id_ for (id_,) in db.execute("SELECT DISTINCT object FROM ties ORDER BY 1")]


def outlines(db: Connection, first: int, last: int) -> tuple[str | None, ...]:
    """Of the ties with these ids: the ids and then each column of `OUTLINE`, joined by commas."""
    return tuple(db.execute(f"{_OUTLINES} WHERE id BETWEEN ? AND ?", (first, last)).fetchone())


def outlines_changed_by(db: Connection, first: int, last: int) -> tuple[str | None, ...]:
    """The same, of the ties that the events with these numbers changed."""
    changed = "SELECT object, plan FROM events WHERE verb = 'tie' AND seq BETWEEN ? AND ?"
    query = f"{_OUTLINES} WHERE (object, plan) IN ({changed})"
    return tuple(db.execute(query, (first, last)).fetchone())


def ids_changed_since(db: Connection, time: int) -> str | None:
    """Of the ties that were made or changed after that time, joined by commas."""
    query = "SELECT group_concat(id) FROM ties WHERE last_event > ?"
    listed: str | None = db.execute(query, (time,)).fetchone()[0]
    return listed


def unchanged_counts(db: Connection, time: int) -> list[tuple[int, int, int]]:
    """Each plan, with its good and its bad notes that have stood as they are since that time."""
    return db.execute(
        "SELECT plan, sum(w > 0), sum(w < 0) FROM ties"
        " WHERE NOT retired AND last_event <= ? GROUP BY plan",
        (time,),
    ).fetchall()


def of_note(db: Connection, object_: int) -> list[Tie]:
    """In every plan, the latest first."""
    return select(db, "object = ? ORDER BY time DESC, id DESC", object_)


def older(
    db: Connection,
    plan: int,
    time: int | None,
    began: int,
    *,
    in_force: bool = False,
    **equal: int | str,
) -> list[Tie]:
    """The plan's with these values that last changed before `time`.

    With no `time` to go by, those that were made since `began`.
    """
    age = "first_event >= ?" if time is None else "last_event < ?"
    matches = ["plan = ?", age, *(f"{column} = ?" for column in equal)]
    # In the words of the partial indexes, which `retired = ?` would not use.
    clauses = " AND ".join(matches + ["NOT retired"] * in_force)
    return select(db, clauses, plan, began if time is None else time, *equal.values())


def count_in(db: Connection, plan: int) -> int:
    """The plan's notes, bad and retired ones too."""
    return int(db.execute("SELECT count(*) FROM ties WHERE plan = ?", (plan,)).fetchone()[0])


def latest_valences(db: Connection, plan: int, most: int) -> list[tuple[int, int]]:
    """The plan's newest notes, the newest first, each with its valence."""
    query = "SELECT object, w FROM ties WHERE plan = ? ORDER BY id DESC LIMIT ?"
    return db.execute(query, (plan, most)).fetchall()


def given_valences(db: Connection, plan: int, good: bool, most: int) -> list[tuple[int, int]]:
    """The same, of the good or the bad notes whose kind was given and not judged."""
    return db.execute(
        "SELECT object, w FROM ties WHERE plan = ? AND overruled AND NOT retired AND (w > 0) = ?"
        " ORDER BY last_event DESC, id DESC LIMIT ?",
        (plan, good, most),
    ).fetchall()


def with_evidence(db: Connection, oid: str | None = None) -> list[Tie]:
    """Those that rest on that evidence, or on any, in the order stored."""
    return select(db, "evidence IS NOT NULL AND evidence = coalesce(?, evidence) ORDER BY id", oid)


def matching(db: Connection, sign: int, since: int | None, **equal: object) -> list[Tie]:
    """Those in force, of that sign, whose columns have these values. None matches any."""
    given = {column: value for column, value in equal.items() if value is not None}
    conditions = "".join(f" AND {column} = ?" for column in given)
    clauses = f"NOT retired AND w * ? > 0 AND time >= coalesce(?, time){conditions}"
    return select(db, f"{clauses} ORDER BY time, id", sign, since, *given.values())


def next_time(db: Connection, plan: int, now: int) -> int:
    """Now; but if the clock was set back, just after the notes that a new one is to follow.

    Only notes with an author count, since format 1 also let a mistyped date lie in the future.
    """
    (latest,) = db.execute(
        "SELECT max(time) FROM (SELECT time, author FROM ties INDEXED BY ties_by_time"
        " WHERE plan = ?1 AND (w > 0) = 1 AND NOT retired AND time > ?2"
        " UNION ALL SELECT * FROM (SELECT time, author FROM ties ORDER BY id DESC LIMIT 1))"
        " WHERE author IS NOT NULL AND time > ?2",
        (plan, now),
    ).fetchone()
    return now if latest is None else int(latest) + 1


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


def last_change(db: Connection, tie: Tie) -> int:
    """The time of its latest event."""
    query = "SELECT last_event FROM ties WHERE object = ? AND plan = ?"
    return int(db.execute(query, (tie.object, tie.plan)).fetchone()[0])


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


def leading(
    db: Connection, plan: int | None, as_of: int | None, sign: int, **equal: str | None
) -> Iterator[tuple[Tie, int, int]]:
    """Ties in force that have not changed since `as_of`, each with its number and its note's shape.

    Of one `type` the most needed come first, and otherwise the newest. `plan` None is every plan.
    """
    if "type" in equal:
        index, where, order = "ties_by_type", "w > 0 AND type IS ?", "need DESC, id DESC"
        where += " AND need IS ?" * ("need" in equal)
    elif "source" in equal:
        index, where, order = "ties_by_source", "w > 0 AND source = ?", "time DESC, id DESC"
    elif "standing" in equal:
        where = "w > 0 AND evidence IS NOT NULL AND standing = ?"
        index, order = "ties_with_evidence", "time DESC, id DESC"
    else:
        index, where, order = "ties_by_time", f"(w > 0) = {sign > 0:d}", "time DESC, id DESC"
    where += "" if plan is None else f" AND plan = {plan:d}"
    where += "" if as_of is None else f" AND last_event <= {as_of:d}"
    rows = db.execute(
        f"SELECT {COLUMNS}, id,"
        " (SELECT shape FROM passages WHERE object = ties.object AND start = 0)"
        f" FROM ties INDEXED BY {index} WHERE NOT retired AND {where} ORDER BY {order}",
        tuple(equal.values()),
    )
    return ((Tie(*fields), number, shape) for *fields, number, shape in rows)


def first_request(db: Connection, plan: int, as_of: int | None) -> list[tuple[Tie, int, int]]:
    """What the user first asked for in that plan, in the form of `leading`."""
    clauses = "plan = ? AND source = 'request' AND w > 0 AND NOT retired"
    clauses += " AND last_event <= coalesce(?, last_event) ORDER BY time, id LIMIT 1"
    return [(tie, 0, 0) for tie in select(db, clauses, plan, as_of)]
