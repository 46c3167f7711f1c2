"""Finding room along the Hilbert curve. The work is bounded by the lattice, not by the store."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from fourdmem.lattice import X_SIZE, Y_SIZE, Z_SIZE, hilbert_encode
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room

CELL_CAPACITY = 16
ROOMS = X_SIZE * Y_SIZE * Z_SIZE
_SHAPE = X_SIZE, Y_SIZE, Z_SIZE
_PROBES = 16


def room_numbered(number: int) -> Room:
    return number // (Y_SIZE * Z_SIZE), number // Z_SIZE % Y_SIZE, number % Z_SIZE


def number_of(room: Room) -> int:
    return (room[0] * Y_SIZE + room[1]) * Z_SIZE + room[2]


def notes_in(db: Connection, room: Room, w: int) -> int:
    row = db.execute("SELECT notes FROM cells WHERE w = ? AND room = ?", (w, number_of(room)))
    return int((row.fetchone() or [0])[0])


def with_space(db: Connection, wanted: Room, w: int) -> Room:
    """The first cell from there on that is not full. Once all are, each may take 16 more."""
    if notes_in(db, wanted, w) < CELL_CAPACITY:
        return wanted
    onward = _onward(wanted, w)
    fewest, used = db.execute("SELECT min(notes), count(*) FROM cells WHERE w = ?", (w,)).fetchone()
    capacity = CELL_CAPACITY * (1 + (fewest // CELL_CAPACITY if used == ROOMS else 0))
    (full,) = db.execute(
        "SELECT coalesce(group_concat(room), '') FROM cells WHERE w = ? AND notes >= ?",
        (w, capacity),
    ).fetchone()
    is_full = np.zeros(ROOMS, bool)
    is_full[np.fromstring(full, np.intp, sep=",")] = True
    return room_numbered(int(onward[is_full[onward].argmin()]))


def unused_near(db: Connection, wanted: Room, w: int) -> Room:
    """A room a little further along that holds nothing at any valence, or else that one."""
    for number in _onward(wanted, w)[:_PROBES].tolist():
        room = room_numbered(number)
        if not db.execute("SELECT 1 FROM ties WHERE x = ? AND y = ? AND z = ?", room).fetchone():
            return room
    return wanted


def _onward(start: Room, w: int) -> NDArray[np.intp]:
    """The numbers of all rooms, by rising key from `start` on, and then round to the rest."""
    curve = _curve(w)
    at = int((curve == number_of(start)).argmax())
    return np.concatenate((curve[at:], curve[:at]))


@cache
def _curve(w: int) -> NDArray[np.intp]:
    x, y, z = np.unravel_index(np.arange(ROOMS), _SHAPE)
    return hilbert_encode(x, y, z, w).argsort()
