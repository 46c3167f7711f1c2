"""What recall is measured against: plain rankings, each packed into the same budget."""

import re
import sqlite3
import weakref
from itertools import pairwise

import numpy as np

from fourdmem.api import Memory
from fourdmem.language.tokens import count_tokens
from fourdmem.search.passages import WHOLE
from fourdmem.search.tables import Array
from fourdmem.storage import objects

OVERHEAD = 6
"""Tokens a note, as our id and line break take on average. The baselines pay for nothing else."""
_FUSION = 60
_HAN = re.compile("([\u3400-\u9fff]+)")


class Baselines:
    """Over these notes, which the memory holds: it lends its model, and the vectors that it has."""

    def __init__(self, memory: Memory, notes: list[str]) -> None:
        model = memory.engine.model()
        assert model is not None
        self._model, self._notes = model, notes
        self._costs = np.array([count_tokens(note) + OVERHEAD for note in notes])
        with memory.engine.database.reading() as db:
            ids = [objects.find(db, objects.oid_of(objects.NOTE, n.encode())) or 0 for n in notes]
            kept = memory.engine.index.vectors_of(db, model, sorted(set(ids)))
        self._vectors = np.array(
            [
                kept[id_] if len(note) <= WHOLE else model.embed_one(note)
                for id_, note in zip(ids, notes, strict=True)
            ]
        )
        words = [_words(note) for note in notes]
        self._words = [set(each) for each in words]
        self._db = sqlite3.connect(":memory:")
        weakref.finalize(self, self._db.close)
        self._db.execute("CREATE VIRTUAL TABLE notes USING fts5(text, tokenize='porter unicode61')")
        rows = enumerate(map(" ".join, words))
        self._db.executemany("INSERT INTO notes (rowid, text) VALUES (?, ?)", rows)

    def rankings(self, question: str) -> dict[str, Array]:
        """For each system, the notes in order."""
        asked = set(_words(question))
        cosines = np.einsum("nd,d->n", self._vectors, self._model.embed_one(question))
        overlap = np.array([len(asked & each) / (len(asked | each) or 1) for each in self._words])
        bm25 = np.zeros(len(self._notes))
        either = " OR ".join(f'"{word}"' for word in sorted(asked)) or '""'
        for at, score in self._db.execute("SELECT rowid, -rank FROM notes(?)", (either,)):
            bm25[at] = score
        return {
            "no memory": np.arange(0),
            "the last tokens": np.arange(len(self._notes))[::-1],
            "word overlap": _ranked(overlap, above=0),
            "BM25": _ranked(bm25, above=0),
            "cosine": _ranked(cosines),
            "rank fusion": _ranked(_reciprocal(bm25) * (bm25 > 0) + _reciprocal(cosines)),
            "hybrid": _ranked(_scaled(bm25) + _scaled(cosines)),
        }

    def replies(self, rankings: dict[str, Array], budget: int) -> dict[str, str]:
        """Each system's notes in order, up to the first that does not fit."""
        return {
            system: "\n".join(
                self._notes[at] for at in order[self._costs[order].cumsum() <= budget]
            )
            for system, order in rankings.items()
        }


def _words(text: str) -> list[str]:
    """Chinese has no spaces, so each pair of characters stands for a word."""
    paired = _HAN.sub(lambda run: f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} ", text)
    return re.findall(r"[^\W_]+", paired.lower())


def _ranked(scores: Array, above: float = -np.inf) -> Array:
    return (-scores).argsort(kind="stable")[: (scores > above).sum()]


def _reciprocal(scores: Array) -> Array:
    fused: Array = 1 / (_FUSION + 1 + _ranked(scores).argsort())
    return fused


def _scaled(scores: Array) -> Array:
    """From 0 for the worst note to 1 for the best."""
    scaled: Array = (scores - scores.min()) / max(np.ptp(scores), 1e-9)
    return scaled
