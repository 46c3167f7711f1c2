"""`forget`: one transaction removes a text or a name, and a scrub then removes its traces."""

from dataclasses import dataclass

from fourdmem.engine import Agent, Engine
from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.notes import EVIDENCE
from fourdmem.storage import events, objects, plans, ties
from fourdmem.storage.cleanup import delete_rows, erasing, revise_history
from fourdmem.storage.database import Connection
from fourdmem.storage.events import Event
from fourdmem.storage.paths import PATH
from fourdmem.storage.places import key_of
from fourdmem.storage.repack import rewrite_without

_REFUSED = {
    EVIDENCE: "is evidence, which goes when the notes that use it are forgotten",
    PATH: "is a path: forget it by its name",
}
_NAMED_BY = {"mark": "landmark", "path": "path"}


@dataclass(frozen=True)
class Forgotten:
    """What `forget` erased."""

    oid: str | None
    """Of the note, principle or goal. None if a name was forgotten."""
    plans: int = 0
    """How many plans the note was in."""
    evidence: int = 0
    """How many pieces of evidence went with it."""
    named: tuple[str, ...] = ()
    """What bore the name: any of `agent`, `landmark` and `path`."""


def forget(agent: Agent, oid: str) -> Forgotten:
    engine, database = agent.engine, agent.engine.database
    if objects.is_prefix(oid) and len(oid) < objects.SHORT_OID:
        raise BadInputError(f"forget needs at least {objects.SHORT_OID} characters of the oid")
    if not database.exists():
        with database.reading() as db:
            objects.resolve(db, oid)
    with erasing(database) as db:
        id_ = objects.resolve(db, oid)
        was_damaged = objects.intact(db, id_) is None
        forgotten = _erase(agent, db, id_)
    if was_damaged and (model := engine.model()):
        engine.index.catch_up(model)
    return forgotten


def forget_name(engine: Engine, name: str) -> Forgotten:
    """A landmark or a path goes whole. An agent's goals and notes stay, without its name."""
    named: set[str] = set()

    def without_name(event: Event) -> Event | None:
        data = event.data
        if event.verb in _NAMED_BY and key_of(data["name"]) == key_of(name):
            named.add(_NAMED_BY[event.verb])
            return None
        signed = [key for key in ("agent", "author") if data.get(key) == name]
        if not signed:
            return event
        named.add("agent")
        if "agent" in signed and event.verb != "goal":
            return None
        return event._replace(data={key: data[key] for key in data if key not in signed})

    unknown = NotFoundError("no landmark, path or agent has that name")
    if not engine.database.exists():
        raise unknown
    with erasing(engine.database) as db:
        if not revise_history(db, without_name):
            raise unknown
        delete_rows(db, "agent", name)
        walked = {event.object for event in events.of_verb(db, "path")}
        for id_ in objects.loose_of_type(db, PATH).keys() - walked:
            _erase_object(db, id_)
    return Forgotten(None, named=tuple(sorted(named)))


def _erase(agent: Agent, db: Connection, id_: int) -> Forgotten:
    oid, type_ = objects.oid_at(db, id_), objects.type_at(db, id_)
    if type_ in _REFUSED:
        raise BadInputError(f"{oid[: objects.SHORT_OID]} {_REFUSED[type_]}")
    tied = len(ties.of_note(db, id_))
    # Not by its type, which may be the damaged part.
    if plans.remove(db, id_):
        _erase_plan(agent, db, id_, oid)
    else:
        _erase_note(agent.engine, db, id_)
    return Forgotten(oid, tied, _erase_unused_evidence(db))


def _erase_object(db: Connection, id_: int) -> None:
    events.delete_about(db, id_)
    delete_rows(db, "object", id_)
    objects.drop_loose(db, [id_])


def _erase_note(engine: Engine, db: Connection, id_: int) -> None:
    note = objects.intact(db, id_)
    if note:
        engine.index.remove(db, note)
    _erase_object(db, id_)
    rewrite_without(db, id_)
    if not note:
        # Words leave the index only when they are named, and these can no longer be read.
        engine.index.rebuild(db)


def _erase_plan(agent: Agent, db: Connection, id_: int, oid: str) -> None:
    """One mistyped id must not cost a whole plan, so only an empty one goes."""
    if notes := ties.count_in(db, id_):
        raise BadInputError(
            f"{oid[: objects.SHORT_OID]} is a goal, and its plan still has notes ({notes}):"
            " forget them first; `fourdmem export` lists them under the plan's id"
        )
    was_ours = objects.oid_of(plans.GOAL, agent.goal.encode()) == oid
    _erase_object(db, id_)
    delete_rows(db, "plan", id_)
    for event in events.of_verb(db, "goal"):
        events.apply(db, event)
    # Otherwise the agent's next note would bring the goal back.
    if was_ours:
        agent.goal = plans.last_goal_of(db, agent.name) or plans.INBOX


def _erase_unused_evidence(db: Connection) -> int:
    """This also finds a failed proof of a verified note, which no event ever pointed at."""
    used = events.evidence_named(db) | {tie.evidence for tie in ties.with_evidence(db)}
    unused = [id_ for id_, oid in objects.loose_of_type(db, EVIDENCE).items() if oid not in used]
    objects.drop_loose(db, unused)
    return len(unused)
