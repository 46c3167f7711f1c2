"""What recall is measured against: plain rankings, each packed into the same budget."""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from fourdmem.language.tokens import count_tokens
from fourdmem.search.catalog import Array

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder

OVERHEAD = 6
"""Tokens a note, as our id and line break take on average. The baselines pay for nothing else."""
_FUSION = 60
_HAN = re.compile("([\u3400-\u9fff]+)")


class Baselines:
    def __init__(self, notes: list[str], questions: list[str], model: "Embedder") -> None:
        self._notes = notes
        self._costs = [count_tokens(note) + OVERHEAD for note in notes]
        cosines = model.embed(questions) @ model.embed(notes).T
        bm25 = _bm25(questions, notes)
        words = [set(_words(note)) for note in notes]
        asked = [set(_words(question)) for question in questions]
        overlap = np.array([[len(q & w) / max(len(q | w), 1) for w in words] for q in asked])
        self.rankings: dict[str, list[list[int]]] = {
            "no memory": [[] for _ in questions],
            "the last tokens": [list(range(len(notes)))[::-1] for _ in questions],
            "word overlap": _ranked(overlap, above=0),
            "BM25": _ranked(bm25, above=0),
            "cosine": _ranked(cosines),
            "rank fusion": _ranked(_reciprocal(bm25) * (bm25 > 0) + _reciprocal(cosines)),
            "hybrid": _ranked(_scaled(bm25) + _scaled(cosines)),
        }
        """For each system and each question, the notes in order."""

    def reply(self, ranking: Iterable[int], budget: int) -> str:
        """Notes in that order, up to the first that does not fit."""
        shown = []
        for note in ranking:
            budget -= self._costs[note]
            if budget < 0:
                break
            shown.append(self._notes[note])
        return "\n".join(shown)


def _words(text: str) -> list[str]:
    """Chinese has no spaces, so each pair of characters stands for a word."""
    paired = _HAN.sub(lambda run: f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} ", text)
    return re.findall(r"[^\W_]+", paired.lower())


def _bm25(questions: list[str], notes: list[str]) -> Array:
    scores = np.zeros((len(questions), len(notes)))
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE notes USING fts5(text, tokenize='porter unicode61')")
        spaced = (" ".join(_words(note)) for note in notes)
        db.executemany("INSERT INTO notes (rowid, text) VALUES (?, ?)", enumerate(spaced))
        for row, question in zip(scores, questions, strict=True):
            either = " OR ".join(f'"{word}"' for word in sorted(set(_words(question)))) or '""'
            for at, score in db.execute("SELECT rowid, -rank FROM notes(?)", (either,)):
                row[at] = score
    return scores


def _ranked(scores: Array, above: float = -np.inf) -> list[list[int]]:
    return [(-row).argsort(kind="stable")[: (row > above).sum()].tolist() for row in scores]


def _reciprocal(scores: Array) -> Array:
    fused: Array = 1 / (_FUSION + 1 + (-scores).argsort(kind="stable").argsort())
    return fused


def _scaled(scores: Array) -> Array:
    """From 0 for each question's worst note to 1 for its best."""
    raised = scores - scores.min(axis=1, keepdims=True)
    scaled: Array = raised / np.maximum(raised.max(axis=1, keepdims=True), 1e-9)
    return scaled
