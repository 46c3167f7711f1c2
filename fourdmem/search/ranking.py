"""The second pass of a search: the signals of each shortlisted note, and the odds from them."""

import json
import math
from pathlib import Path

import numpy as np

from fourdmem.search import traits
from fourdmem.search.shortlist import MESSAGE, Search
from fourdmem.search.tables import Array, Vectors
from fourdmem.storage.database import Connection

Signals = dict[str, Array]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
"""Written by `fourdmem_evals.fitting.ranker`."""
WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())

_REACH = 8
_GRAM = 4
_MOST_FOR_A_PART = 0.5
_MOST_SPELLED = 24
_ALIKE = 6
_TERSE = 2
_FAINTEST = 0.14
_CONTENDS = 0.7
_BY_TOPIC = ("length", "opens a sitting", "spelling")
_BESIDE = np.array([0.7, 1, 1, 0.7], np.float32)


class Ranking:
    """The shortlist of a search. Each array has one entry for each of `rows`."""

    def __init__(self, db: Connection, search: Search, count: int) -> None:
        self.search = search
        self.rows = rows = search.shortlist(count)
        self._vectors = search.measure(db, rows)
        self._embedded = self._vectors.any(axis=1)
        notes = search.view.notes[rows]
        readable = search.catalog.texts(db, notes[search.lengths[rows] <= MESSAGE].tolist())
        self.texts = [readable.get(note) for note in notes.tolist()]
        """None for a huge note, which is read only if it is shown."""
        self.cosines = products(self._vectors, self._vectors)
        """Of each note with each other."""
        self.held = search.holds(rows)
        self.chance = 0.033 * math.log(len(search.passages) + 10)
        """The strength that the best of this many notes has for an unrelated question."""
        self.signals = self._signals()
        self.strengths = self._strengths()
        """How well each note matches by itself, on a scale that is the same in every store."""

    def log_odds(self) -> Array:
        """A note may gain much from its neighbours, but the one that leads matches by itself."""
        odds: Array = self.search.favour[self.rows]
        trust = self.search.trust
        for share, weights in (trust, WEIGHTS["with a model"]), (1 - trust, WEIGHTS["words only"]):
            if share:
                values = np.array([self.signals[name] for name in weights], np.float32)
                odds += share * np.array(list(weights.values()), np.float32) @ values
        contenders = self.strengths >= _CONTENDS * self.strengths.max()
        odds[np.where(contenders, odds, -np.inf).argmax()] = odds.max() + 0.001
        return odds

    def confidence(self) -> float:
        """How likely it is that any note answers: under 0.1 by chance, and over 0.4 mostly so."""
        search, question = self.search, self.search.question
        best, *others = np.sort(self.strengths)[::-1][:4].tolist()
        if best < _FAINTEST:
            return 0
        stands_out = best - sum(others) / max(len(others), 1)
        known = float(search.weights @ (search.holders > 0))
        # Neither a word or two nor a whole story is ever close to the sentence that answers it.
        credit = 0.15 * known + 0.4 * stands_out + 0.07 * (len(question.terms) <= _TERSE)
        if not search.holders[question.names].all():
            # Other words have synonyms, but a name that no note holds suggests another subject.
            credit = search.long * credit - (1 - search.long) * 0.12
        return float(best - self.chance + credit + 0.12 * search.long)

    def _strengths(self) -> Array:
        search, rows = self.search, self.rows
        words = np.minimum(search.words[rows] + self.signals["spelling"], 1)
        if search.vector is None:
            # A small share of a long question may still be several rare words.
            strength = np.minimum(words * (1 + 9 * search.long**2), 1) * 0.7 + 0.3 * (words > 0)
        else:
            # In a language that the model hardly knows, every note is close to every question.
            usual = min(max(search.usual - 0.1, 0), 0.25)
            strength = np.maximum(search.meaning[rows] - usual, 0) + 0.4 * words
        with_date: Array = strength + 0.5 * (search.date[rows] == 1)
        return with_date

    def _signals(self) -> Signals:
        search, rows, question = self.search, self.rows, self.search.question
        signs = search.column("signs", rows)
        lowered = [(text or "").casefold() for text in self.texts]
        signals = {
            "words": search.words[rows],
            "bm25": search.bm25[rows],
            "spelling": self._spelling(lowered),
            "phrases": self._phrases(lowered),
            "length": np.log(search.sizes[rows] + 1.0),
            "label": search.label[rows],
            "date": search.date[rows],
            "tells when": (signs & traits.TELLS_TIME > 0) & question.asks_when,
            "gives a name": (signs & traits.NAMES > 0) & question.asks_name,
            "first hand": signs & traits.FIRST_HAND > 0,
            "only asks": signs & traits.ENDS_ASKING > 0,
        }
        signals |= self._meaning() | self._context()
        # No note holds much of a long question, so a small share of it says more.
        signals["words beside, for a long question"] = signals["words beside"] * search.long
        for name in _BY_TOPIC:
            signals[f"{name}, for a topic"] = signals[name] * question.topic
        return signals

    def _meaning(self) -> Signals:
        search, asked = self.search, self.search.question.meaning
        if asked is None or search.focus is None:
            return {}
        known, guess = self._embedded, search.meaning[self.rows]
        whole = np.where(known, self._vectors @ asked.whole, guess)
        by_term = np.where(known, products(asked.terms, self._vectors), guess)
        # What many notes say, each is less likely to be needed for.
        rivals = np.sort(self.cosines, axis=1)[:, -_ALIKE:].mean(axis=1)
        return {
            "meaning": whole,
            "meaning of the rare words": np.where(known, self._vectors @ search.focus, guess),
            "meaning of the missing words": search.weights @ (by_term * ~self.held),
            "one of many": np.where(known, rivals, rivals[known].mean() if known.any() else 0),
        }

    def _spelling(self, lowered: list[str]) -> Vectors:
        """Credit for terms held only in part: `conftest` in `_importconftest`, or misspelt."""
        terms, weights = self.search.question.terms, self.search.weights
        everything, found, grams = "\n".join(lowered), [], np.ones(len(terms), np.float32)
        for at in np.argsort(-weights, kind="stable")[:_MOST_SPELLED].tolist():
            word, *more = terms[at].words
            if not more and len(word) >= _GRAM:
                grams[at] = count = min(len(word), 24) - _GRAM + 1
                for gram in (word[start : start + _GRAM] for start in range(count)):
                    if gram in everything:
                        first = at * len(lowered)
                        found += [i for i, text in enumerate(lowered, first) if gram in text]
        counts = np.bincount(np.array(found, np.intp), minlength=self.held.size)
        credit = counts.reshape(self.held.shape).astype(np.float32) / grams[:, None]
        spelling: Vectors = weights @ (np.minimum(credit**2, _MOST_FOR_A_PART) * ~self.held)
        return spelling

    def _phrases(self, lowered: list[str]) -> Vectors:
        """Credit for words that stand side by side, as they do in the question."""
        credit = np.zeros(len(lowered), np.float32)
        everything = "\n".join(lowered)
        for pair, terms in self.search.question.pairs.items():
            if pair in everything:
                found = [at for at, text in enumerate(lowered) if pair in text]
                credit[found] += self.search.weights[terms].sum() / math.sqrt(len(found))
        return credit

    def _context(self) -> Signals:
        """What the notes stored around each one say: a finding follows the note that raised it."""
        search = self.search
        around, closeness = search.around(self.rows, _REACH)
        meaning, usual = search.meaning[around], search.meaning.mean()
        scaled = (meaning - usual) / max(search.meaning[self.rows].max() - usual, 0.1)
        hybrid = search.trust * np.minimum(scaled, 1) + search.bm25[around]
        match = closeness * np.maximum(hybrid, 0) / max(hybrid.max(), 1e-6)
        before, near = _REACH - 1, slice(_REACH - 2, _REACH + 3)
        asked = search.column("signs", around[:, before]) & traits.ASKS > 0
        beside = slice(_REACH - 2, _REACH + 2)
        held = search.holds(around[:, beside].T) * (closeness[:, beside] * _BESIDE).T
        return {
            "hybrid": hybrid[:, _REACH],
            "opens a sitting": 1 - closeness[:, before],
            "closes a sitting": 1 - closeness[:, _REACH + 1],
            "answers": match[:, before] * asked,
            "sitting's best": match.max(axis=1),
            "meaning beside": (meaning * closeness)[:, near].sum(1) / closeness[:, near].sum(1),
            "words beside": search.weights @ held.max(axis=1),
        }


def products(vectors: Vectors, others: Vectors) -> Vectors:
    """Of each with each other. A row at a time, since one large product would wake BLAS threads."""
    found: Vectors = (vectors[:, None] @ others.T)[:, 0]
    return found
