"""Checking the search tables against the notes, and keeping the vectors that are sound."""

from contextlib import closing, suppress
from typing import Any, NamedTuple

from fourdmem.search.tables import enrolled
from fourdmem.storage.database import Connection, Database
from fourdmem.storage.salvage import UNREADABLE, agree, readable, row_count

_FULL_TEXT = ("words_config", "words_data", "words_idx")
VECTOR_TABLES = {"passages", "models", "vectors", "vector_checksums"}
SEARCH_TABLES = {*VECTOR_TABLES, *_FULL_TEXT}

# Passages are numbered anew by a rebuild, so each use of a word is known by its note and place.
_USES = """SELECT term, count(*), sum((object * 8191 + start + 1) * (offset + 1) % 2147483647)
    FROM temp.uses LEFT JOIN passages ON id = doc
    WHERE object IS NULL OR {checkable} GROUP BY term"""
_SOUND_VECTORS = """SELECT object, start, stop, model, vector FROM vectors
    CROSS JOIN passages ON passages.id = passage CROSS JOIN models ON models.id = model
    CROSS JOIN vector_checksums AS sums ON sums.id = vectors.id
    WHERE checksum = crc32(CAST(vector AS BLOB)) AND typeof(vector) = 'blob'"""


class SoundVectors(NamedTuple):
    """Those that pass their checksum, by note and span, so that they outlive a new index."""

    models: list[tuple[Any, ...]]
    vectors: list[tuple[Any, ...]]

    def put_into(self, db: Connection) -> None:
        db.executemany("INSERT OR IGNORE INTO models VALUES (?, ?)", self.models)
        db.executemany(
            "INSERT OR IGNORE INTO vectors (passage, model, vector)"
            " SELECT id, ?4, ?5 FROM passages WHERE (object, start, stop) = (?1, ?2, ?3)",
            self.vectors,
        )


def sound_vectors(db: Connection) -> SoundVectors:
    return SoundVectors(readable(db, "SELECT * FROM models"), readable(db, _SOUND_VECTORS))


def carry_vectors(source: Connection, target: Connection, ids: dict[int, int]) -> None:
    """To another store, which holds some of the notes under these other ids."""
    sound = sound_vectors(source)
    models = {id_: enrolled(target, fingerprint) for id_, fingerprint in sound.models}
    carried = [
        (ids[note], start, stop, models[model], vector)
        for note, start, stop, model, vector in sound.vectors
        if note in ids
    ]
    SoundVectors([], carried).put_into(target)


def list_uses(db: Connection) -> None:
    """Call it before reading: a transaction that has met a bad page can make no table."""
    with suppress(*UNREADABLE):
        db.execute("CREATE VIRTUAL TABLE temp.uses USING fts5vocab(main, words, instance)")


def sound_uses(
    database: Database, live: Connection, checkable: str
) -> list[tuple[Any, ...]] | None:
    """A digest of each word's uses in the notes that are `checkable`. None if there is damage."""
    counted = (f"({_SOUND_VECTORS})", "vectors", "vector_checksums")
    vectors_are_sound = len({row_count(live, each) for each in counted}) == 1
    with suppress(*UNREADABLE):
        if vectors_are_sound and _full_text_is_consistent(database, live):
            return live.execute(_USES.format(checkable=checkable)).fetchall()
    return None


def search_agrees(live: Connection, uses: object, copy: Connection, checkable: str) -> bool:
    """Whether the live search tables, with those `sound_uses`, say what the copy's do."""
    list_uses(copy)
    columns = copy.execute("SELECT name FROM pragma_table_info('passages') WHERE NOT pk")
    passages = f"SELECT {', '.join(name for (name,) in columns)} FROM passages WHERE {checkable}"
    expected = copy.execute(_USES.format(checkable=checkable)).fetchall()
    return uses == expected and agree(live, copy, passages)


def _full_text_is_consistent(database: Database, live: Connection) -> bool:
    """FTS5's own check counts as a write, so it runs on a copy, where it holds nobody up."""
    with closing(database.blank()) as probe, suppress(*UNREADABLE):
        probe.execute("BEGIN")
        for table in _FULL_TEXT:
            rows = live.execute(f"SELECT * FROM {table}")
            probe.execute(f"DELETE FROM {table}")
            marks = ", ".join("?" * len(rows.description))
            probe.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
        probe.execute("INSERT INTO words (words) VALUES ('integrity-check')")
        return True
    return False
