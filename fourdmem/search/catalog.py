"""What a search must know of every note, as arrays in memory that follow the store's writes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from fourdmem.search import tables
from fourdmem.search.tables import Array, Vectors
from fourdmem.storage import events, objects, ties
from fourdmem.storage.database import Connection

_CHUNK = 2048
_MOST_TEXTS = 8192
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0).astype(np.float32) * 2 - 1
"""For each bit of each byte, 1 if it is set and -1 if not."""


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
    """A passage's vector is held as a sketch: one bit a dimension, in 64-bit columns."""

    def __init__(self, generation: int, model: int | None) -> None:
        self.generation, self.model = generation, model
        self.ties = Columns(
            object=np.int32,
            plan=np.int32,
            time=np.int64,
            w=np.int8,
            doubtful=bool,
            rule=bool,
            need=np.uint8,
        )
        """The columns are those of `ties.OUTLINE`."""
        self.notes = Columns(first=np.int32, passages=np.int32, size=np.float32)
        self.passages = Columns(
            object=np.int32,
            size=np.uint16,
            embeds=bool,
            shape=np.uint32,
            label=np.uint32,
            signs=np.uint8,
            embedded=bool,
        )
        self.labels: set[int] = set()
        self._texts: dict[int, str] = {}
        self._sketch: list[str] = []
        self._seen = (0, 0, 0, 0)

    def follow(self, db: Connection) -> None:
        """Read what was written since the last call. Rows vanish only with a new generation."""
        latest = events.last_number(db), ties.last_id(db), *tables.last_ids(db)
        changes, new, passages, vectors = zip(self._seen, latest, strict=True)
        try:
            made = sum(self._put_ties(ties.outlines(db, *span)) for span in _ranges(*new))
            # With an event for each new tie and no more, no older tie has changed.
            if new[0] and changes[1] - changes[0] != made:
                for span in _ranges(*changes):
                    self._put_ties(ties.outlines_changed_by(db, *span))
            for span in _ranges(*passages):
                self._read_passages(db, *span)
            for span in _ranges(*vectors):
                self._read_sketches(db, *span)
        except (ValueError, IndexError, MemoryError):
            raise tables.damaged_index() from None
        self._seen = latest

    def waiting(self) -> Array:
        """The passages that are still to be embedded by this model."""
        return np.flatnonzero(self.passages["embeds"] & ~self.passages["embedded"])

    def texts(self, db: Connection, notes: list[int]) -> dict[int, str]:
        """Of these notes at least, but for damaged ones. They are to rank by, never to show."""
        if len(self._texts) > _MOST_TEXTS:
            self._texts = {}
        for note in notes:
            if note not in self._texts and (stored := objects.intact(db, note)):
                self._texts[note] = stored.text
        return self._texts

    def rough_cosines(self, vector: Vectors) -> Vectors:
        """With every passage, from the share of signs that differ. It errs by about 0.08."""
        differing = np.zeros(self.passages.size, np.uint16)
        for name, word in zip(self._sketch, _sketches(vector[None])[0], strict=False):
            differing += np.bitwise_count(self.passages[name] ^ word)
        angles = np.arange(len(vector) + 1, dtype=np.float32) * np.float32(np.pi / len(vector))
        cosines: Vectors = np.cos(angles).take(differing)
        return cosines

    def closer_cosines(self, passages: Array, vector: Vectors) -> Vectors:
        """From their signs and the whole of the vector. It errs by about 0.04."""
        if not len(passages):
            return np.zeros(0, np.float32)
        words = np.stack([self.passages[name][passages] for name in self._sketch], axis=1)
        padded = np.zeros(64 * len(self._sketch), np.float32)
        padded[: len(vector)] = vector * np.sqrt(np.pi / 2 / len(vector))
        # What each value of each byte adds to the product.
        shares = padded.reshape(-1, 8) @ _SIGNS
        looked_up = shares.take(words.view(np.uint8) + 256 * np.arange(len(shares)))
        cosines: Vectors = looked_up.sum(axis=1)
        return cosines

    def _put_ties(self, listed: tuple[str | None, ...]) -> int:
        ids, *columns = map(tables.integers, listed)
        if len(ids):
            self.ties.put(ids, **dict(zip(ties.OUTLINE, columns, strict=True)))
            self.notes.reach(int(columns[0].max()))
        return len(ids)

    def _read_passages(self, db: Connection, first: int, last: int) -> None:
        names = ["object", "size", "embeds", "shape", "label", "signs"]
        ids, *values = tables.passage_columns(db, ["id", *names], first, last)
        if len(ids):
            columns = dict(zip(names, values, strict=True))
            self.passages.put(ids, **columns)
            self.labels.update(columns["label"].tolist())
            notes = columns["object"]
            self.notes.reach(int(notes.max()))
            np.add.at(self.notes["passages"], notes, np.int32(1))
            np.add.at(self.notes["size"], notes, columns["size"].astype(np.float32))
            # The passages of one note have consecutive ids, and the last assignment stands.
            self.notes["first"][notes] = ids + 1 - self.notes["passages"][notes]

    def _read_sketches(self, db: Connection, first: int, last: int) -> None:
        if self.model:
            ids, vectors = tables.vector_bytes(db, self.model, first, last)
            if len(ids):
                words = _sketches(vectors).T
                self._sketch = [f"sketch{at}" for at in range(len(words))]
                self.passages.put(ids, embedded=True, **dict(zip(self._sketch, words, strict=True)))


def _ranges(after: int, last: int) -> Iterator[tuple[int, int]]:
    for start in range(after, last, _CHUNK):
        yield start + 1, start + _CHUNK


def _sketches(vectors: Array) -> Array:
    bits = np.packbits(vectors > 0, axis=1)
    words = np.zeros((len(bits), -(-bits.shape[1] // 8)), np.uint64)
    words.view(np.uint8)[:, : bits.shape[1]] = bits
    return words
