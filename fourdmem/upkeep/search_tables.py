"""Checking the search tables against the notes, and keeping the vectors that are sound."""

from contextlib import closing, suppress

from fourdmem.engine import Engine
from fourdmem.storage.database import Connection
from fourdmem.storage.repair.salvage import UNREADABLE, readable
from fourdmem.storage.repair.tables import agree

_FULL_TEXT = ("words_config", "words_data", "words_idx")
_VECTOR_TABLES = {"passages", "models", "vectors", "vector_checksums"}
SEARCH_TABLES = {"goal_vectors", *_VECTOR_TABLES, *_FULL_TEXT}

# Passages are numbered anew by a rebuild, so each use of a word is known by its note and place.
_USES = """SELECT term, count(*), sum((object * 8191 + start + 1) * (offset + 1) % 2147483647)
    FROM temp.uses LEFT JOIN passages ON id = doc
    WHERE object IS NULL OR {checkable} GROUP BY term"""
_SOUND_VECTORS = """SELECT object, start, stop, model, vector FROM vectors
    CROSS JOIN passages ON passages.id = passage CROSS JOIN models ON models.id = model
    CROSS JOIN vector_checksums AS sums ON sums.id = vectors.id
    WHERE checksum = crc32(CAST(vector AS BLOB)) AND typeof(vector) = 'blob'"""


def list_uses(db: Connection) -> None:
    """Call it before reading: a transaction that has met a bad page can make no table."""
    with suppress(*UNREADABLE):
        db.execute("CREATE VIRTUAL TABLE temp.uses USING fts5vocab(main, words, instance)")


def rebuild_search(
    engine: Engine, live: Connection, copy: Connection, broken: list[str], checkable: str
) -> bool:
    """Fill the copy's search tables, and say whether the live ones are right.

    Only rows that meet the SQL condition `checkable` are compared.
    """
    engine.index.rebuild(copy)
    list_uses(copy)
    with suppress(*UNREADABLE):
        columns = copy.execute("SELECT name FROM pragma_table_info('passages') WHERE NOT pk")
        passages = f"SELECT {', '.join(name for (name,) in columns)} FROM passages"
        if _VECTOR_TABLES.isdisjoint(broken):
            return (
                _copy_vectors(live, copy)
                and agree(live, copy, f"{passages} WHERE {checkable}")
                and _full_text_is_consistent(engine, live)
                and agree(live, copy, _USES.format(checkable=checkable))
            )
    return False


def _copy_vectors(live: Connection, copy: Connection) -> bool:
    """Copy the sound ones, and say whether all are."""
    copy.executemany("INSERT INTO models VALUES (?, ?)", readable(live, "SELECT * FROM models"))
    copy.executemany(
        "INSERT OR IGNORE INTO vectors (passage, model, vector)"
        " SELECT id, ?4, ?5 FROM passages WHERE (object, start, stop) = (?1, ?2, ?3)",
        live.execute(_SOUND_VECTORS),
    )
    counts = (f"({_SOUND_VECTORS})", "vectors", "vector_checksums")
    return len({live.execute(f"SELECT count(*) FROM {each}").fetchone() for each in counts}) == 1


def _full_text_is_consistent(engine: Engine, live: Connection) -> bool:
    """FTS5's own check counts as a write, so it runs on a copy, where it holds nobody up."""
    with closing(engine.database.blank()) as probe, suppress(*UNREADABLE):
        probe.execute("BEGIN")
        for table in _FULL_TEXT:
            rows = live.execute(f"SELECT * FROM {table}")
            probe.execute(f"DELETE FROM {table}")
            marks = ", ".join("?" * len(rows.description))
            probe.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
        probe.execute("INSERT INTO words (words) VALUES ('integrity-check')")
        return True
    return False
