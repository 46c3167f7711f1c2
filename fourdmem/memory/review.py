"""What someone who reviews the notes does with them."""

from fourdmem.engine import Agent
from fourdmem.errors import NotFoundError
from fourdmem.notes import note_of
from fourdmem.results import Note
from fourdmem.storage import objects, plans, ties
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
            elsewhere = ties.select(db, "object = ? ORDER BY time DESC LIMIT 1", object_)
            if not elsewhere:
                raise NotFoundError(f"unknown oid {oid}")
            tie = elsewhere[0]._replace(plan=plan.id, retired=False)
        tie = tie._replace(w=w, overruled=True)
        ties.save(db, tie, now)
        return note_of(db, tie)
