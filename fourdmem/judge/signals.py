"""How a note stands to its goal and to the notes before it: the network's inputs."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fourdmem.judge.reading import OPENING, Probe, Reading
from fourdmem.judge.weights import Array, Space, unit
from fourdmem.search.words import STOP_WORDS, words_of

Embed = Callable[[str], Array]

LONG = 600
_GOAL_WEIGHT = 1.5
_MOST_SHARED_WORDS = 6
_TECHNICAL = re.compile(r"[\d`_=/$(){}<>]")


class Case(NamedTuple):
    goal: str
    text: str
    vectors: Array
    """The goal's, those of the plan's latest notes from old to new, and last the note's own."""
    valences: Sequence[int]
    """Of those latest notes."""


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
    by_word_alone = _shared_word_cosine(case, embed)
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
        *seen.probes[-1, [Probe.SMALL_TALK, Probe.SCREEN_NOISE, Probe.FITS_ANY_PLAN]],
        *seen.probes[0, [Probe.SMALL_TALK, Probe.ASKS_FOR_CHAT]],
        shares @ seen.probes[:-1, Probe.SMALL_TALK],
        np.linalg.norm(seen.position[-1]),
        np.log(min(len(case.text), LONG)),
        bool(_TECHNICAL.search(case.text, 0, OPENING)),
    )
    return np.array(found, np.float32)


def shared_words(goal: str, text: str) -> list[str]:
    """The goal's telling words that the text also has, in any inflection."""
    in_text = _by_stem(text)
    return [word for stem, word in _by_stem(goal).items() if stem in in_text][:_MOST_SHARED_WORDS]


def _by_stem(text: str) -> dict[str, str]:
    words = (word for word in words_of(text[:OPENING]) if len(word) > 1 and word not in STOP_WORDS)
    return {word.removesuffix("s")[:5]: word for word in words}


def _shared_word_cosine(case: Case, embed: Embed) -> float:
    """The part of the cosine to the goal that a word in common explains, as a pun would too."""
    words = shared_words(case.goal, case.text)
    if not words:
        return 0
    shared = embed(" ".join(words))
    return float((case.vectors[0] @ shared) * (case.vectors[-1] @ shared))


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
