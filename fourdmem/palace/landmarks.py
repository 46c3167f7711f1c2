"""Naming rooms, and finding the room that a name, coordinates or a note's id stands for."""

import re
from typing import NamedTuple

from fourdmem.engine import Agent
from fourdmem.errors import BadInputError
from fourdmem.lattice import Cell
from fourdmem.lattice.cells import inside
from fourdmem.palace.names import meant, tidied
from fourdmem.storage import objects, places, plans, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Landmark, Room, key_of
from fourdmem.text import MAX_NAME_BYTES, checked_bytes

_SHORTEST_OID = 4


class Destination(NamedTuple):
    cell: Cell
    taken_as: str | None = None
    """The landmark that a mistyped name was read as."""


def mark(agent: Agent, name: str) -> tuple[Landmark, Room | None]:
    """Name the room that the agent is in. Also gives the room that had the name before."""
    name = tidied(name, "landmark")
    if _coordinates(name):
        raise BadInputError(f"{name!r} reads as coordinates, so it cannot name a landmark")
    with agent.engine.database.writing() as db:
        landmark = Landmark(name, agent.position.cell.room)
        before = places.landmarks(db, "key = ?", key_of(name))
        places.mark(db, landmark, agent.engine.now())
    return landmark, before[0].room if before and before[0].room != landmark.room else None


def locate(db: Connection, agent: Agent, target: str) -> Destination:
    """The agent keeps its valence, unless one is given or the note asked for lies below it."""
    checked_bytes(target, "the place", MAX_NAME_BYTES)
    w = agent.position.cell.w
    if numbers := _coordinates(target):
        if len(numbers) not in (3, 4):
            raise BadInputError(f"write a place as x,y,z or x,y,z,w, not {target!r}")
        return Destination(Cell(*inside([*numbers, w][:4])))
    if exact := places.landmarks(db, "key = ?", key_of(target)):
        return Destination(Cell(*exact[0].room, w))
    if tie := _note_named(db, agent, target.strip()):
        return Destination(Cell(tie.x, tie.y, tie.z, min(w, tie.w)))
    rooms = dict(places.landmarks(db))
    name = meant(target, list(rooms), "landmark")
    return Destination(Cell(*rooms[name], w), name)


def _coordinates(text: str) -> list[int]:
    listed = re.fullmatch(r"\(?\s*([-+]?\d+(?:[\s,]+[-+]?\d+)+)\s*\)?", text.strip())
    return [int(number) for number in re.split(r"[\s,]+", listed[1])] if listed else []


def _note_named(db: Connection, agent: Agent, oid: str) -> ties.Tie | None:
    """Its tie with the current plan, or else its latest."""
    if len(oid) < _SHORTEST_OID or not objects.matching(db, oid, objects.NOTE):
        return None
    note, plan = objects.resolve(db, oid, objects.NOTE), plans.find(db, agent.goal)
    found = ties.select(db, "object = ? ORDER BY plan IS ? DESC, time DESC", note, plan and plan.id)
    return next(iter(found), None)
