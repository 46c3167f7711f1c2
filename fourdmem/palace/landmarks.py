"""Naming rooms, and finding the room that a name, a path, coordinates or an id stands for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fourdmem.code.checkout import Checkout
from fourdmem.engine import Agent
from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.lattice import Cell
from fourdmem.lattice.cells import inside
from fourdmem.palace.files import rooms_for
from fourdmem.palace.results import Landmark
from fourdmem.storage import citations, objects, places, plans, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.places import LandmarkRow, checked_name, key_of
from fourdmem.text import MAX_NAME_BYTES, checked_bytes

_SHORTEST_OID = 4
_LISTED = 5
_NEAR = 0.5


class Destination(NamedTuple):
    cell: Cell
    taken_as: str | None = None
    """The landmark that a mistyped name was read as."""
    path: str | None = None
    """The file or folder that was named."""


def mark(agent: Agent, name: str) -> Landmark:
    """Name the room that the agent is in."""
    name = tidied(name, "landmark")
    if _coordinates(name):
        raise BadInputError(f"{name!r} reads as coordinates, so it cannot name a landmark")
    with agent.engine.database.writing() as db:
        landmark = LandmarkRow(name, agent.position.cell.room)
        before = places.landmarks(db, "key = ?", key_of(name))
        places.mark(db, landmark, agent.engine.now())
    moved = before and before[0].room != landmark.room
    return Landmark(*landmark, before[0].room if moved else None)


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
    return max(ties.of_note(db, note), key=lambda tie: tie.plan == (plan and plan.id), default=None)


def tidied(name: str, what: str) -> str:
    checked_bytes(name, f"the {what}'s name", MAX_NAME_BYTES)
    return checked_name(" ".join(name.removeprefix("\ufeff").split()))


def meant(asked: str, names: Sequence[str], what: str) -> str:
    """That name, or the only one that it is a slip of. Otherwise an error lists the candidates."""
    checked_bytes(asked, f"the {what}'s name", MAX_NAME_BYTES)
    key, known = key_of(asked), {key_of(name): name for name in names}
    if key in known:
        return known[key]
    if not known:
        raise NotFoundError(f"unknown {what} {asked!r}: there are none yet")
    slips = {other: _slips(key, other) for other in known}
    typos = [other for other in known if _is_typo(key, other, slips[other])]
    if len(typos) == 1:
        return known[typos[0]]
    closest = sorted(known, key=slips.__getitem__)
    near = typos or [o for o in closest if key in o or slips[o] <= _NEAR * max(len(key), len(o))]
    listed = ", ".join(known[other] for other in (near or closest)[:_LISTED])
    more = ", …" if len(near or closest) > _LISTED else ""
    advice = f"did you mean {listed}{more}?" if near else f"the known ones are {listed}{more}"
    raise NotFoundError(f"unknown {what} {asked!r}: {advice}")


def _slips(one: str, other: str) -> int:
    """How many characters of the longer name have no partner in the other. A swap costs one."""
    from difflib import SequenceMatcher

    blocks = SequenceMatcher(None, one, other).get_matching_blocks()
    return max(len(one), len(other)) - sum(block.size for block in blocks)


def _is_typo(asked: str, name: str, slips: int) -> bool:
    # "lemma 2" is another place than "lemma 1", however alike they look.
    same_numbers = re.findall(r"\d+", asked) == re.findall(r"\d+", name)
    return same_numbers and slips <= (0 if len(name) < 3 else 1 if len(name) < 8 else 2)
