"""Merging an export or another store into a store, by recording the events that it lacks."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from typing import get_args

from fourdmem.errors import BadInputError, DamagedError, NotFoundError
from fourdmem.memory.evidence import claim_in
from fourdmem.notes import EVIDENCE, parse_evidence
from fourdmem.palace.codes import add_code
from fourdmem.results import NoteType
from fourdmem.search.check import carry_vectors
from fourdmem.search.index import Index
from fourdmem.storage import events, objects, paths, places, plans, salvage, ties
from fourdmem.storage.database import Connection, Database
from fourdmem.storage.events import Event
from fourdmem.storage.objects import Object
from fourdmem.storage.schema import FORMAT
from fourdmem.storage.ties import CERTAIN, Standing, Tie
from fourdmem.text import MAX_NOTE_BYTES, checked_bytes
from fourdmem.times import read_moment, to_moment, to_ticks
from fourdmem.transfer.export import END, HEADER
from fourdmem.transfer.formats import blamed_on
from fourdmem_harness.records import Record

# Evidence holds a claim of up to the note limit, escaped as JSON, and its verdict.
_MAX_OBJECT_BYTES = 8 * MAX_NOTE_BYTES
_MALFORMED = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    AssertionError,
    sqlite3.IntegrityError,
    sqlite3.ProgrammingError,
)


def body_of(records: list[Record]) -> list[Record]:
    """The objects and events of an export that is whole and of a format that we read."""
    version = records[0].fields[HEADER]
    if version not in range(1, FORMAT + 1):
        raise BadInputError(f"the export has format {version}; this fourdmem reads 1 to {FORMAT}")
    if records[-1].fields.get(END) != len(records) - 2:
        raise BadInputError(f"{records[-1].place}: the export is cut short, or lines are missing")
    return records[1:-1]


def merge_store(theirs: Connection, target: Database, after: int | None) -> None:
    """Take in the whole of another store of the same user, its verdicts and vectors too, or fail.

    If it began as a copy of the target, `after` is the number of the last event that they shared.
    What followed then simply counts as done here.
    """
    history = salvage.read_history(theirs)
    if history.lost:
        raise DamagedError("some events are damaged: run `fourdmem fsck`")
    numbered = zip(history.events, history.replayed(), strict=True)
    new = [event for (seq, _), event in numbered if seq > (after or 0)]
    wanted = {id_ for event in new for id_ in (event.plan, event.object) if id_}
    cited = {event.data.get("evidence") for event in new}
    wanted |= {id_ for id_, oid in objects.loose_of_type(theirs, EVIDENCE).items() if oid in cited}
    index = Index(target)

    def index_note(note: Object) -> None:
        index.add(db, note, index.prepare([note.text], None)[0])
        add_code(db, note)

    with target.writing() as db:
        merge, ids = Merge(db, time.time_ns() // 1000, index_note, trusted=True), {}
        for id_ in sorted(wanted.union(objects.ids(theirs) if after is None else ())):
            ids[id_] = merge.put(*objects.get(theirs, id_)[2:])
        for event in new:
            plan, object_ = ids.get(event.plan or 0), ids.get(event.object or 0)
            merge.record(event._replace(plan=plan, object=object_))
        if after is None:
            merge.finish()
        carry_vectors(theirs, db, ids)


class Merge:
    """Lives inside one transaction, so that a bad line leaves nothing behind."""

    def __init__(
        self, db: Connection, now: int, index_note: Callable[[Object], None], trusted: bool = False
    ) -> None:
        self._db = db
        self._now = now
        self._index_note = index_note
        self._objects: dict[str, tuple[int, str]] = {}
        self._seen = Counter(
            _identity(event if trusted else _unchecked(event)) for event in events.select(db)
        )
        self._ours: dict[tuple[int, int], tuple[Tie, int] | None] = {}
        self._bearings = _Bearings(db)
        self.new_events = 0

    @property
    def new_notes(self) -> int:
        return sum(ours is None for ours in self._ours.values())

    def add(self, record: Record) -> None:
        with blamed_on(record.place):
            try:
                self._add_event(record) if "event" in record.fields else self._add_object(record)
            except NotFoundError as error:
                raise BadInputError(str(error)) from None
            except BadInputError:
                raise
            except _MALFORMED as error:
                raise BadInputError(f"not a line of an export ({error!r})") from None

    def finish(self) -> None:
        """What this store knew better stands."""
        for key, ours in self._ours.items():
            if ours is not None:
                theirs = self._current(*key)
                assert theirs is not None
                best = _better(*ours, *theirs)
                if best != theirs[0]:
                    ties.save(self._db, best, theirs[1])
        self._bearings.restore(self._now)

    def _add_object(self, record: Record) -> None:
        type_, oid = record.fields["type"], record.fields["oid"]
        limit = _MAX_OBJECT_BYTES if type_ == EVIDENCE else MAX_NOTE_BYTES
        data = checked_bytes(record.fields["text"], "the text", limit)
        if objects.oid_of(type_, data) != oid:
            raise BadInputError("the text was changed: it does not match its oid")
        if type_ == EVIDENCE:
            claim_in(parse_evidence(data))
        self._objects[oid] = self.put(type_, data), type_

    def put(self, type_: str, data: bytes) -> int:
        stored = objects.put(self._db, type_, data)
        if type_ == objects.NOTE:
            self._index_note(stored)
        return stored.id

    def _add_event(self, record: Record) -> None:
        fields = record.fields
        is_tie = fields["event"] == "tie"
        if not isinstance(fields["data"], dict):
            raise BadInputError('"data" is not an object')
        event = _unchecked(
            Event(
                to_ticks(read_moment(fields["time"])),
                fields["event"],
                self._id_of(fields["plan"], plans.GOAL),
                self._id_of(fields["object"], objects.NOTE if is_tie else None),
                fields["data"],
            )
        )
        if is_tie:
            tie = ties.tie_of(event)
            self._id_of(tie.evidence, EVIDENCE)
            plans.get(self._db, tie.plan)
            to_moment(tie.time)
            if tie.type not in (None, *get_args(NoteType)):
                raise BadInputError(f"{tie.type!r} is not a type of note")
            if tie.need not in (None, *range(101)):
                raise BadInputError(f"the need {tie.need!r} is not a whole number up to 100")
        self.record(event)

    def record(self, event: Event) -> None:
        """Unless the store has it already."""
        identity = _identity(event)
        if self._seen[identity]:
            self._seen[identity] -= 1
            return
        if event.verb == "tie":
            tie = ties.tie_of(event)
            if (tie.plan, tie.object) not in self._ours:
                self._ours[tie.plan, tie.object] = self._current(tie.plan, tie.object)
        events.record(self._db, event)
        self.new_events += 1

    def _id_of(self, oid: str | None, type_: str | None) -> int | None:
        if oid is None:
            return None
        id_, found_type = self._objects.get(oid, (None, None))
        if id_ is None or type_ not in (None, found_type):
            raise BadInputError(f"no {type_ or 'object'} {oid} stands earlier in the export")
        return id_

    def _current(self, plan: int, object_: int) -> tuple[Tie, int] | None:
        """The tie, and when it last changed."""
        tie = ties.get(self._db, plan, object_)
        return tie and (tie, ties.last_change(self._db, tie))


class _Bearings:
    """What a store's agents find their way by. A merge adds to it, and never changes it."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._goals = {agent: plans.last_goal_of(db, agent) for agent in plans.agents(db)}
        self._cells = {agent: places.position_of(db, agent).cell for agent in places.agents(db)}
        self._landmarks = places.landmarks(db)
        self._paths = paths.every(db)

    def restore(self, now: int) -> None:
        db = self._db
        for agent, goal in self._goals.items():
            if goal and goal != plans.last_goal_of(db, agent):
                plans.open_plan(db, goal, now, agent)
        for agent, cell in self._cells.items():
            if cell != places.position_of(db, agent).cell:
                places.move(db, agent, cell, now, afresh=True)
        for landmark in sorted(set(self._landmarks) - set(places.landmarks(db))):
            places.mark(db, landmark, now)
        for path in self._paths:
            if path.oid != paths.get(db, path.name).oid:
                paths.save(db, path.name, path.rooms, now)


