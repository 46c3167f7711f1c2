"""The rooms of the project's files and folders, and what every plan knows there."""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

from fourdmem.lattice import X_SIZE, Y_SIZE, Z_SIZE
from fourdmem.storage import citations, places, ties
from fourdmem.storage.citations import ROOT, folders_of
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room
from fourdmem.storage.ties import Tie

_SIZE = X_SIZE, Y_SIZE, Z_SIZE
_ROOT_ROOM = (7, 7, 3)
_STRIDES = (6, 3, 2)
"""How far a folder may lie from its parent, by depth."""
_MOST_KNOWN = 2_000
_ACTIVITY = ("edit", "run")
"""Captured notes that say what was done to a file, not what is known of it."""


def rooms_for(db: Connection, paths: Iterable[str]) -> dict[str, Room]:
    """Each path's room, and its folders'. A new file takes the free room nearest to its folder."""
    rooms: dict[str, Room] = {}
    taken = {places.START.room, *(landmark.room for landmark in places.landmarks(db))}
    for path in paths:
        near = _ROOT_ROOM
        for depth, each in enumerate((*folders_of(path), path)):
            if each not in rooms:
                wanted = _away(near, each, depth) if each.endswith("/") and each != ROOT else near
                rooms[each] = citations.room_of(db, each) or _free_near(db, wanted, taken)
                taken.add(rooms[each])
            near = rooms[each]
    return rooms


def known_of(db: Connection, paths: Iterable[str], plan: int | None) -> list[Tie]:
    """A tie for each note in force that cites any of them, the most needed first.

    The current plan's view of a note stands, whatever it is. From other plans come only good notes.
    """
    found = []
    notes = (note for path in paths for note in citations.notes_citing(db, path, _MOST_KNOWN))
    for note in dict.fromkeys(notes):
        held = ties.of_note(db, note)
        own = [tie for tie in held if tie.plan == plan]
        tie = next(iter(own or [tie for tie in held if tie.w > 0 and not tie.retired]), None)
        if tie and not (tie.retired or tie.done or tie.source in _ACTIVITY):
            found.append(tie)
    return sorted(found, key=lambda tie: (tie.evidence is not None, tie.need or 0, tie.time))[::-1]


def _away(parent: Room, folder: str, depth: int) -> Room:
    stride = _STRIDES[min(depth, len(_STRIDES)) - 1]
    dice = zlib.crc32(folder.encode(errors="replace")).to_bytes(4)
    x, y, z = (
        min(max(at + die % (2 * reach + 1) - reach, 1), size - 2)
        for at, die, size, reach in zip(
            parent, dice, _SIZE, (stride, stride, stride // 2), strict=False
        )
    )
    return x, y, z


def _free_near(db: Connection, wanted: Room, taken: set[Room]) -> Room:
    """Once no room is free, files share their folder's."""
    free = (
        room for room in _around(wanted) if room not in taken and not citations.paths_at(db, room)
    )
    return next(free, wanted)


@lru_cache(16)
def _around(centre: Room) -> list[Room]:
    rooms = [(x, y, z) for x, y, z in product(*map(range, _SIZE))]
    x, y, z = centre
    return sorted(rooms, key=lambda at: (at[0] - x) ** 2 + (at[1] - y) ** 2 + (at[2] - z) ** 2)
