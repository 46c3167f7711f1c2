"""The first pass of a search: cheap evidence on every note in scope, and a shortlist from it."""

from typing import NamedTuple

import numpy as np

from fourdmem.search.catalog import Array, Catalog, numbers
from fourdmem.search.periods import DAY
from fourdmem.search.question import Question
from fourdmem.search.vectors import Vectors, damaged_index, unpacked
from fourdmem.storage.database import Connection
from fourdmem.storage.schema import TICKS_PER_SECOND

_POOL = 12
"""How many times the shortlist is looked at more closely."""
_WORDS_AS_COSINE = np.float32(0.6)
_OPENS_AS_COSINE = np.float32(0.1)
_SITTING = 600 * TICKS_PER_SECOND
"""Notes stored further apart than this soon have nothing to do with each other."""
_LEADERS = 10
_CROWDS = 6


class Hits(NamedTuple):
    """How a question meets every passage of the store, before any filter or limit."""

    postings: list[Array]
    """For each term, the passages that hold it, in order."""
    cosines: Vectors


class View(NamedTuple):
    """The ties in scope, in the order stored."""

    ties: Array
    notes: Array
    shelves: Array
    times: Array


def hits_of(db: Connection, catalog: Catalog, question: Question) -> Hits:
    postings = []
    for term in question.terms:
        found = numbers(db, ["rowid"], "words WHERE words MATCH ?", term.expression)
        postings.append(found[0] if found else np.zeros(0, np.int64))
        if found and not 0 < found[0].min() <= found[0].max() < catalog.passages.size:
            raise damaged_index()
    if question.vector is None:
        return Hits(postings, np.zeros(catalog.passages.size, np.float32))
    return Hits(postings, catalog.rough_cosines(question.vector))


