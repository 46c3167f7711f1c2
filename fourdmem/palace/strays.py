"""Drawing strays, a step at a time, toward the notes that they resemble."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fourdmem.engine import Engine
from fourdmem.palace.placement import CELL_CAPACITY, WINDOW
from fourdmem.palace.results import Move
from fourdmem.palace.sketch import decoded, unpacked
from fourdmem.palace.words import overlap
from fourdmem.storage import objects, places, rooms, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room
from fourdmem.storage.ties import Tie

_SHORTLIST = 4
_ALIKE = 0.6
"""The overlap of key words that confirms what two similar codes suggest."""
_AT_HOME = 0.3
"""With a room-mate this alike, a note stays."""


class _Resident(NamedTuple):
    tie: Tie
    code: bytes
    words: list[str]
    stays: bool
    """The agent put it there, or has since made its room a landmark."""

    @property
    def room(self) -> Room:
        return self.tie.x, self.tie.y, self.tie.z


def reorganize(engine: Engine) -> list[Move]:
    """Move each stray one step. Others may write while the steps are worked out."""
    with engine.database.reading() as db:
        residents = [_Resident(*each) for each in rooms.residents(db)]
    pulls = list(_pulls(residents))
    if not pulls:
        return []
    with engine.database.writing() as db:
        marked = {landmark.room for landmark in places.landmarks(db)}
        moves = [_step(db, stray, goal, marked, engine.now()) for stray, goal in pulls]
    return [move for move in moves if move]


def _pulls(residents: list[_Resident]) -> Iterator[tuple[_Resident, Room]]:
    """Each stray, with the room of the note that draws it."""
    by_room = defaultdict(list)
    for resident in residents:
        by_room[resident.room].append(resident)
    for at, similar in _similar_codes(residents):
        note = residents[at]
        if note.stays:
            continue
        # Were a later stray to draw too, the two would chase each other for ever.
        anchors = [residents[to] for to in similar if to < at or residents[to].stays]
        anchor = max(anchors, key=lambda other: overlap(note.words, other.words), default=None)
        if anchor and overlap(note.words, anchor.words) >= _ALIKE and anchor.room != note.room:
            mates = (mate for mate in by_room[note.room] if mate is not note)
            if not any(overlap(note.words, mate.words) >= _AT_HOME for mate in mates):
                yield note, anchor.room


def _similar_codes(residents: list[_Resident]) -> Iterator[tuple[int, list[int]]]:
    """For each resident, the few with the nearest codes among those stored around it."""
    codes = unpacked(b"".join(resident.code for resident in residents))
    stride = WINDOW // 2
    for start in range(0, len(codes), stride):
        first = max(0, start - stride)
        around = decoded(codes[first : start + WINDOW])
        near = around[start - first :][:stride] @ around.T
        rows = np.arange(len(near))
        nearest = [rows + start - first]
        for _ in range(_SHORTLIST):
            near[rows, nearest[-1]] = -np.inf
            nearest.append(near.argmax(axis=1))
        yield from enumerate((np.array(nearest[1:]).T + first).tolist(), start)


def _step(db: Connection, stray: _Resident, goal: Room, marked: set[Room], now: int) -> Move | None:
    tie, here = stray.tie, stray.room

    def has_space(room: Room) -> bool:
        return rooms.notes_in(db, room, tie.w) < CELL_CAPACITY

    if ties.get(db, tie.plan, tie.object) != tie or here in marked or not has_space(goal):
        return None
    for axis in sorted(range(3), key=lambda axis: -abs(goal[axis] - here[axis])):
        change = (goal[axis] > here[axis]) - (goal[axis] < here[axis])
        x, y, z = (at + change * (each == axis) for each, at in enumerate(here))
        room = x, y, z
        # A landmark on the way would keep the note for good.
        if change and has_space(room) and (room == goal or room not in marked):
            ties.save(db, tie._replace(x=x, y=y, z=z), now)
            return Move(objects.get(db, tie.object).oid, here, room)
    return None
