"""The tables of facts.

What was told of a subject and a relation is played in the order of its dates, so the beliefs are
the same in whatever order it was told, and in whatever order the events arrive.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fourdmem.errors import BadInputError
from fourdmem.holographic.beliefs import Ageing, Belief, Standing
from fourdmem.holographic.history import History
from fourdmem.holographic.names import fold, spelled
from fourdmem.holographic.periods import Period, moment_of
from fourdmem.storage import events
from fourdmem.storage.database import Connection
from fourdmem.storage.events import Event
from fourdmem.storage.schema import TICKS_PER_SECOND

AGEING = Ageing()
LEARN, REPLACE, CONTRADICT = "learn", "replace", "contradict"

Key = tuple[str, str]

_MOST_COMPARED = 500
_COLUMNS = ", ".join(Belief._fields)


class Telling(NamedTuple):
    """One event about a fact. Its times are in ticks, as the events' are."""

    time: int
    act: str
    subject: str
    relation: str
    object: str
    """What is learned, or what a contradiction spares: empty for nothing."""
    since: int

    @property
    def key(self) -> Key:
        return fold(self.subject), fold(self.relation)


class Slot(NamedTuple):
    """A question: the folded relation, and the folded name on one side of it."""

    side: str
    """The column `s` or `o`."""
    name: str
    relation: str

    def fits(self, belief: Belief) -> bool:
        name = belief.subject if self.side == "s" else belief.object
        return (fold(name), fold(belief.relation)) == self[1:]


def key_of(belief: Belief) -> Key:
    return fold(belief.subject), fold(belief.relation)


def tell(db: Connection, telling: Telling) -> None:
    """Record it after all that is known of its key, even if another store's clock ran ahead."""
    (last,) = db.execute(
        "SELECT max(time) FROM fact_tellings WHERE s = ? AND r = ?", telling.key
    ).fetchone()
    time = telling.time if last is None else max(telling.time, last + 1)
    since = time if telling.since == telling.time else telling.since
    events.record(db, event_of(telling._replace(time=time, since=since)))


def event_of(telling: Telling) -> Event:
    data = telling._asdict()
    return Event(data.pop("time"), "fact", None, None, data)


def apply_fact(db: Connection, event: Event) -> None:
    telling = telling_of(event)
    key = telling.key
    late = _changes_what_followed(db, telling)
    db.execute("INSERT OR IGNORE INTO fact_tellings VALUES (?,?,?,?,?,?,?,?)", (*key, *telling))
    if late:
        before = select(db, "s = ? AND r = ?", *key)
        history, tellings = History(AGEING), _tellings(db, key)
    else:
        before = _concerned(db, telling)
        history, tellings = History(AGEING, before), [telling]
    for each in tellings:
        _play(history, each)
    _rewrite(db, key, set(before), set(history.beliefs()))


