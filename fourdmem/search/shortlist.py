"""The first pass of a search: cheap evidence on every note in scope, and a shortlist from it."""

import math
from typing import NamedTuple

import numpy as np

from fourdmem.search import tables
from fourdmem.search.catalog import Catalog
from fourdmem.search.periods import DAY
from fourdmem.search.question import Question
from fourdmem.search.tables import Array, Vectors, unit
from fourdmem.storage.database import Connection
from fourdmem.storage.schema import TICKS_PER_SECOND

MESSAGE = 4
"""A note of up to this many passages holds its words as one. A longer one is met by its best."""
_POOL = 8
"""How many times the shortlist is looked at more closely."""
_WORDS_AS_COSINE = np.float32(0.6)
_SITTING = 600 * TICKS_PER_SECOND
"""Notes stored further apart than this soon have nothing to do with each other."""
_LEADERS = 10
_CROWDS = 6
_MOST_DISTRUST = 0.75


class View(NamedTuple):
    """The ties in scope, one for each note, in the order stored."""

    ties: Array
    notes: Array
    plans: Array
    times: Array
    doubtful: Array
    """Whether the judge only just let it in."""
    favour: Array
    """What the log odds of each gain, whatever the question."""
    importance: Array
    """What they gain if it is a short question, as opposed to a subject or a pasted text."""


