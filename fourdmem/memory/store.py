"""Storing notes: each is judged, placed, indexed and tied to its plan in one transaction."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from fourdmem.engine import Engine
from fourdmem.errors import NotFoundError
from fourdmem.judge import judge
from fourdmem.memory.verdicts import with_evidence
from fourdmem.notes import note_of, put_evidence
from fourdmem.palace.codes import add_code
from fourdmem.palace.placement import place
from fourdmem.results import Evidence, Note
from fourdmem.storage import objects, plans, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room
from fourdmem.storage.plans import PlanRow
from fourdmem.storage.ties import CERTAIN, DOUBTFUL, Tie, sign_of
from fourdmem.text import MAX_NOTE_BYTES, checked_bytes

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder
    from fourdmem.search.index import Entry


class Draft(NamedTuple):
    """A note that is yet to be stored."""

    text: str
    goal: str
    kind: str | None = None
    time: int | None = None
    replaces: str | None = None
    room: Room | None = None
    evidence: Evidence | None = None


def vet(engine: Engine, draft: Draft) -> None:
    """Refuse a draft that cannot be stored, before anything slow is done for it."""
    checked_bytes(draft.text, "the note", MAX_NOTE_BYTES)
    if draft.kind is not None:
        sign_of(draft.kind)
    if draft.replaces is not None:
        with engine.database.reading() as db:
            _replaced(db, plans.find(db, draft.goal), draft.replaces)


def keep(engine: Engine, drafts: Sequence[Draft]) -> list[Note]:
    """Store all of the vetted drafts, in order, or none."""
    model = engine.model()
    entries = engine.index.prepare([draft.text for draft in drafts], model)
    with engine.database.writing() as db:
        return [
            _keep(engine, db, draft, entry, model)
            for draft, entry in zip(drafts, entries, strict=True)
        ]


def _keep(
    engine: Engine, db: Connection, draft: Draft, entry: "Entry", model: "Embedder | None"
) -> Note:
    time = engine.now() if draft.time is None else draft.time
    plan = plans.find(db, draft.goal) or plans.open_plan(db, draft.goal, time)
    replaced = None if draft.replaces is None else _replaced(db, plan, draft.replaces)
    note = objects.put(db, objects.NOTE, draft.text.encode())
    engine.index.add(db, note, entry)
    wording = add_code(db, note)

    earlier = ties.get(db, plan.id, note.id)
    if earlier:
        tie = earlier._replace(time=max(time, earlier.time), retired=False)
    else:
        w = DOUBTFUL
        if model and draft.kind is None and plan.goal != plans.INBOX:
            w = judge(engine, db, model, plan, draft.text, entry.vector)
        tie = Tie(plan.id, note.id, time, 0, 0, 0, w)
    tie = _as_told(db, tie, draft, replaced)
    if draft.room:
        tie = _in_room(tie, draft.room)
    elif replaced and replaced.pinned and not earlier:
        tie = _in_room(tie, (replaced.x, replaced.y, replaced.z))
    elif not earlier:
        tie = place(engine, db, tie, wording, model, entry.vector)
    ties.save(db, tie, time)

    if replaced and replaced.object != note.id:
        ties.save(db, replaced._replace(retired=True), time)
    return note_of(db, tie)


def _as_told(db: Connection, tie: Tie, draft: Draft, replaced: Tie | None) -> Tie:
    """What the caller said outranks what the judge thought."""
    if replaced and replaced.w > 0:
        # Otherwise a correction could hide both itself and the note that it corrects.
        tie = tie._replace(w=max(tie.w, DOUBTFUL))
    if draft.evidence:
        tie = with_evidence(tie, draft.evidence, put_evidence(db, draft.evidence))
    if draft.kind is not None:
        tie = tie._replace(w=sign_of(draft.kind) * CERTAIN, overruled=True)
    return tie


def _in_room(tie: Tie, room: Room) -> Tie:
    return tie._replace(x=room[0], y=room[1], z=room[2], pinned=True)


def _replaced(db: Connection, plan: PlanRow | None, oid: str) -> Tie:
    object_ = objects.resolve(db, oid, objects.NOTE)
    tie = ties.get(db, plan.id, object_) if plan else None
    if tie is None:
        raise NotFoundError(f"note {oid} is not in the current plan, so it cannot be replaced here")
    return tie