def telling_of(event: Event) -> Telling:
    """Checked, since the event may come from a file."""
    data = event.data
    act, since = data.get("act"), data.get("since")
    if act not in (LEARN, REPLACE, CONTRADICT) or type(since) is not int:
        raise BadInputError("a fact needs an act (learn, replace or contradict) and a time `since`")
    for ticks in (event.time, since):
        moment_of(ticks // TICKS_PER_SECOND)
        # Beliefs hold it as a float, whose rounding can carry it past the year 9999.
        moment_of(ticks / TICKS_PER_SECOND)
    subject, relation = (spelled(data.get(role), role) for role in ("subject", "relation"))
    spares_nothing = act == CONTRADICT and data.get("object") == ""
    object_ = "" if spares_nothing else spelled(data.get("object"), "object")
    return Telling(event.time, act, subject, relation, object_, since)


def _changes_what_followed(db: Connection, telling: Telling) -> bool:
    """Lessons commute with each other, so a late one matters only before a contradiction."""
    key = "SELECT 1 FROM fact_tellings WHERE s = ?1 AND r = ?2"
    if telling.act == LEARN:
        query = f"{key} AND time = ?4 UNION ALL {key} AND since >= ?3 AND act != 'learn'"
    else:
        query = f"{key} AND time = ?4 UNION ALL {key} AND since >= ?3"
    values = (*telling.key, telling.since, telling.time)
    return db.execute(f"{query} LIMIT 1", values).fetchone() is not None


def _tellings(db: Connection, key: Key) -> list[Telling]:
    fields = ", ".join(Telling._fields)
    query = f"SELECT {fields} FROM fact_tellings WHERE s = ? AND r = ? ORDER BY since, {fields}"
    return [Telling(*row) for row in db.execute(query, key)]


def _concerned(db: Connection, telling: Telling) -> list[Belief]:
    """The beliefs that the telling can change."""
    s, r = telling.key
    if telling.act == LEARN and not ranked(db, Slot("s", s, r), Standing.DOUBTED, 1):
        belief = current(db, s, r, fold(telling.object))
        return [belief] if belief else []
    return select(db, "s = ? AND r = ? AND standing < ?", s, r, Standing.PAST)


def _play(history: History, telling: Telling) -> None:
    time, since = telling.time / TICKS_PER_SECOND, telling.since / TICKS_PER_SECOND
    if telling.act != LEARN:
        history.contradict(fold(telling.object), since)
    if telling.act != CONTRADICT:
        history.learn(Belief(telling.subject, telling.relation, telling.object, time, time, since))


def _rewrite(db: Connection, key: Key, before: set[Belief], after: set[Belief]) -> None:
    db.executemany(
        "DELETE FROM facts WHERE s = ? AND r = ? AND o = ? AND heard = ? AND standing = ?",
        [(*key, fold(b.object), b.heard, b.standing) for b in before - after],
    )
    db.executemany(
        f"INSERT OR REPLACE INTO facts (s, r, o, fades, {_COLUMNS})"
        " VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)",
        [(*key, fold(b.object), rank(b), *b) for b in sorted(after - before)],
    )


def rank(belief: Belief) -> float:
    """The higher, the better an answer. A fact that was told once goes by its date."""
    told_once = belief.confirmed == belief.heard
    return AGEING.fades(belief._replace(confirmed=belief.since) if told_once else belief)


def select(db: Connection, clauses: str, *values: object, index: str = "") -> list[Belief]:
    source = f"facts INDEXED BY {index}" if index else "facts"
    rows = db.execute(f"SELECT {_COLUMNS} FROM {source} WHERE {clauses}", values)
    return [Belief(*row) for row in rows]


def is_empty(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM facts LIMIT 1").fetchone() is None


def current(db: Connection, s: str, r: str, o: str) -> Belief | None:
    found = select(db, "s = ? AND r = ? AND o = ? AND standing < ?", s, r, o, Standing.PAST)
    return found[0] if found else None


def ranked(db: Connection, slot: Slot, standing: Standing, limit: int) -> list[Belief]:
    """The heaviest first."""
    clauses = f"{slot.side} = ? AND r = ? AND standing = ? ORDER BY fades DESC LIMIT ?"
    return select(db, clauses, *slot[1:], standing, limit, index=f"facts_by_weight_{slot.side}")


def held_in(db: Connection, slot: Slot, period: Period, limit: int) -> list[Belief]:
    """The latest to begin of those that held in the period, the best answer first."""
    clauses = (
        f"{slot.side} = ?1 AND r = ?2 AND since < ?4 AND until >= ?3 ORDER BY since DESC LIMIT ?5"
    )
    near = select(db, clauses, *slot[1:], *period, limit, index=f"facts_by_time_{slot.side}")
    held = [belief for belief in near if belief.held_in(period)]
    return sorted(held, key=lambda belief: belief.lateness_in(period), reverse=True)


def held_as_of(db: Connection, slot: Slot, time: int, limit: int) -> list[Belief]:
    """What the record believed then, from the tellings up to that time."""
    query = f"SELECT DISTINCT s, r FROM facts WHERE {slot.side} = ? AND r = ? LIMIT ?"
    held = []
    for key in db.execute(query, (*slot[1:], limit)).fetchall():
        told = [each for each in _tellings(db, key) if each.time <= time]
        held += [b for b in _played(told, time) if b.standing == Standing.HELD and slot.fits(b)]
    return held


def ahead_of_time(db: Connection, now: int) -> dict[Key, list[Belief]]:
    """The present beliefs of each key whose rows already show what is dated in the future."""
    keys = db.execute(
        "SELECT DISTINCT s, r FROM fact_tellings INDEXED BY fact_tellings_ahead"
        " WHERE since > time AND since > ?",
        (now,),
    )
    return {key: _played(_tellings(db, key), now) for key in keys.fetchall()}


def _played(tellings: Iterable[Telling], now: int) -> list[Belief]:
    """Leaves out what is still to come. A clock that was set back puts nothing in the future."""
    history = History(AGEING)
    for telling in tellings:
        if telling.since <= max(now, telling.time):
            _play(history, telling)
    return history.beliefs()


def present(db: Connection, slot: Slot, standing: Standing, limit: int, now: int) -> list[Belief]:
    """As `ranked`, but as things stand now."""
    found = ranked(db, slot, standing, limit)
    if ahead := ahead_of_time(db, now):
        found = [belief for belief in found if key_of(belief) not in ahead]
        found += [
            b for each in ahead.values() for b in each if b.standing == standing and slot.fits(b)
        ]
    return sorted(found, key=rank, reverse=True)[:limit]


def of_key(db: Connection, subject: str | None, relation: str | None) -> list[Belief]:
    """By folded names, of which None matches any. By key, and then by date."""
    names = {column: name for column, name in (("s", subject), ("r", relation)) if name is not None}
    where = " AND ".join(f"{column} = ?" for column in names) or "1"
    return select(db, f"{where} ORDER BY s, r, since, heard, o", *names.values())


def objects_told(db: Connection, key: Key) -> set[str]:
    return {fold(telling.object) for telling in _tellings(db, key)} - {""}


def without(key: Key, objects: set[str], wholly: bool, event: Event) -> Event | None:
    """The event once those objects are forgotten. What they replaced stays contradicted."""
    telling = telling_of(event) if event.verb == "fact" else None
    if telling is None or telling.key != key or not (wholly or fold(telling.object) in objects):
        return event
    if wholly or telling.act == LEARN:
        return None
    return event_of(telling._replace(act=CONTRADICT, object=""))


def names_like(db: Connection, side: str, name: str) -> list[str]:
    """The names on that side that start as this one does: a bounded field for a near miss."""
    query = f"SELECT DISTINCT {side} FROM facts WHERE {side} >= ? AND {side} < ? LIMIT ?"
    found: dict[str, None] = {}
    for start in (name[: len(name) // 2 + 1], name[:1]):
        rows = db.execute(query, (start, f"{start}\U0010ffff", _MOST_COMPARED))
        found |= dict.fromkeys(each for (each,) in rows)
    return list(found)


def known(db: Connection, side: str, names: Iterable[str]) -> list[str]:
    """Those of the folded names that some fact has on that side."""
    query = f"SELECT 1 FROM facts WHERE {side} = ? LIMIT 1"
    return [name for name in names if db.execute(query, (name,)).fetchone()]


def slots(db: Connection, side: str, name: str) -> Iterator[Slot]:
    """Every relation of a name, at one look-up each however many facts share it."""
    query = f"SELECT min(r) FROM facts WHERE {side} = ? AND r > ?"
    relation = ""
    while relation := db.execute(query, (name, relation)).fetchone()[0]:
        yield Slot(side, name, relation)
