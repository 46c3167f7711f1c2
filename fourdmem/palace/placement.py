"""Which room a new note goes to. Only the store is read, so every process decides alike."""

import re
from typing import TYPE_CHECKING

import numpy as np

from fourdmem.engine import Engine
from fourdmem.palace.codes import Wording
from fourdmem.palace.sketch import nearness, unpacked
from fourdmem.palace.vacancy import ROOMS, room_numbered, unused_near, with_space
from fourdmem.palace.words import FILLERS, overlap, words_of_notes
from fourdmem.storage import places
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room, key_of
from fourdmem.storage.ties import Tie

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder, Vectors

WINDOW = 2048
"""Kin are sought among this many of the notes stored before, which bounds the cost."""
_BY_CODE = 16
_JUST_BEFORE = 8
_KIN_COSINE = 0.5
_KIN_OVERLAP = 0.3
_SHORTEST_MENTION = 3
_SPACED = r"[^\W\u3040-\u9fff]"
"""A character that would carry a word on. Chinese and Japanese put no space after one."""


def place(
    engine: Engine,
    db: Connection,
    tie: Tie,
    wording: Wording,
    model: "Embedder | None",
    vector: "Vectors | None",
) -> Tie:
    """The tie in the room of a landmark that the note names, of its kin, or of its own."""
    named = _landmark_named(db, wording.opening)
    room = (
        named
        or _room_of(db, _kin(engine, db, tie.object, wording, model, vector))
        or unused_near(db, _hinted(wording), tie.w)
    )
    x, y, z = with_space(db, room, tie.w)
    return tie._replace(x=x, y=y, z=z, pinned=(x, y, z) == named)


def _landmark_named(db: Connection, opening: str) -> Room | None:
    """The longest name that the text holds as whole words."""
    text = key_of(opening)
    rooms = {key_of(name): room for name, room in places.landmarks(db, "instr(?, key)", text)}
    for key in sorted(rooms, key=len, reverse=True):
        telling = len(key) >= _SHORTEST_MENTION and key not in FILLERS
        if telling and re.search(f"(?<!{_SPACED}){re.escape(key)}(?!{_SPACED})", text):
            return rooms[key]
    return None


def _kin(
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
            margins[other] = float(theirs @ vector) - _KIN_COSINE
    if unembedded := [other for other in candidates if other not in margins]:
        for other, words in words_of_notes(db, unembedded).items():
            margins[other] = overlap(wording.key_words, words) - _KIN_OVERLAP
    # A text that another plan holds already is its own closest kin.
    related = (other for other in candidates if margins[other] >= 0)
    return [note, *sorted(related, key=lambda other: -margins[other])]


def _candidates(db: Connection, note: int, wording: Wording) -> list[int]:
    """The notes with the nearest codes, and those stored just before this one."""
    notes, codes = db.execute(
        "SELECT group_concat(object), CAST(group_concat(code, '') AS BLOB) FROM"
        " (SELECT object, code FROM codes WHERE object < ? ORDER BY object DESC LIMIT ?)",
        (note, WINDOW),
    ).fetchone()
    if notes is None:
        return []
    latest_first = np.fromstring(notes, np.int64, sep=",")
    near = nearness(wording.affinities, unpacked(codes))
    near[:_JUST_BEFORE] = np.inf
    chosen = (-near).argsort(kind="stable")[: _JUST_BEFORE + _BY_CODE]
    return list(latest_first[chosen].tolist())


def _room_of(db: Connection, notes: list[int]) -> Room | None:
    for note in notes:
        query = "SELECT x, y, z FROM ties WHERE object = ? ORDER BY time DESC, id DESC LIMIT 1"
        if room := db.execute(query, (note,)).fetchone():
            return room[0], room[1], room[2]
    return None


def _hinted(wording: Wording) -> Room:
    """Eleven signs of the sketch number a room, so that like wording starts in a like place."""
    signs = wording.sketch[: ROOMS.bit_length() - 1] > 0
    return room_numbered(sum(1 << bit for bit, sign in enumerate(signs.tolist()) if sign))
