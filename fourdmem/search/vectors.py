"""Stored embeddings: one byte a dimension, kept apart by the model that made them."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from fourdmem.errors import DamagedError
from fourdmem.storage.database import Connection

Vectors = NDArray[np.float32]


def model_number(db: Connection, fingerprint: str) -> int | None:
    row = db.execute("SELECT id FROM models WHERE fingerprint = ?", (fingerprint,)).fetchone()
    return row[0] if row else None


def enrolled(db: Connection, fingerprint: str) -> int:
    """The model's number, which it is given now if it has none."""
    db.execute("INSERT OR IGNORE INTO models (fingerprint) VALUES (?)", (fingerprint,))
    number = model_number(db, fingerprint)
    assert number is not None
    return number


def save(db: Connection, fingerprint: str, embedded: Iterable[tuple[int, Vectors]]) -> None:
    """Keep the vector of each passage, unless another process was quicker."""
    model = enrolled(db, fingerprint)
    db.executemany(
        "INSERT OR IGNORE INTO vectors (passage, model, vector) VALUES (?, ?, ?)",
        ((passage, model, packed(vector)) for passage, vector in embedded),
    )


def packed(vector: Vectors) -> bytes:
    return bytes(np.round(vector / np.abs(vector).max() * 127).astype(np.int8))


def unpacked(blobs: Sequence[bytes]) -> Vectors:
    try:
        rows = np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), len(blobs[0]))
    except (TypeError, ValueError):
        raise damaged_index() from None
    return unit(rows.astype(np.float32))


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Vectors = vectors / np.maximum(lengths, np.float32(1e-9))
    return scaled


def damaged_index() -> DamagedError:
    return DamagedError("the search index is damaged: run `fourdmem fsck`")
