"""What a question asks for."""

import re
from bisect import bisect_left
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fourdmem.search.periods import Period, periods_in
from fourdmem.search.tables import Array, Vectors, unit
from fourdmem.search.traits import code_of
from fourdmem.search.words import MAX_TERMS, WORD, Term, terms_of, words_of

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder

_OPENING = r"(?i)(?:^|[.?!,:;] )\W*(?:(?:in|on|at|since|for|around|by|until|and|so) )?"
_ASKS_WHEN = re.compile(
    rf"{_OPENING}(?:when (?:did|do|does|was|were|is|are|will|has|have|had)|when\W*$|how long)"
    r"|\b(?:what|which) (?:year|month|week|day|date)\b|\bhow many (?:year|month|week|day)s\b"
)
_ASKS_NAME = re.compile(rf"{_OPENING}(?:where|which|who)\b")
_ASKS = re.compile(rf"{_OPENING}(?:wh(?:at|ere|en|ich|o|y)|how|did|does|is|are|was)\b|[?？]")
_SHORT = 3
_BRIEF = 40
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_NAME = re.compile(r"\b(?:[A-Z]{2,}|[b-df-hj-np-tv-xz]{3,})\b|(?<=[a-z] )[A-Z][a-z]+")


class Meaning(NamedTuple):
    """What the model makes of a question."""

    whole: Vectors
    terms: Vectors
    """A unit vector for each term, as the question uses it."""
    pieces: Vectors
    spelled: Array
    """For each term, which of the word pieces spell it."""
    broken: float
    """The share of its plain words that are not in the model's vocabulary."""

    def focused(self, weights: Vectors) -> Vectors:
        """The mean of the pieces, each weighed as its term is."""
        by_piece = (self.spelled * weights[:, None]).max(axis=0, initial=0)
        return unit((by_piece + np.float32(1e-4)) @ self.pieces)


class Question(NamedTuple):
    terms: list[Term]
    names: list[int]
    """Which of the terms are written as names, such as TLS, dns or Mira."""
    pairs: dict[str, list[int]]
    """Each two words that stand side by side, and the terms among them."""
    meaning: Meaning | None
    """None without a model, or if the model cannot read the question's script."""
    labels: list[int]
    """The code of each word, in order, in case that it is the label of some notes."""
    periods: list[Period]
    asks_when: bool
    asks_name: bool
    topic: bool
    """It names a subject, as in "flaky retry test", and asks nothing about it."""


def read_question(text: str, model: "Embedder | None", now: int) -> Question:
    terms = terms_of(text)
    places = {term.words[0]: at for at, term in enumerate(terms) if len(term.words) == 1}
    words = WORD.findall(text.casefold())[:MAX_TERMS]
    pairs = {" ".join(two): [places[w] for w in two if w in places] for two in pairwise(words)}
    # What a long message asks for, it asks at its end.
    last = text if len(words) <= _BRIEF else _SENTENCE_END.split(text.strip())[-1]
    return Question(
        terms,
        sorted({places[name] for name in map(str.lower, _NAME.findall(text)) if name in places}),
        {pair: among for pair, among in pairs.items() if among},
        _meaning(text, model, places, len(terms)) if model and model.reads(text) else None,
        [code_of(word) for word in words],
        periods_in(text, now),
        _ASKS_WHEN.search(last) is not None,
        _ASKS_NAME.search(last) is not None,
        _ASKS.search(text) is None,
    )


def _meaning(text: str, model: "Embedder", places: dict[str, int], terms: int) -> Meaning:
    ends = model.piece_ends(text)[:-1]
    if WORD.search(text, ends[-1]):
        # The model reads only so much, and a long message has its point at one end or the other.
        half = max(ends[-1] * 4 // 9, 1)
        text = f"{text[:half]} {text[-half:]}"
        ends = model.piece_ends(text)[:-1]
    pieces = model.embed_pieces(text)
    spelled = np.zeros((terms, len(pieces)), np.float32)
    broken = []
    for found in WORD.finditer(text, 0, ends[-1]):
        its_pieces = slice(bisect_left(ends, found.start() + 1), bisect_left(ends, found.end()) + 1)
        if found[0].isalpha() and len(found[0]) > _SHORT:
            broken.append(its_pieces.stop - its_pieces.start > 1)
        for word in words_of(found[0]):
            if word in places:
                spelled[places[word], its_pieces] = 1
    share = sum(broken) / (len(broken) + 1)
    return Meaning(unit(pieces.sum(axis=0)), unit(spelled @ pieces), pieces, spelled, share)
