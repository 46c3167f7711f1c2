"""The search tables: passages, their words, and the vectors of passages and goals.

A vector takes one byte a dimension, and is kept apart by the model that made it.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fourdmem.errors import DamagedError
from fourdmem.storage.database import Connection

Array = NDArray[Any]
Vectors = NDArray[np.float32]


class PassageRow(NamedTuple):
    object: int
    start: int
    stop: int
    size: int
    embeds: bool
    shape: int
    label: int
    signs: int


def damaged_index() -> DamagedError:
    return DamagedError("the search index is damaged: run `fourdmem fsck`")


def integers(listed: str | None) -> Array:
    """What `group_concat` made of a column. It is several times faster to read than rows."""
    return np.fromstring(listed, np.int64, sep=",") if listed else np.zeros(0, np.int64)


def last_ids(db: Connection) -> tuple[int, int]:
    """Of the passages and of the vectors."""
    passage, vector = db.execute(
        "SELECT (SELECT max(id) FROM passages), (SELECT max(id) FROM vectors)"
    ).fetchone()
    return passage or 0, vector or 0


def add_passage(db: Connection, row: PassageRow, words: str) -> int:
    # With RETURNING, SQLite would open a savepoint, at which FTS5 writes out a segment.
    passage = db.execute(
        f"INSERT INTO passages ({', '.join(row._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        row,
    ).lastrowid
    assert passage is not None
    db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (passage, words))
    return passage


def spans_of_note(db: Connection, note: int) -> dict[int, tuple[int, int]]:
    """Where each of its passages starts and stops. None, if it is not indexed."""
    rows = db.execute("SELECT id, start, stop FROM passages WHERE object = ?", (note,))
    return {passage: (start, stop) for passage, start, stop in rows}


def places_of(db: Connection, passages: list[int]) -> list[tuple[int, int, int, int]]:
    """The id, the note, the start and the stop of each, in order."""
    return db.execute(
        "SELECT id, object, start, stop FROM passages"
        " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
        (str(passages),),
    ).fetchall()


def passage_columns(db: Connection, names: Sequence[str], first: int, last: int) -> list[Array]:
    listed = ", ".join(f"group_concat({name})" for name in names)
    query = f"SELECT {listed} FROM passages WHERE id BETWEEN ? AND ?"
    return [integers(each) for each in db.execute(query, (first, last)).fetchone()]


def holding(db: Connection, expression: str) -> Array:
    """The passages that hold a word or a phrase, in order."""
    query = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
    return integers(db.execute(query, (expression,)).fetchone()[0])


def remove_passages(db: Connection, words: dict[int, str]) -> None:
    """Leave no trace of them. The full-text index must be told the words of each."""
    for passage, text in words.items():
        db.execute(
            "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", (passage, text)
        )
        db.execute("DELETE FROM vectors WHERE passage = ?", (passage,))
        db.execute("DELETE FROM passages WHERE id = ?", (passage,))
    # Until its segments are merged, FTS5 keeps the deleted words and a record of deleting them.
    db.execute("INSERT INTO words (words) VALUES ('optimize')")


def clear(db: Connection) -> None:
    db.execute("INSERT INTO words (words) VALUES ('delete-all')")
    for table in ("passages", "vectors", "goal_vectors", "models"):
        db.execute(f"DELETE FROM {table}")


def model_number(db: Connection, fingerprint: str) -> int | None:
    row = db.execute("SELECT id FROM models WHERE fingerprint = ?", (fingerprint,)).fetchone()
    return row[0] if row else None


def enrolled(db: Connection, fingerprint: str) -> int | None:
    """The model's number, which it is given now if it has none."""
    db.execute("INSERT OR IGNORE INTO models (fingerprint) VALUES (?)", (fingerprint,))
    return model_number(db, fingerprint)


def save_vectors(db: Connection, fingerprint: str, embedded: Iterable[tuple[int, Vectors]]) -> None:
    """Keep the vector of each passage, unless another process was quicker."""
    _save(db, "vectors (passage, model, vector)", fingerprint, embedded)


def save_goal_vectors(
    db: Connection, fingerprint: str, embedded: Iterable[tuple[int, Vectors]]
) -> None:
    _save(db, "goal_vectors (plan, model, vector)", fingerprint, embedded)


def goal_vectors(db: Connection, fingerprint: str) -> dict[int, Vectors]:
    """By plan."""
    query = "SELECT plan, vector FROM goal_vectors WHERE model = ?"
    return dict(zip(*_read(db, query, model_number(db, fingerprint)), strict=True))


def passage_vectors(db: Connection, model: int | None, passages: Array) -> tuple[Array, Vectors]:
    """The places, in `passages`, of those that have a vector, and their vectors."""
    query = (
        "SELECT key, vector FROM json_each(?) CROSS JOIN vectors ON passage = value AND model = ?"
    )
    places, vectors = _read(db, query, str(passages.tolist()), model)
    return np.array(places, np.intp), vectors


def note_vectors(db: Connection, fingerprint: str, notes: list[int]) -> tuple[list[int], Vectors]:
    """For each embedded passage of these notes, its note and its vector."""
    query = (
        "SELECT object, vector FROM json_each(?) CROSS JOIN passages ON object = value"
        " CROSS JOIN vectors ON passage = passages.id AND model = ?"
    )
    return _read(db, query, str(notes), model_number(db, fingerprint))


def vector_bytes(db: Connection, model: int, first: int, last: int) -> tuple[Array, Array]:
    """The passages of the vectors with these ids, and a row of signed bytes for each."""
    listed, joined = db.execute(
        "SELECT group_concat(passage), CAST(group_concat(vector, '') AS BLOB)"
        " FROM vectors WHERE model = ? AND id BETWEEN ? AND ?",
        (model, first, last),
    ).fetchone()
    passages = integers(listed)
    return passages, np.frombuffer(joined or b"", np.int8).reshape(len(passages) or 1, -1)


def unit(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None]
    scaled: Vectors = vectors / np.maximum(lengths, np.float32(1e-9))
    return scaled


def _save(
    db: Connection, table: str, fingerprint: str, embedded: Iterable[tuple[int, Vectors]]
) -> None:
    model = enrolled(db, fingerprint)
    db.executemany(
        f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)",
        (
            (key, model, bytes(np.round(vector / np.abs(vector).max() * 127).astype(np.int8)))
            for key, vector in embedded
        ),
    )


def _read(db: Connection, query: str, *values: object) -> tuple[list[int], Vectors]:
    rows = db.execute(query, values).fetchall()
    if not rows:
        return [], np.zeros((0, 0), np.float32)
    keys, blobs = zip(*rows, strict=True)
    try:
        stored = np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), len(blobs[0]))
    except (TypeError, ValueError):
        raise damaged_index() from None
    return list(keys), unit(stored.astype(np.float32))
