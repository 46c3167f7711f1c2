"""What the judge can tell of a text by itself, before it looks at the plan."""

import unicodedata
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fourdmem.judge.weights import Array, Space, affine, unit

OPENING = 2000
"""How many characters of a text are looked at letter by letter."""
_MOST_OTHER_SCRIPT = 0.2
_SUBJECT_SHARPNESS = 12


class Probe(IntEnum):
    SMALL_TALK = 0
    SCREEN_NOISE = 1
    FITS_ANY_PLAN = 2
    ASKS_FOR_CHAT = 3
    NOT_ENGLISH = 4


class Reading(NamedTuple):
    """Of several texts, one row each."""

    vector: Array
    position: Array
    topic: Array
    """The position as a unit vector, with the axes that tell plans apart weighted up."""
    subjects: Array
    fields: Array
    probes: Array


def read(space: Space, vectors: Array) -> Reading:
    position = affine(vectors, space.axes)
    topic = topic_of(position, space.spread)
    subjects = _softmax(_SUBJECT_SHARPNESS * np.einsum("nd,sd->ns", topic, space.subjects))
    fields = _softmax(affine(vectors, space.fields))
    return Reading(vectors, position, topic, subjects, fields, affine(vectors, space.probes))


def topic_of(position: Array, spread: Array) -> Array:
    return unit(position * np.sqrt(spread / (1 + spread)))


def in_latin_script(text: str) -> bool:
    """A few other letters are allowed, since maths borrows Greek ones."""
    opening = text[:OPENING]
    if opening.isascii():
        return any(map(str.isalpha, opening))
    latin = ["LATIN" in unicodedata.name(each, "") for each in opening if each.isalpha()]
    return latin.count(False) < _MOST_OTHER_SCRIPT * len(latin)


def _softmax(scores: Array) -> Array:
    raised = np.exp(scores)
    shares: Array = raised / raised.sum(axis=1, keepdims=True)
    return shares
