"""Which notes answer a question, and how likely each is to."""

import json
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fourdmem.search.catalog import Array
from fourdmem.search.signals import Signals, signals_of
from fourdmem.search.survey import Survey
from fourdmem.storage import objects
from fourdmem.storage.database import Connection

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
"""Written by scripts/fit_recall.py."""
WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())

_BEARS_ON = 0.1
_FAINTEST = 0.14
_IN_ITS_OWN_RIGHT = 0.35
_CONTENDS = 0.75
_FAR_BEHIND = 4.0
_TERSE = 2
_FOR_TERSENESS = 0.07
_DESPITE_A_NAME = 0.1


class Shortlist(NamedTuple):
    rows: Array
    texts: list[str | None]
    """None for a long note, which is read only if it is shown."""
    signals: Signals


def shortlisted(db: Connection, survey: Survey, count: int) -> Shortlist:
    rows = survey.shortlist(count)
    vectors = survey.measure(db, rows)
    texts = [
        stored.text if length == 1 and (stored := objects.intact(db, note)) else None
        for note, length in zip(survey.view.notes[rows].tolist(), survey.lengths[rows], strict=True)
    ]
    return Shortlist(rows, texts, signals_of(survey, rows, vectors, texts))


def log_odds(survey: Survey, rows: Array, signals: Signals) -> Array:
    """A note may gain much from its neighbours, but the one that leads matches by itself."""
    weights = WEIGHTS["words only" if survey.question.vector is None else "with a model"]
    odds: Array = np.sum([weight * signals[name] for name, weight in weights.items()], axis=0)
    strength = strength_of(survey, rows)
    leader = np.where(strength >= _CONTENDS * strength.max(), odds, -np.inf).argmax()
    odds[leader] = odds.max() + 0.001
    return odds


def pertinent(survey: Survey, rows: Array, odds: Array) -> Array:
    """Which rows may be shown: none, if the question is clearly about something else."""
    if not (beats_chance(survey, rows) or _plausible(survey, rows)):
        return np.zeros(len(rows), bool)
    strength = strength_of(survey, rows)
    if strength.max() < _IN_ITS_OWN_RIGHT:
        # With no good match to go by, no note can be said to be beside the point.
        return np.ones(len(rows), bool)
    shown: Array = (strength > _BEARS_ON) | (odds >= odds.max() - _FAR_BEHIND)
    return shown


def beats_chance(survey: Survey, rows: Array) -> bool:
    bar = _IN_ITS_OWN_RIGHT if _names_a_stranger(survey) else _chance(survey)
    return bool(strength_of(survey, rows).max() >= bar)


def _plausible(survey: Survey, rows: Array) -> bool:
    """Whether a match that does not beat chance is still worth showing."""
    meaning = float(survey.meaning[rows].max())
    if _names_a_stranger(survey):
        return meaning >= _chance(survey) + _DESPITE_A_NAME
    # A word or two is never close to a whole sentence, even to the one that answers it.
    terse = len(survey.question.terms) <= _TERSE
    return terse and meaning >= max(_chance(survey) - _FOR_TERSENESS, _FAINTEST)


def _names_a_stranger(survey: Survey) -> bool:
    """Other words have synonyms, but a name that no note holds suggests another subject."""
    return not survey.holders[survey.question.names].all()


def _chance(survey: Survey) -> float:
    """The strength that the best of these notes may reach with an unrelated question."""
    return min(0.15 + 0.02 * math.log(len(survey.passages)), _IN_ITS_OWN_RIGHT)


def real_matches(survey: Survey, rows: Array) -> Array:
    """Which rows match by themselves, and not only through the notes around them."""
    real: Array = strength_of(survey, rows) >= _chance(survey)
    return real


def strength_of(survey: Survey, rows: Array) -> Array:
    """How well each note matches by itself, on a scale that is the same in every store."""
    words = survey.words[rows]
    if survey.question.vector is None:
        strength = (words > 0) * (_IN_ITS_OWN_RIGHT + 0.4 * words)
    else:
        # One common word in a long question is an accident; most of its words are not.
        strength = np.maximum(survey.meaning[rows], 0) + 0.6 * words**1.5
    with_date: Array = strength + _IN_ITS_OWN_RIGHT * (survey.date[rows] == 1)
    return with_date
