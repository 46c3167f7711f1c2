"""What someone who reviews the notes does with them."""

from functools import partial

from fourdmem.engine import Agent, Engine
from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.notes import checked_type, note_of
from fourdmem.results import Note
from fourdmem.storage import citations, objects, plans, ties
from fourdmem.storage.ties import CERTAIN, sign_of


def overrule(agent: Agent, oid: str, kind: str) -> Note:
    """The one thing that changes a note's kind, or ties it to a later plan."""
    engine = agent.engine
    w = sign_of(kind) * CERTAIN
    with engine.database.reading() as db:
        object_ = objects.resolve(db, oid, objects.NOTE)
    with engine.database.writing() as db:
        now = engine.now()
        plan = plans.find(db, agent.goal) or plans.open_plan(db, agent.goal, now)
        tie = ties.get(db, plan.id, object_)
        if tie is None:
            elsewhere = ties.of_note(db, object_)
            if not elsewhere:
                raise NotFoundError(f"unknown oid {oid}")
            tie = elsewhere[0]._replace(plan=plan.id, retired=False)
        tie = tie._replace(w=w, overruled=True)
        ties.save(db, tie, now)
        return note_of(db, tie)


def find(engine: Engine, oid: str) -> list[Note]:
    with engine.database.reading() as db:
        found = ties.of_note(db, objects.resolve(db, oid, objects.NOTE))
        return [note_of(db, tie) for tie in found if not tie.retired]


def close(engine: Engine, oid: str) -> Note:
    """In every plan, since work that is done is done everywhere."""
    with engine.database.reading() as db:
        object_ = objects.resolve(db, oid, objects.NOTE)
    with engine.database.writing() as db:
        found = ties.of_note(db, object_)
        if not found:
            raise NotFoundError(f"unknown oid {oid}")
        # An inferred type may be wrong, so it does not stand in the way as a given one does.
        if all(tie.typed and tie.type != "todo" for tie in found):
            raise BadInputError(
                f"{oid} is a {found[0].type}, not a to-do: correct it with replaces"
            )
        for tie in found:
            if not tie.done:
                ties.save(db, tie._replace(type="todo", done=True), engine.now())
        return note_of(db, found[0]._replace(type="todo", done=True))


def listed(
    agent: Agent,
    kind: str,
    type_: str | None,
    file: str | None,
    since: int | None,
    by: str | None,
    all_goals: bool,
) -> list[Note]:
    from fourdmem.palace.landmarks import path_named
    from fourdmem.recall.candidates import rated

    checked_type(type_)
    with agent.engine.database.reading() as db:
        plan = plans.find(db, agent.goal)
        in_plan = None if all_goals else plan.id if plan else 0
        found = ties.matching(db, sign_of(kind), since, plan=in_plan, author=by)
        if file is not None:
            citing = set(citations.notes_citing(db, path_named(db, file) or file))
            found = [tie for tie in found if tie.object in citing]
        typed = (tie for tie in map(partial(rated, db), found) if type_ in (None, tie.type))
        return [note_of(db, tie) for tie in typed if objects.intact(db, tie.object)]
