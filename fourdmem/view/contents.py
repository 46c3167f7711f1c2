"""All that the page shows, as plain data: masked, and cut where it is long."""

import shlex
from collections import defaultdict
from typing import Any

from fourdmem.engine import Agent
from fourdmem.facts.record import Facts
from fourdmem.lattice import BOUNDS, X_SIZE, Y_SIZE, Z_SIZE, scale
from fourdmem.notes import note_of
from fourdmem.palace.rooms import DESCRIBED_BY, describe
from fourdmem.recall.candidates import rated
from fourdmem.recall.resume import resume
from fourdmem.recall.scope import Request
from fourdmem.render.forgery import defused
from fourdmem.render.lines import mark_of, quoted
from fourdmem.render.secrets import masked, masked_object
from fourdmem.results import Note
from fourdmem.storage import citations, objects, paths, places, plans, principles, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room
from fourdmem.storage.rooms import words_of_notes
from fourdmem.storage.ties import Tie
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.times import to_moment

EXCERPT = 1000
_GOAL_WIDTH = 160
_RESUMED_PLANS = 20


def contents(agent: Agent, *, name_the_store: bool) -> dict[str, Any]:
    """Every note that is not retired, of every plan, and all else that the agents are told."""
    engine = agent.engine
    store = str(engine.database.folder)
    with engine.database.reading() as db:
        held = [*ties.matching(db, 1, None), *ties.matching(db, -1, None)]
        held.sort(key=lambda tie: tie.time)
        held = [rated(db, tie) for tie in reversed(held) if objects.intact(db, tie.object)]
        every = plans.every(db)
        resumed = {row.goal for row in every[:_RESUMED_PLANS]} | {agent.goal}
        return {
            "store": store,
            "option": f" --store {shlex.quote(store)}" * name_the_store,
            "time": f"{to_moment(engine.now()):%Y-%m-%d %H:%M} UTC",
            "size": [X_SIZE, Y_SIZE, Z_SIZE],
            "scales": {w: scale(w) for w in BOUNDS["w"]},
            "agent": agent.position.cell,
            "plans": [
                {
                    "id": row.name,
                    "goal": quoted(row.goal, _GOAL_WIDTH),
                    "current": row.goal == agent.goal,
                    "resume": _resume(agent, row.goal) if row.goal in resumed else None,
                }
                for row in every
            ],
            "notes": [_note(note_of(db, tie)) for tie in held],
            "words": _words(db, held),
            "files": {masked(path): room for path, room in citations.every_room(db).items()},
            "landmarks": [{"name": masked(name), "room": at} for name, at in places.landmarks(db)],
            "paths": [
                {"name": masked(path.name), "rooms": path.rooms, "echo": path.echo_count}
                for path in paths.every(db)
            ],
            "principles": [
                {"id": each.short_oid, "text": masked(each.text), "imported": each.imported}
                for each in principles.standing(db)
            ],
            "facts": _facts(Facts(engine)),
        }


def _resume(agent: Agent, goal: str) -> str:
    visitor = Agent(agent.engine, agent.name)
    visitor.goal = goal
    return resume(visitor, Request(None, "good", DEFAULT_BUDGET)).text


def _note(note: Note) -> dict[str, Any]:
    """What is empty is left out, which halves a large page."""
    fields = {
        "id": note.short_oid,
        "plan": note.plan,
        "room": ",".join(map(str, note.cell.room)),
        "w": note.w,
        "date": note.time.date().isoformat(),
        "type": note.type or note.source,
        "author": note.author and masked(note.author),
        "standing": note.standing,
        "changed": note.changed,
        "done": note.done,
        "imported": note.imported,
        "files": list(dict.fromkeys(masked(each.path) for each in note.cites)),
        "mark": mark_of(note),
        "text": defused(masked(note.text, 0, EXCERPT)),
        "rest": max(len(note.text) - EXCERPT, 0),
    }
    return {name: value for name, value in fields.items() if value}


def _words(db: Connection, held: list[Tie]) -> dict[str, list[str]]:
    by_room: dict[Room, list[Tie]] = defaultdict(list)
    for tie in held:
        by_room[tie.x, tie.y, tie.z].append(tie)
    words = {}
    for room, inside in by_room.items():
        described = ([tie for tie in inside if tie.w > 0] or inside)[:DESCRIBED_BY]
        key_words = words_of_notes(db, [tie.object for tie in described])
        words[",".join(map(str, room))] = describe(key_words.values())
    return words


def _facts(facts: Facts) -> list[dict[str, Any]]:
    shown = []
    for fact in facts.every():
        names = [masked(fact.subject), masked(fact.relation)]
        names.append(masked_object(fact.subject, fact.relation, fact.object))
        # A masked object cannot be named, so that command takes all of the relation's objects.
        erased = names if names[2] == fact.object else names[:2]
        shown.append(
            {
                "names": names,
                "state": fact.state,
                "since": fact.since.date().isoformat(),
                "until": fact.until and fact.until.date().isoformat(),
                "confirmed": fact.confirmed.date().isoformat(),
                "arguments": shlex.join(erased),
            }
        )
    return shown