class Survey:
    """Each array has one entry, a row, for each tie of the view."""

    def __init__(self, catalog: Catalog, question: Question, hits: Hits, view: View) -> None:
        self.catalog, self.question, self.hits, self.view = catalog, question, hits, view
        self.lengths = catalog.notes["passages"][view.notes]
        if not self.lengths.all():
            raise damaged_index()
        self.holders = self._holders()
        """For each term, how many passages in view hold it."""
        # A handful of notes says little about what is rare, so a few unseen ones are assumed.
        rarity = np.log((self.lengths.sum() + 10) / (self.holders + 0.5))
        self.weights: Vectors = (rarity / rarity.sum()).astype(np.float32)
        covered = np.zeros(catalog.passages.size, np.float32)
        for weight, passages in zip(self.weights, hits.postings, strict=True):
            covered[passages] += weight
        meaning = hits.cosines
        if question.vector is not None:
            meaning = np.where(catalog.passages["embedded"], meaning, _WORDS_AS_COSINE * covered)
        self.passages = self._best_passages(meaning + covered)
        self.words = covered[self.passages]
        """The share of the question's terms that a note holds, the rarer weighing more."""
        self.meaning = meaning[self.passages]
        """The cosine, made more exact for the rows that come into question."""
        self.label = self._label()
        self.date = self._date()

    def column(self, name: str, rows: Array) -> Array:
        values: Array = self.catalog.passages[name][self.passages[rows]]
        return values

    def shortlist(self, count: int) -> Array:
        """The likeliest rows, and the notes stored around the best of them."""
        prior = _WORDS_AS_COSINE * self.words + np.float32(0.1) * self.label
        prior += np.float32(0.3) * self.date
        pool = self._varied(self.meaning + prior, count * _POOL, count * _POOL // 4)
        if self.question.vector is not None:
            rows = pool[self.column("embedded", pool)]
            signs = self.catalog.signs(self.passages[rows], len(self.question.vector))
            self.meaning[rows] = signs @ self.question.vector
        opens = 1 - self.around(pool, 1)[1][:, 0]
        scores = self.meaning[pool] + prior[pool] + _OPENS_AS_COSINE * opens
        best = self._varied(scores, count, count // 4, pool)
        around, closeness = self.around(best[:_LEADERS], 2)
        return np.union1d(best, around[closeness > 0.5])

    def around(self, rows: Array, reach: int) -> tuple[Array, Vectors]:
        """The rows up to `reach` before and after each, and from 0 to 1 how close in time."""
        wanted = rows[:, None] + np.arange(-reach, reach + 1)
        around = np.clip(wanted, 0, len(self.passages) - 1)
        times, shelves = self.view.times, self.view.shelves
        closeness = np.exp(-np.abs(times[around] - times[rows, None]) / _SITTING)
        closeness *= (around == wanted) & (shelves[around] == shelves[rows, None])
        return around, closeness.astype(np.float32)

    def measure(self, db: Connection, rows: Array) -> Vectors:
        """Make the cosine of these rows exact. Returns their vectors: zeros where there is none."""
        asked = self.question.vector
        found = np.zeros((len(rows), 1 if asked is None else len(asked)), np.float32)
        stored = db.execute(
            "SELECT key, vector FROM json_each(?) CROSS JOIN vectors"
            " ON passage = value AND model = ?",
            (str(self.passages[rows].tolist()), self.catalog.model),
        ).fetchall()
        if stored and asked is not None:
            places = [place for place, _ in stored]
            found[places] = unpacked([blob for _, blob in stored])
            self.meaning[rows[places]] = found[places] @ asked
        return found

    def holds(self, rows: Array) -> Array:
        """For each term, whether each of these rows holds it."""
        passages = self.passages[rows]
        held = np.zeros((len(self.weights), *rows.shape), bool)
        for term, postings in enumerate(self.hits.postings):
            if len(postings):
                held[term] = postings.take(postings.searchsorted(passages), mode="clip") == passages
        return held

    def _holders(self) -> Array:
        inside = np.zeros(self.catalog.notes.size, bool)
        inside[self.view.notes] = True
        owners = self.catalog.passages["object"]
        return np.array([np.count_nonzero(inside[owners[each]]) for each in self.hits.postings])

    def _best_passages(self, scores: Vectors) -> Array:
        best: Array = self.catalog.notes["first"][self.view.notes].astype(np.intp)
        long = np.flatnonzero(self.lengths > 1)
        if len(long):
            lengths = self.lengths[long]
            starts = np.cumsum(lengths) - lengths
            passages = np.repeat(best[long] - starts, lengths) + np.arange(lengths.sum())
            peaks = np.repeat(np.maximum.reduceat(scores[passages], starts), lengths)
            best[long] = np.maximum.reduceat(passages * (scores[passages] == peaks), starts)
        return best

    def _label(self) -> Array:
        """Whether a note bears the first label that the question names."""
        labels = self.catalog.passages["label"][self.passages]
        named = (labels == code for code in self.question.labels)
        return next((found for found in named if found.any()), np.zeros(len(labels), bool))

    def _date(self) -> Vectors:
        """1 inside a period that was named. What happened then is often told some days later."""
        times = self.view.times
        fit = np.zeros(len(times), np.float32)
        for start, stop in self.question.periods:
            rows = np.flatnonzero((times > start - 7 * DAY) & (times < stop + 30 * DAY))
            off = np.maximum((start - times[rows]) / DAY, (times[rows] - stop) / (7 * DAY))
            fit[rows] = np.maximum(fit[rows], np.where(off > 0, 0.7 * np.exp(-np.abs(off)), 1))
        return fit

    def _varied(self, scores: Vectors, count: int, alike: int, rows: Array | None = None) -> Array:
        """The best rows, with at most `alike` of one shape: its best and its two newest."""
        passages = self.passages if rows is None else self.passages[rows]
        times = self.view.times if rows is None else self.view.times[rows]
        shapes = self.catalog.passages["shape"]
        best = _top(scores, count)
        for _ in range(_CROWDS):
            found, counts = np.unique(shapes[passages[best]], return_counts=True)
            crowds = found[counts > alike + 2]
            if not len(crowds):
                break
            every = shapes[passages]
            for shape in crowds:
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
    if len(scores) > count:
        least = np.partition(scores, -count)[-count]
        above = np.flatnonzero(scores > least)
        best = np.union1d(above, np.flatnonzero(scores == least)[len(above) - count :])
    else:
        best = np.arange(len(scores))
    return best[np.argsort(scores[best], kind="stable")[::-1]]
