"""Does a note belong in its plan? The signals that the network weighs, read from vectors."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fourdmem.judge.genres import Profile
from fourdmem.judge.weights import Array, Embed, Space, affine, softmax, unit
from fourdmem.judge.wording import OPENING
from fourdmem.search.words import STOP_WORDS, words_of

_GOAL_WEIGHT = 1.5
_SUBJECT_SHARPNESS = 12
_MOST_SHARED_WORDS = 6
_SEARCHED = 2000
_TECHNICAL = re.compile(r"[\d`_=/$(){}<>]")


class Probe(IntEnum):
    """Questions that a vector answers by itself."""

    SMALL_TALK = 0
    FITS_ANY_PLAN = 1
    ASKS_FOR_CHAT = 2
    UNREADABLE = 3
    """It is in a language that the model does not know."""


class Reading(NamedTuple):
    """What the vectors of several texts say, one row each."""

    vector: Array
    position: Array
    topic: Array
    """The position as a unit vector, with the axes that tell plans apart weighted up."""
    subjects: Array
    fields: Array
    probes: Array


class Case(NamedTuple):
    """A note that is to be judged."""

    goal: str
    text: str
    profile: Profile
    goal_profile: Profile
    valences: Sequence[int]
    """Of the plan's latest notes, from old to new."""


def read(space: Space, vectors: Array) -> Reading:
    """For a case, the vectors are the goal's, those of the latest notes, and last the note's."""
    position = affine(vectors, space.axes)
    topic = topic_of(position, space.spread)
    subjects = softmax(_SUBJECT_SHARPNESS * np.einsum("nd,sd->ns", topic, space.subjects))
    fields = softmax(affine(vectors, space.fields))
    return Reading(vectors, position, topic, subjects, fields, affine(vectors, space.probes))


def topic_of(position: Array, spread: Array) -> Array:
    """See `Reading.topic`."""
    return unit(position * np.sqrt(spread / (1 + spread)))


def signals(space: Space, case: Case, seen: Reading, embed: Embed) -> Array:
    """A note that was kept in doubt counts for little, so junk that got in opens no door."""
    trust = np.array([_GOAL_WEIGHT, *(min(w, 7) / 7 for w in case.valences)], np.float32)
    weights = trust.clip(0)
    total = weights.sum()
    shares = weights / total
    cosines = seen.vector[:-1] @ seen.vector[-1]
    topical = seen.topic[:-1] @ seen.topic[-1]
    kept = trust > 0
    discount = np.minimum(1, 0.5 + 0.7 * weights[kept])
    nearest = np.sort(cosines[kept] * discount)[-3:]
    centre = shares @ seen.vector[:-1]
    plan_fields = shares @ seen.fields[:-1]
    by_word_alone = _shared_word_cosine(case, seen, embed)
    found = (
        cosines[0] - by_word_alone,
        by_word_alone,
        topical[0],
        nearest[-1],
        nearest.mean(),
        unit(centre) @ seen.vector[-1],
        unit(shares @ seen.topic[:-1]) @ seen.topic[-1],
        weights[1:] @ cosines[1:] / (weights[1:].sum() + 1),
        np.arcsinh(_same_plan_odds(space.spread, weights, seen.position) / 3),
        np.log(np.sqrt(seen.subjects[-1] * (shares @ seen.subjects[:-1])).sum()),
        np.sqrt(seen.fields[-1] * plan_fields).sum(),
        np.log(seen.fields[-1] @ plan_fields + 0.01),
        # Junk comes in runs.
        cosines[~kept].max(initial=0),
        cosines[-1] * kept[-1],
        cosines[-1] * ~kept[-1],
        # How much is known of the plan, and how narrow it is.
        1 / total,
        np.linalg.norm(centre),
        # What kind of text the note is, and whether chat is the work.
        *seen.probes[-1, [Probe.SMALL_TALK, Probe.FITS_ANY_PLAN]],
        *np.log(case.profile.genres + 0.003),
        case.goal_profile.everyday,
        *seen.probes[0, [Probe.SMALL_TALK, Probe.ASKS_FOR_CHAT]],
        shares @ seen.probes[:-1, Probe.SMALL_TALK],
        np.linalg.norm(seen.position[-1]),
        np.log(min(len(case.text), OPENING)),
        bool(_TECHNICAL.search(case.text, 0, OPENING)),
    )
    return np.array(found, np.float32)


def shared_words(goal: str, text: str) -> list[str]:
    """The goal's telling words that the text also has, in any inflection."""
    in_text = _by_stem(text)
    return [word for stem, word in _by_stem(goal).items() if stem in in_text][:_MOST_SHARED_WORDS]


def _by_stem(text: str) -> dict[str, str]:
    words = (
        word for word in words_of(text[:_SEARCHED]) if len(word) > 1 and word not in STOP_WORDS
    )
    return {word.removesuffix("s")[:5]: word for word in words}


def _shared_word_cosine(case: Case, seen: Reading, embed: Embed) -> float:
    """The part of the cosine to the goal that a word in common explains, as a pun would too."""
    words = shared_words(case.goal, case.text)
    if not words:
        return 0
    shared = embed(" ".join(words))
    return float((seen.vector[0] @ shared) * (seen.vector[-1] @ shared))


def _same_plan_odds(spread: Array, weights: Array, positions: Array) -> float:
    """The log-odds that the last position is from the plan of the others, not from any plan.

    This is probabilistic linear discriminant analysis, as used to verify a speaker's voice.
    """
    doubt = spread / (1 + weights.sum() * spread)
    expected = doubt * (weights @ positions[:-1])
    note = positions[-1]
    anywhere = note**2 / (1 + spread) + np.log1p(spread)
    here = (note - expected) ** 2 / (1 + doubt) + np.log1p(doubt)
    return float((anywhere - here).sum() / 2)
