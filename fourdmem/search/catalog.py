"""What a search must know of every note, as arrays in memory that follow the store's writes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fourdmem.search.vectors import Vectors, damaged_index
from fourdmem.storage.database import Connection

Array = NDArray[Any]

_CHUNK = 2048
_SHELF = "plan * ((w > 0) - (w < 0)) * NOT retired"


class Columns:
    """Arrays that are indexed by row id, and grow. A row that does not exist is all zeros."""

    def __init__(self, **types: DTypeLike) -> None:
        self.size = 1
        self._arrays = {name: np.zeros(1, type_) for name, type_ in types.items()}

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name][: self.size]

    def reach(self, last: int) -> None:
        self.size = max(self.size, last + 1)
        for name, array in self._arrays.items():
            if len(array) < self.size:
                self._arrays[name] = np.zeros(self.size * 5 // 4, array.dtype)
                self._arrays[name][: len(array)] = array

    def put(self, ids: Array, **values: Array | int) -> None:
        self.reach(int(ids.max()))
        for name, value in values.items():
            if name not in self._arrays:
                self._arrays[name] = np.zeros(self.size, np.asarray(value).dtype)
            self._arrays[name][ids] = value


class Catalog:
    """A passage's vector is held as a sketch: one bit a dimension, in 64-bit columns.

    A tie's shelf is its plan, negative for a bad note, and 0 for a retired one.
    """

    def __init__(self, generation: int, model: int | None) -> None:
        self.generation, self.model = generation, model
        self.ties = Columns(object=np.int32, plan=np.int32, shelf=np.int32, time=np.int64)
        self.notes = Columns(first=np.int32, passages=np.int32)
        self.passages = Columns(
            object=np.int32,
            size=np.uint16,
            embeds=bool,
            shape=np.uint32,
            label=np.uint32,
            signs=np.uint8,
            embedded=bool,
        )
        self._sketch: list[str] = []
        self._seen = (0, 0, 0, 0)

    def follow(self, db: Connection) -> None:
        """Read what was written since the last call. Rows vanish only with a new generation."""
        tables = (("seq", "events"), ("id", "ties"), ("id", "passages"), ("id", "vectors"))
        ends = ", ".join(f"(SELECT coalesce(max({key}), 0) FROM {table})" for key, table in tables)
        latest = db.execute(f"SELECT {ends}").fetchone()
        events, ties, passages, vectors = zip(self._seen, latest, strict=True)
        try:
            self._read_ties(db, ties, events)
            self._read_passages(db, passages)
            self._read_sketches(db, vectors)
        except (ValueError, IndexError, MemoryError):
            raise damaged_index() from None
        self._seen = latest

    def waiting(self) -> Array:
        """The passages that are still to be embedded by this model."""
        return np.flatnonzero(self.passages["embeds"] & ~self.passages["embedded"])

    def rough_cosines(self, vector: Vectors) -> Vectors:
        """With every passage, from the share of signs that differ. It errs by about 0.08."""
        differing = np.zeros(self.passages.size, np.uint16)
        for name, word in zip(self._sketch, _sketches(vector[None])[0], strict=False):
            differing += np.bitwise_count(self.passages[name] ^ word)
        angles = np.arange(len(vector) + 1, dtype=np.float32) * np.float32(np.pi / len(vector))
        cosines: Vectors = np.cos(angles)[differing]
        return cosines

    def signs(self, passages: Array, dimensions: int) -> Vectors:
        """Their sketches as vectors whose product with a unit vector estimates the cosine."""
        if not self._sketch:
            return np.zeros((len(passages), dimensions), np.float32)
        words = np.stack([self.passages[name][passages] for name in self._sketch], axis=1)
        bits = np.unpackbits(words.view(np.uint8), axis=1, count=dimensions)
        signs: Vectors = (bits.view(np.int8) * np.int8(2) - np.int8(1)).astype(np.float32)
        signs *= np.float32(np.sqrt(np.pi / 2 / dimensions))
        return signs

    def _read_ties(self, db: Connection, ties: tuple[int, int], events: tuple[int, int]) -> None:
        conditions = [f"id {each}" for each in _ranges(*ties)]
        if ties[0]:
            conditions += [
                "(object, plan) IN"
                f" (SELECT object, plan FROM events WHERE verb = 'tie' AND seq {each})"
                for each in _ranges(*events)
            ]
        for condition in conditions:
            wanted = ["id", "object", "plan", _SHELF, "time"]
            if columns := numbers(db, wanted, f"ties WHERE {condition}"):
                ids, note, plan, shelf, time = columns
                self.ties.put(ids, object=note, plan=plan, shelf=shelf, time=time)
                self.notes.reach(int(note.max()))

    def _read_passages(self, db: Connection, passages: tuple[int, int]) -> None:
        names = ["object", "size", "embeds", "shape", "label", "signs"]
        for each in _ranges(*passages):
            if columns := numbers(db, ["id", *names], f"passages WHERE id {each}"):
                ids, note = columns[:2]
                self.passages.put(ids, **dict(zip(names, columns[1:], strict=True)))
                owners, at, counts = np.unique(note, return_index=True, return_counts=True)
                self.notes.reach(int(owners[-1]))
                # The passages of one note have consecutive ids, but may straddle two ranges.
                before = self.notes["passages"][owners]
                self.notes.put(owners, first=ids[at] - before, passages=before + counts)

    def _read_sketches(self, db: Connection, vectors: tuple[int, int]) -> None:
        for each in _ranges(*vectors) if self.model else ():
            listed, joined = db.execute(
                "SELECT group_concat(passage), CAST(group_concat(vector, '') AS BLOB)"
                f" FROM vectors WHERE model = ? AND id {each}",
                (self.model,),
            ).fetchone()
            if listed:
                ids = _parsed(listed)
                words = _sketches(np.frombuffer(joined, np.int8).reshape(len(ids), -1)).T
                self._sketch = [f"sketch{at}" for at in range(len(words))]
                self.passages.put(ids, embedded=True, **dict(zip(self._sketch, words, strict=True)))


def numbers(db: Connection, columns: list[str], source: str, *values: object) -> list[Array]:
    """Whole columns of integers, or none if there are no rows. Several times faster than rows."""
    listed = ", ".join(f"group_concat({column})" for column in columns)
    row = db.execute(f"SELECT {listed} FROM {source}", values).fetchone()
    return [_parsed(text) for text in row] if row[0] else []


def _parsed(listed: str) -> Array:
    return np.fromstring(listed, np.int64, sep=",")


def _ranges(after: int, last: int) -> Iterator[str]:
    for start in range(after, last, _CHUNK):
        yield f"BETWEEN {start + 1} AND {start + _CHUNK}"


def _sketches(vectors: Array) -> Array:
    bits = np.packbits(vectors > 0, axis=1)
    return np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64)
