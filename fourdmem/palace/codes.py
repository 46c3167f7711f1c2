"""Keeping each note's code and key words, which follow from its text alone."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from fourdmem.palace.sketch import Numbers, affinities, code_of, sketch
from fourdmem.palace.words import content_words, most_telling, opening_of
from fourdmem.storage import objects
from fourdmem.storage.database import Connection
from fourdmem.storage.objects import Object

SOUND_CODES = """SELECT object, code, words FROM codes JOIN code_checksums USING (object)
    WHERE checksum = crc32(CAST(object || hex(code) || words AS BLOB))
    AND typeof(code) = 'blob' AND typeof(words) = 'text'"""
_SPOT_CHECKS = 500


class Wording(NamedTuple):
    opening: str
    key_words: list[str]
    sketch: Numbers
    affinities: Numbers


def wording_of(text: str) -> Wording:
    opening = opening_of(text)
    words = content_words(opening)
    sketched = sketch(words or opening.split())
    return Wording(opening, most_telling(words), sketched, affinities(sketched))


def add_code(db: Connection, note: Object) -> Wording:
    wording = wording_of(note.text)
    db.execute("INSERT OR IGNORE INTO codes VALUES (?, ?, ?)", _row(note.id, wording))
    return wording


def _row(note: int, wording: Wording) -> tuple[int, bytes, str]:
    return note, code_of(wording.affinities), " ".join(wording.key_words)


def rebuild_codes(db: Connection, sound: Sequence[tuple[Any, ...]] = ()) -> None:
    """Work out every readable note's code again. It needs no model.

    Rows of `SOUND_CODES` are kept instead, if a sample of them is what would be worked out now.
    """
    db.execute("DELETE FROM codes")
    ids = set(objects.ids(db))
    kept = {row[0]: row for row in sound if row[0] in ids}
    for id_ in random.sample(list(kept), min(len(kept), _SPOT_CHECKS)):
        if (note := objects.intact(db, id_)) and _row(id_, wording_of(note.text)) != kept[id_]:
            kept = {}
            break
    db.executemany("INSERT INTO codes VALUES (?, ?, ?)", kept.values())
    for id_ in sorted(ids - kept.keys()):
        if (stored := objects.intact(db, id_)) and stored.type == objects.NOTE:
            add_code(db, stored)
