"""`forget`: one transaction removes a text, and a scrub then removes its traces from the disk."""

from typing import NamedTuple

from fourdmem.engine import Agent, Engine
from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.notes import EVIDENCE
from fourdmem.palace.codes import remove_code
from fourdmem.storage import events, objects
from fourdmem.storage.cleanup import owe_scrub, scrub_if_due, upkeep_lock
from fourdmem.storage.database import Connection, add_to_counter, next_generation
from fourdmem.storage.packs.repack import rewrite_without
from fourdmem.storage.paths import PATH
from fourdmem.storage.plans import GOAL, INBOX, last_goal_of

_REFUSED = {
    EVIDENCE: "is evidence, which goes when the notes that use it are forgotten",
    PATH: "is a path: forget takes a note, a principle or a goal",
}


class Forgotten(NamedTuple):
    oid: str
    plans: int
    """How many it was in."""
    evidence: int
    """How many pieces of evidence went with it."""


def forget(agent: Agent, oid: str) -> Forgotten:
    engine, database = agent.engine, agent.engine.database
    if objects.is_prefix(oid) and len(oid) < objects.SHORT_OID:
        raise BadInputError(f"forget needs at least {objects.SHORT_OID} characters of the oid")
    if not database.file.exists():
        with database.reading() as db:
            objects.resolve(db, oid)
    with upkeep_lock(database):
        try:
            with database.writing() as db:
                id_ = objects.resolve(db, oid)
                was_damaged = objects.intact(db, id_) is None
                forgotten = _erase(agent, db, id_)
        except NotFoundError:
            # An earlier try may have been killed after its transaction.
            scrub_if_due(database)
            raise
        scrub_if_due(database)
    if was_damaged and (model := engine.model()):
        engine.index.catch_up(model)
    return forgotten


def _erase(agent: Agent, db: Connection, id_: int) -> Forgotten:
    oid = objects.oid_at(db, id_)
    (type_,) = db.execute("SELECT type FROM loose WHERE id = ?", (id_,)).fetchone() or [None]
    if type_ in _REFUSED:
        raise BadInputError(f"{oid[: objects.SHORT_OID]} {_REFUSED[type_]}")
    stored = objects.intact(db, id_)
    erased = db.execute("DELETE FROM events WHERE object = ?1 OR plan = ?1", (id_,)).rowcount
    add_to_counter(db, "erased_events", erased)
    plans = db.execute("DELETE FROM ties WHERE object = ?", (id_,)).rowcount
    db.execute("DELETE FROM loose WHERE id = ?", (id_,))
    db.execute("DELETE FROM principles WHERE object = ?", (id_,))
    # Not by its type, which may be the damaged part.
    if db.execute("DELETE FROM plans WHERE id = ?", (id_,)).rowcount:
        _erase_plan(agent, db, id_, oid)
    else:
        _erase_note(agent.engine, db, id_, stored)
    next_generation(db)
    owe_scrub(db)
    return Forgotten(oid, plans, _erase_unused_evidence(db))


def _erase_note(engine: Engine, db: Connection, id_: int, note: objects.Object | None) -> None:
    """`note` is None if it is damaged."""
    remove_code(db, id_)
    rewrite_without(db, id_)
    if note:
        engine.index.remove(db, note)
    else:
        # Words leave the index only when they are named, and these can no longer be read.
        engine.index.rebuild(db)


def _erase_plan(agent: Agent, db: Connection, id_: int, oid: str) -> None:
    """One mistyped id must not cost a whole plan, so only an empty one goes."""
    (notes,) = db.execute("SELECT count(*) FROM ties WHERE plan = ?", (id_,)).fetchone()
    if notes:
        raise BadInputError(
            f"{oid[: objects.SHORT_OID]} is a goal, and its plan still has notes ({notes}):"
            " forget them first; `fourdmem export` lists them under the plan's id"
        )
    db.execute("DELETE FROM goal_vectors WHERE plan = ?", (id_,))
    db.execute("DELETE FROM agents WHERE plan = ?", (id_,))
    for event in events.select(db, "verb = 'goal'"):
        events.apply(db, event)
    # Otherwise the agent's next note would bring the goal back.
    if objects.oid_of(GOAL, agent.goal.encode()) == oid:
        agent.goal = last_goal_of(db, agent.name) or INBOX


def _erase_unused_evidence(db: Connection) -> int:
    """This also finds a failed proof of a verified note, which no event ever pointed at."""
    return db.execute(
        "DELETE FROM loose WHERE type = ? AND lower(hex(oid)) NOT IN"
        " (SELECT evidence FROM ties WHERE evidence IS NOT NULL UNION"
        " SELECT coalesce(json_extract(data, '$.evidence'), '') FROM events"
        " WHERE instr(data, '\"evidence\"'))",
        (EVIDENCE,),
    ).rowcount
