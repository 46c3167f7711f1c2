"""The second pass of a search: the signals by which the shortlisted notes are ranked."""

from collections.abc import Sequence

import numpy as np

from fourdmem.search import traits
from fourdmem.search.catalog import Array
from fourdmem.search.survey import Survey
from fourdmem.search.vectors import Vectors

Signals = dict[str, Array]

_REACH = 8
_GRAM = 4
_MOST_FOR_A_PART = 0.5
_ALIKE = 6
_BY_TOPIC = ("length", "opens a sitting", "spelling")


def signals_of(
    survey: Survey, rows: Array, vectors: Vectors, texts: Sequence[str | None]
) -> Signals:
    """One value a row for each signal. A long note's text is None: it is not read for this."""
    signs = survey.column("signs", rows)
    question = survey.question
    signals = {
        "meaning": survey.meaning[rows],
        "one of many": _one_of_many(vectors),
        "words": survey.words[rows],
        "spelling": _spelling(survey, rows, texts),
        "length": np.log(survey.column("size", rows) + 1.0),
        "label": survey.label[rows],
        "date": survey.date[rows],
        "tells when": (signs & traits.TELLS_TIME > 0) & question.asks_when,
        "gives a name": (signs & traits.NAMES > 0) & question.asks_name,
        "first hand": signs & traits.FIRST_HAND > 0,
        "only asks": signs & traits.ENDS_ASKING > 0,
    } | _context(survey, rows)
    return signals | {f"{name}, for a topic": signals[name] * question.topic for name in _BY_TOPIC}


def _one_of_many(vectors: Vectors) -> Vectors:
    """Likeness to its nearest rivals. What many notes say, each is less likely to be needed for."""
    cosines = np.einsum("ad,bd->ab", vectors, vectors)  # @ would wake BLAS threads
    nearest: Vectors = np.sort(cosines, axis=1)[:, -_ALIKE:].mean(axis=1)
    known = vectors.any(axis=1)
    return np.where(known, nearest, nearest[known].mean()) if known.any() else nearest


def _spelling(survey: Survey, rows: Array, texts: Sequence[str | None]) -> Vectors:
    """Credit for terms held only in part: `conftest` in `_importconftest`, or misspelt."""
    credit = np.zeros((len(survey.weights), len(rows)), np.float32)
    lowered = [(text or "").casefold() for text in texts]
    for at, term in enumerate(survey.question.terms):
        word = term.words[0][:24]
        if len(term.words) == 1 and len(word) >= _GRAM:
            grams = [word[start : start + _GRAM] for start in range(len(word) - _GRAM + 1)]
            found = np.mean([[gram in text for text in lowered] for gram in grams], axis=0)
            credit[at] = np.minimum(found**2, _MOST_FOR_A_PART)
    spelling: Vectors = survey.weights @ (credit * ~survey.holds(rows))
    return spelling


def _context(survey: Survey, rows: Array) -> Signals:
    """What the notes stored around each one say: a finding follows the note that raised it."""
    around, closeness = survey.around(rows, _REACH)
    match = np.maximum(survey.meaning[around] + survey.words[around], 0)
    match = closeness * match / max(match.max(), 1e-6)
    before = _REACH - 1
    asked = survey.column("signs", around[:, before]) & traits.ASKS > 0
    held = survey.holds(around) * closeness
    beside = held[:, :, _REACH - 2 : _REACH + 2] * np.array([0.7, 1, 1, 0.7], np.float32)
    return {
        "relative": match[:, _REACH],
        "opens a sitting": 1 - closeness[:, before],
        "closes a sitting": 1 - closeness[:, _REACH + 1],
        "answers": match[:, before] * asked,
        "sitting's best": match.max(axis=1),
        "words beside": survey.weights @ beside.max(axis=2),
        "words in sitting": survey.weights @ held.max(axis=2),
    }