def _better(ours: Tie, our_time: int, theirs: Tie, latest_time: int) -> Tie:
    """The later change wins, but neither an explicit judgment nor a check run here is lost."""
    best, other = (ours, theirs) if our_time == latest_time else (theirs, ours)
    if ours.standing in (Standing.VERIFIED, Standing.FAILED):
        w = best.w if best.overruled else ours.w
        best = best._replace(w=w, standing=ours.standing, evidence=ours.evidence)
    elif best.evidence is None:
        best = best._replace(standing=other.standing, evidence=other.evidence)
    if other.overruled and not best.overruled:
        best = best._replace(w=other.w, overruled=True)
    imported = best.imported and (ours.imported or ours.type != "rule")
    return best._replace(time=max(ours.time, theirs.time), imported=imported)


def _unchecked(event: Event) -> Event:
    """Anyone can write "proved" in a file, so an imported verdict counts for nothing.

    Rules steer every start, so they are marked as imported.
    """
    if event.verb == "principle":
        return event._replace(data=event.data | {"imported": True})
    if event.verb != "tie":
        return event
    data = {name: value for name, value in event.data.items() if name != "standing"}
    if data.get("type") == "rule":
        data["imported"] = True
    if data.get("evidence"):
        data["standing"] = Standing.UNCHECKED
    if data["w"] == CERTAIN and not data.get("overruled"):
        data["w"] = CERTAIN - 1
    return event._replace(data=data)


def _identity(event: Event) -> tuple[object, ...]:
    return (*event[:4], json.dumps(event.data, sort_keys=True, allow_nan=False))
