"""Which room a new note goes to. Only the store is read, so every process decides alike."""

import re
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fourdmem.engine import Engine
from fourdmem.lattice import X_SIZE, Y_SIZE, Z_SIZE, hilbert_encode
from fourdmem.palace.codes import Wording
from fourdmem.palace.sketch import nearness, unpacked
from fourdmem.palace.words import FILLERS, overlap
from fourdmem.storage import places, rooms, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room, key_of
from fourdmem.storage.rooms import notes_in, number_of, room_numbered, words_of_notes
from fourdmem.storage.ties import Tie

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder, Vectors

WINDOW = 2048
"""Similar notes are sought among this many of the notes stored before, which bounds the cost."""
_BY_CODE = 16
_JUST_BEFORE = 8
_SIMILAR_COSINE = 0.5
_SIMILAR_OVERLAP = 0.3
_SHORTEST_MENTION = 3
_SPACED = r"[^\W\u3040-\u9fff]"
"""A character that would carry a word on. Chinese and Japanese put no space after one."""
CELL_CAPACITY = 16
ROOMS = X_SIZE * Y_SIZE * Z_SIZE
_SHAPE = X_SIZE, Y_SIZE, Z_SIZE
_PROBES = 48


def place(
    engine: Engine,
    db: Connection,
    tie: Tie,
    wording: Wording,
    model: "Embedder | None",
    vector: "Vectors | None",
) -> Tie:
    """The tie in the room of a landmark that the note names, of a similar note, or of its own."""
    named = _landmark_named(db, wording.opening)
    room = (
        named
        or _room_of(db, tie, _similar(engine, db, tie.object, wording, model, vector))
        or unused_near(db, _hinted(wording), tie.w)
    )
    x, y, z = with_space(db, room, tie.w)
    return tie._replace(x=x, y=y, z=z, pinned=(x, y, z) == named)


def _landmark_named(db: Connection, opening: str) -> Room | None:
    """The longest name that the text holds as whole words."""
    text = key_of(opening)
    named = {key_of(name): room for name, room in places.landmarks(db, "instr(?, key)", text)}
    for key in sorted(named, key=len, reverse=True):
        telling = len(key) >= _SHORTEST_MENTION and key not in FILLERS
        if telling and re.search(f"(?<!{_SPACED}){re.escape(key)}(?!{_SPACED})", text):
            return named[key]
    return None


def _similar(
    engine: Engine,
    db: Connection,
    note: int,
    wording: Wording,
    model: "Embedder | None",
    vector: "Vectors | None",
) -> list[int]:
    """Related notes, the closest first. Eight bytes can only suggest them: meaning decides."""
    candidates = _candidates(db, note, wording)
    margins = {}
    if model is not None and vector is not None:
        for other, theirs in engine.index.vectors_of(db, model, candidates).items():
            margins[other] = float(theirs @ vector) - _SIMILAR_COSINE
    if unembedded := [other for other in candidates if other not in margins]:
        for other, words in words_of_notes(db, unembedded).items():
            margins[other] = overlap(wording.key_words, words) - _SIMILAR_OVERLAP
    # A text that another plan holds already is the most similar of all.
    related = (other for other in candidates if margins[other] >= 0)
    return [note, *sorted(related, key=lambda other: -margins[other])]


def _candidates(db: Connection, note: int, wording: Wording) -> list[int]:
    """The notes with the nearest codes, and those stored just before this one."""
    notes, codes = rooms.codes_before(db, note, WINDOW)
    if notes is None:
        return []
    latest_first = np.fromstring(notes, np.int64, sep=",")
    near = nearness(wording.affinities, unpacked(codes))
    near[:_JUST_BEFORE] = np.inf
    chosen = (-near).argsort(kind="stable")[: _JUST_BEFORE + _BY_CODE]
    return list(latest_first[chosen].tolist())


def _room_of(db: Connection, new: Tie, notes: list[int]) -> Room | None:
    """That of the same text, else of the first note in the same plan, else of the first note."""
    same, *similar = notes
    own = (ties.get(db, new.plan, note) for note in similar)
    others = (tie for note in similar for tie in ties.of_note(db, note))
    found = next(filter(None, chain(ties.of_note(db, same), own, others)), None)
    return found and (found.x, found.y, found.z)


def _hinted(wording: Wording) -> Room:
    """Eleven signs of the sketch number a room, so that like wording starts in a like place."""
    signs = wording.sketch[: ROOMS.bit_length() - 1] > 0
    return room_numbered(sum(1 << bit for bit, sign in enumerate(signs.tolist()) if sign))


def with_space(db: Connection, wanted: Room, w: int) -> Room:
    """The first cell from there on that is not full. Once all are, each may take 16 more."""
    if notes_in(db, wanted, w) < CELL_CAPACITY:
        return wanted
    onward = _onward(wanted, w)
    used, fewest = rooms.fill_of(db, w)
    capacity = CELL_CAPACITY * (1 + (fewest // CELL_CAPACITY if used == ROOMS else 0))
    full = rooms.full_cells(db, w, capacity)
    is_full = np.zeros(ROOMS, bool)
    is_full[np.fromstring(full, np.intp, sep=",")] = True
    return room_numbered(int(onward[is_full[onward].argmin()]))


def unused_near(db: Connection, wanted: Room, w: int) -> Room:
    """A room a little further along that holds nothing at any valence, or else that one."""
    for number in _onward(wanted, w)[:_PROBES].tolist():
        room = room_numbered(number)
        if rooms.is_unused(db, room):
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
