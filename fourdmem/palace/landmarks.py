"""Naming rooms, and finding the room that a name, a path, coordinates or an id stands for."""

import re
from typing import NamedTuple

from fourdmem.code.checkout import Checkout
from fourdmem.engine import Agent
from fourdmem.errors import BadInputError
from fourdmem.lattice import Cell
from fourdmem.lattice.cells import inside
from fourdmem.palace.files import rooms_for
from fourdmem.palace.names import meant, tidied
from fourdmem.storage import citations, objects, places, plans, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Landmark, Room, key_of
from fourdmem.text import MAX_NAME_BYTES, checked_bytes

_SHORTEST_OID = 4


class Destination(NamedTuple):
    cell: Cell
    taken_as: str | None = None
    """The landmark that a mistyped name was read as."""
    path: str | None = None
    """The file or folder that was named."""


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
    if path := path_named(db, target):
        return Destination(Cell(*rooms_for(db, [path])[path], w), path=path)
    if tie := _note_named(db, agent, target.strip()):
        return Destination(Cell(tie.x, tie.y, tie.z, min(w, tie.w)))
    rooms = dict(places.landmarks(db))
    name = meant(target, list(rooms), "landmark")
    return Destination(Cell(*rooms[name], w), name)


def path_named(db: Connection, written: str) -> str | None:
    """A file or folder of the project, or one that is gone but that notes cite."""
    written = re.sub(r":\d+(-\d+)?$", "", written.strip())
    gone = (path for path in (written, f"{written}/") if citations.room_of(db, path))
    return (None if "\0" in written else Checkout().path_of(written)) or next(gone, None)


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
