"""The whole palace as plain data, for drawing."""

from collections import defaultdict
from typing import Any

from fourdmem.engine import Agent
from fourdmem.lattice import BOUNDS, X_SIZE, Y_SIZE, Z_SIZE, scale
from fourdmem.notes import note_of
from fourdmem.palace.rooms import describe, plan_id
from fourdmem.palace.words import words_of_notes
from fourdmem.render.forgery import defused
from fourdmem.render.lines import CUT, mark_of, quoted
from fourdmem.render.secrets import masked
from fourdmem.storage import paths, places, plans, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room
from fourdmem.storage.ties import Tie

EXCERPT = 1000


def atlas(agent: Agent) -> dict[str, Any]:
    """Every note that is not retired, of every plan: masked, and cut where it is long."""
    with agent.engine.database.reading() as db:
        by_room: dict[Room, list[Tie]] = defaultdict(list)
        for tie in ties.select(db, "NOT retired ORDER BY time DESC, id DESC"):
            by_room[tie.x, tie.y, tie.z].append(tie)
        return {
            "size": [X_SIZE, Y_SIZE, Z_SIZE],
            "scales": {w: scale(w) for w in BOUNDS["w"]},
            "agent": agent.position.cell,
            "plan": plan_id(db, agent),
            "plans": [{"id": plan.id, "goal": quoted(plan.goal, 80)} for plan in plans.every(db)],
            "landmarks": [
                {"name": masked(name), "room": room} for name, room in places.landmarks(db)
            ],
            "paths": [
                {"name": masked(path.name), "rooms": path.rooms, "echo": path.echo_count}
                for path in paths.every(db)
            ],
            "rooms": [_room(db, room, held) for room, held in sorted(by_room.items())],
        }


def _room(db: Connection, room: Room, held: list[Tie]) -> dict[str, Any]:
    described = [tie for tie in held if tie.w > 0] or held
    words = describe(words_of_notes(db, [tie.object for tie in described]).values())
    return {"room": room, "words": words, "notes": [_note(db, tie) for tie in held]}


def _note(db: Connection, tie: Tie) -> dict[str, Any]:
    note = note_of(db, tie)
    return {
        "id": note.short_oid,
        "plan": tie.plan,
        "w": note.w,
        "date": note.time.date().isoformat(),
        "mark": mark_of(note),
        "text": defused(masked(note.text, 0, EXCERPT)) + CUT * (len(note.text) > EXCERPT),
    }