class Search:
    """A question against a view. Each array has one entry, a row, for each tie of the view."""

    def __init__(self, db: Connection, catalog: Catalog, question: Question, view: View) -> None:
        self.catalog, self.question, self.view = catalog, question, view
        self.lengths = catalog.notes["passages"][view.notes]
        if not self.lengths.all():
            raise tables.damaged_index()
        terms, passages, rows = self._hits(db)
        self.holders = np.bincount(terms, minlength=len(question.terms))
        """For each term, how many passages in view hold it."""
        # A handful of notes says little about what is rare, so a few unseen ones are assumed.
        rarity = np.log((self.lengths.sum() + 10) / (self.holders + 0.5))
        self.weights: Vectors = (rarity / rarity.sum()).astype(np.float32)
        covered = np.bincount(passages, self.weights[terms], catalog.passages.size)
        meaning = _WORDS_AS_COSINE * covered.astype(np.float32) * (question.meaning is not None)
        self.vector = self.focus = None
        if question.meaning is not None:
            self.focus = question.meaning.focused(self.weights)
            """The question's meaning, in which its rarer words count for more."""
            self.vector = unit(self.focus + np.float32(0.7) * question.meaning.whole)
            rough = catalog.rough_cosines(self.vector)
            meaning = np.where(catalog.passages["embedded"], rough, meaning)
        self.passages: Array = catalog.notes["first"][view.notes].astype(np.intp)
        """Of each note, the one that matches best."""
        self.sizes = catalog.notes["size"][view.notes]
        if self.lengths.max() > 1:
            terms, rows = self._meet_long_notes(meaning + covered, terms, passages, rows)
        self._terms, self._rows = terms, rows
        self.words = np.bincount(rows, self.weights[terms], len(view.ties)).astype(np.float32)
        """The share of the question's terms that a note holds, the rarer weighing more."""
        self.bm25: Vectors = self.words / (1.3 + 0.9 * self.sizes / self.sizes.mean())
        self.bm25 /= max(self.bm25.max(), 1e-9)
        self.meaning: Vectors = meaning[self.passages]
        """The cosine, made more exact for the rows that come into question."""
        self.long = min(max((math.log(len(question.terms) + 1) - 1.8) / 2, 0), 1)
        """From 0 for a question of five terms to 1 for one of forty-five."""
        asks = np.float32((1 - self.long) * (not question.topic))
        self.favour: Array = view.favour + asks * view.importance
        self.usual = float(self.meaning.sum()) / (len(self.meaning) + 30)
        """The cosine of any note. A few notes say little about that."""
        self.trust = self._trust()
        self.label = self._label()
        self.date = self._date()

    def column(self, name: str, rows: Array) -> Array:
        values: Array = self.catalog.passages[name][self.passages[rows]]
        return values

    def shortlist(self, count: int) -> Array:
        """The likeliest rows, and the notes stored around the best of them."""
        prior = 0.3 * self.words + 0.2 * self.bm25 + 0.3 * self.date
        prior += np.float32(0.1) * (self.label + self.favour)
        prior /= self.trust or 1
        pool = self._varied(self.meaning + prior, count * _POOL, count * _POOL // 4)
        if self.vector is not None:
            rows = pool[self.column("embedded", pool)]
            self.meaning[rows] = self.catalog.closer_cosines(self.passages[rows], self.vector)
        opens = 1 - self.around(pool, 1)[1][:, 0]
        scores = self.meaning[pool] + prior[pool] + np.float32(0.1) * opens
        best = self._varied(scores, count, count // 4, pool)
        around, closeness = self.around(best[:_LEADERS], 2)
        return np.union1d(best, around[closeness > 0.5])

    def around(self, rows: Array, reach: int) -> tuple[Array, Vectors]:
        """The rows up to `reach` before and after each, and from 0 to 1 how close in time."""
        wanted = rows[:, None] + np.arange(-reach, reach + 1)
        around = np.minimum(np.maximum(wanted, 0), len(self.passages) - 1)
        times, plans = self.view.times, self.view.plans
        apart = np.abs(times[around] - times[rows, None]).astype(np.float32)
        closeness = np.exp(apart / np.float32(-_SITTING))
        closeness *= (around == wanted) & (plans[around] == plans[rows, None])
        return around, closeness

    def measure(self, db: Connection, rows: Array) -> Vectors:
        """Make the cosine of these rows exact. Returns their vectors: zeros where there is none."""
        if self.vector is None:
            return np.zeros((len(rows), 1), np.float32)
        found = np.zeros((len(rows), len(self.vector)), np.float32)
        places, vectors = tables.passage_vectors(db, self.catalog.model, self.passages[rows])
        if len(places):
            found[places] = vectors
            self.meaning[rows[places]] = vectors @ self.vector
        return found

    def holds(self, rows: Array) -> Array:
        """For each term, whether each of these rows holds it."""
        # Rows that were not asked for share the column 0.
        columns = np.zeros(len(self.passages), np.int32)
        columns[rows.ravel()] = np.arange(1, rows.size + 1)
        held = np.zeros((len(self.weights), rows.size + 1), bool)
        held[self._terms, columns[self._rows]] = True
        return held[:, columns[rows]]

    def _hits(self, db: Connection) -> tuple[Array, Array, Array]:
        """Each use of a term in view: the term, the passage and the row."""
        found = [tables.holding(db, term.expression) for term in self.question.terms]
        passages = np.concatenate([*found, np.zeros(0, np.int64)])
        if len(passages) and not 0 < passages.min() <= passages.max() < self.catalog.passages.size:
            raise tables.damaged_index()
        terms = np.repeat(np.arange(len(found)), [len(each) for each in found])
        row_of = np.full(self.catalog.notes.size, -1, np.int32)
        row_of[self.view.notes] = np.arange(len(self.view.notes))
        rows = row_of[self.catalog.passages["object"][passages]]
        inside = rows >= 0
        return terms[inside], passages[inside], rows[inside]

    def _meet_long_notes(
        self, scores: Array, terms: Array, passages: Array, rows: Array
    ) -> tuple[Array, Array]:
        """Choose the best passage of each, and count each of its terms once."""
        long = np.flatnonzero(self.lengths > 1)
        lengths = self.lengths[long]
        starts = np.cumsum(lengths) - lengths
        every = np.repeat(self.passages[long] - starts, lengths) + np.arange(lengths.sum())
        peaks = np.repeat(np.maximum.reduceat(scores[every], starts), lengths)
        self.passages[long] = np.maximum.reduceat(every * (scores[every] == peaks), starts)
        logs = long[lengths > MESSAGE]
        self.sizes[logs] = self.column("size", logs)
        counted = (self.lengths[rows] <= MESSAGE) | (passages == self.passages[rows])
        terms, rows = terms[counted], rows[counted]
        first = np.diff(terms * len(self.passages) + rows, prepend=-1) != 0
        return terms[first], rows[first]

    def _trust(self) -> float:
        """From 0 to 1, how much the meaning counts.

        In a language that the model hardly knows, words fall to pieces and all texts seem alike.
        """
        if self.question.meaning is None:
            return 0
        broken = min(max((self.question.meaning.broken - 0.25) / 0.2, 0), 1)
        return 1 - _MOST_DISTRUST * broken * min(max((self.usual - 0.13) / 0.07, 0), 1)

    def _label(self) -> Array:
        """Whether a note bears the first label that the question names."""
        labels = self.catalog.passages["label"][self.passages]
        named = (labels == code for code in self.question.labels if code in self.catalog.labels)
        return next((found for found in named if found.any()), np.zeros(len(labels), bool))

    def _date(self) -> Vectors:
        """1 inside a period that was named. What happened then is often told some days later."""
        times = self.view.times
        fit = np.zeros(len(times), np.float32)
        for start, stop in self.question.periods:
            rows = np.flatnonzero((times > start - 7 * DAY) & (times < stop + 30 * DAY))
            off = np.maximum((start - times[rows]) / DAY, (times[rows] + 1 - stop) / (7 * DAY))
            fit[rows] = np.maximum(fit[rows], np.where(off > 0, 0.7 * np.exp(-np.abs(off)), 1))
        return fit

    def _varied(self, scores: Vectors, count: int, alike: int, rows: Array | None = None) -> Array:
        """The best rows, with at most `alike` of one shape: its best and its two newest."""
        passages = self.passages if rows is None else self.passages[rows]
        times = self.view.times if rows is None else self.view.times[rows]
        shapes = self.catalog.passages["shape"]
        best = _top(scores, count)
        for _ in range(_CROWDS):
            found = np.sort(shapes[passages[best]])
            crowds = set(found[alike + 2 :][found[alike + 2 :] == found[: -alike - 2]].tolist())
            if not crowds:
                break
            every = shapes[passages]
            for shape in sorted(crowds):
                crowd = np.flatnonzero(every == shape)
                kept = crowd[np.union1d(_top(scores[crowd], alike), _top(times[crowd], 2))]
                saved = np.maximum(scores[kept], scores[best[-1]])
                scores[crowd] = -np.inf
                scores[kept] = saved
            best = _top(scores, count)
            best = best[scores[best] > -np.inf]
        return best if rows is None else rows[best]


def _top(scores: Array, count: int) -> Array:
    """Where the highest scores are, the highest first. Among equals the later wins, on any CPU."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    above = np.flatnonzero(scores > least)
    level = np.flatnonzero(scores == least)[::-1][: count - len(above)]
    return np.concatenate([above[np.argsort(scores[above], kind="stable")[::-1]], level])
