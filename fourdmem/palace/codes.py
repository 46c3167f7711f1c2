"""Keeping each note's code and key words, which follow from its text alone."""

from typing import NamedTuple

from fourdmem.palace.sketch import Numbers, affinities, code_of, sketch
from fourdmem.palace.words import content_words, most_telling, opening_of
from fourdmem.storage import objects
from fourdmem.storage.database import Connection
from fourdmem.storage.objects import Object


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
    db.execute(
        "INSERT OR IGNORE INTO codes VALUES (?, ?, ?)",
        (note.id, code_of(wording.affinities), " ".join(wording.key_words)),
    )
    return wording


def rebuild_codes(db: Connection) -> None:
    """Work out every readable note's code again. It needs no model."""
    db.execute("DELETE FROM codes")
    for id_ in objects.ids(db):
        if (stored := objects.intact(db, id_)) and stored.type == objects.NOTE:
            add_code(db, stored)
