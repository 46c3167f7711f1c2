"""Storing notes: each is judged, placed, indexed and tied to its plan in one transaction."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from fourdmem.engine import Engine
from fourdmem.errors import BadInputError
from fourdmem.judge import infer_type, judge
from fourdmem.memory.citations import cite, read_citations
from fourdmem.memory.verdicts import with_evidence
from fourdmem.notes import checked_type, evidence_oid, note_of
from fourdmem.palace.codes import add_code
from fourdmem.palace.placement import place
from fourdmem.results import Evidence, Note, NoteType
from fourdmem.storage import objects, plans, ties
from fourdmem.storage.citations import Cited
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room
from fourdmem.storage.schema import TICKS_PER_SECOND
from fourdmem.storage.ties import CERTAIN, DOUBTFUL, Tie, sign_of
from fourdmem.text import MAX_NOTE_BYTES, checked_bytes

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder
    from fourdmem.search.index import Entry

CAPTURED = 4
"""The valence of a captured note. It records what happened, so it is not judged."""
_A_DAY = 86_400 * TICKS_PER_SECOND


class Draft(NamedTuple):
    """A note that is yet to be stored."""

    text: str
    goal: str
    kind: str | None = None
    time: int | None = None
    replaces: str | None = None
    room: Room | None = None
    evidence: Evidence | None = None
    type: str | None = None
    """As given, which makes the note good."""
    author: str | None = None
    source: str | None = None
    done: bool = False
    imported: bool = False


def vet(engine: Engine, draft: Draft) -> None:
    """Refuse a draft that cannot be stored, before anything slow is done for it."""
    checked_bytes(draft.text, "the note", MAX_NOTE_BYTES)
    if draft.kind is not None:
        sign_of(draft.kind)
    if checked_type(draft.type) and draft.kind == "bad":
        raise BadInputError("a note with a type is good, so it cannot be of kind bad")
    if draft.replaces is not None:
        with engine.database.reading() as db:
            _replaced(db, draft.replaces)


def keep(engine: Engine, drafts: Sequence[Draft], *, embed: bool = True) -> list[Note]:
    """Store all of the vetted drafts, in order, or none. Unless it may `embed`, that waits."""
    model = engine.model() if embed else None
    entries = engine.index.prepare([draft.text for draft in drafts], model)
    cited = [_cited_by(draft, engine.now()) for draft in drafts]
    with engine.database.writing() as db:
        return [
            _keep(engine, db, draft, entry, code, model)
            for draft, entry, code in zip(drafts, entries, cited, strict=True)
        ]


def _keep(
    engine: Engine,
    db: Connection,
    draft: Draft,
    entry: "Entry",
    cited: list[Cited],
    model: "Embedder | None",
) -> Note:
    now = engine.now()
    plan = plans.find(db, draft.goal)
    time = ties.next_time(db, plan.id if plan else 0, now)
    # A date in the future would keep the note on top until then. `as_of` still goes by it.
    recorded = time if draft.time is None else draft.time
    time = min(time, recorded)
    plan = plan or plans.open_plan(db, draft.goal, time)
    replaced = [] if draft.replaces is None else _replaced(db, draft.replaces)
    note = objects.put(db, objects.NOTE, draft.text.encode())
    engine.index.add(db, note, entry)
    wording = add_code(db, note)

    earlier = ties.get(db, plan.id, note.id)
    if earlier:
        tie = earlier._replace(time=max(time, earlier.time), retired=False)
    else:
        w = CAPTURED if draft.source else DOUBTFUL
        if model and draft.kind is None and draft.type is None and plan.goal != plans.INBOX:
            w = judge(engine, db, model, plan, draft.text, entry.vector)
        tie = Tie(plan.id, note.id, time, 0, 0, 0, w, author=draft.author, source=draft.source)
    if draft.type or (tie.need is None and not draft.source):
        inferred = infer_type(draft.text, entry.vector, model, cast(NoteType | None, draft.type))
        tie = tie._replace(type=inferred.type, need=ties.as_need(inferred.need))
    corrected = min(replaced, key=lambda old: (old.plan != plan.id, old.w < 0), default=None)
    tie = _as_told(db, tie, draft, corrected)
    # What a check showed is true of the code that it ran on, so only another check renews it.
    confirms = tie.evidence is None or (
        draft.evidence and evidence_oid(draft.evidence) == tie.evidence
    )
    of_file = cite(db, note.id, cited, recorded, renew=bool(confirms))
    if room := draft.room or (None if earlier else of_file):
        tie = _in_room(tie, room)
    elif corrected and corrected.pinned and not earlier:
        tie = _in_room(tie, (corrected.x, corrected.y, corrected.z))
    elif not earlier:
        tie = place(engine, db, tie, wording, model, entry.vector)
    ties.save(db, tie, recorded)
    for old in replaced:
        if old.object != note.id:
            _retire(db, old, tie, recorded)
    return note_of(db, tie)


def _cited_by(draft: Draft, now: int) -> list[Cited]:
    """Some notes name a file but say nothing of its content; and old ones knew other content."""
    is_old = draft.time is not None and now - draft.time > _A_DAY
    about_content = draft.source not in ("edit", "request", "todo") and draft.type != "rule"
    return read_citations(draft.text, draft.evidence, tracked=about_content and not is_old)


def _as_told(db: Connection, tie: Tie, draft: Draft, corrected: Tie | None) -> Tie:
    """What the caller said outranks what the judge thought."""
    tie = tie._replace(done=draft.done, imported=draft.imported)
    if corrected and corrected.w > 0:
        # Otherwise a correction could hide both itself and the note that it corrects.
        tie = tie._replace(
            w=max(tie.w, DOUBTFUL), need=max(tie.need or 0, corrected.need or 0) or None
        )
    if draft.evidence:
        tie = with_evidence(db, tie, draft.evidence)
    if draft.type is not None:
        tie = tie._replace(typed=True)
    if kind := draft.kind or (draft.type and not draft.source and "good"):
        tie = tie._replace(w=sign_of(kind) * CERTAIN, overruled=True)
    return tie


def _retire(db: Connection, old: Tie, correction: Tie, time: int) -> None:
    """In another plan the correction takes the note's place, or that plan would lose both."""
    if not old.retired:
        ties.save(db, old._replace(retired=True), time)
        if old.w > 0 < correction.w and not ties.get(db, old.plan, correction.object):
            ties.save(db, correction._replace(plan=old.plan), time)


def _in_room(tie: Tie, room: Room) -> Tie:
    return tie._replace(x=room[0], y=room[1], z=room[2], pinned=True)


def _replaced(db: Connection, oid: str) -> list[Tie]:
    return ties.of_note(db, objects.resolve(db, oid, objects.NOTE))
