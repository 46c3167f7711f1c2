"""A note's score: at 0 and above it is kept, and the further from 0 the surer the judge is."""

import math

from fourdmem.judge.reading import Probe, Reading, in_latin_script
from fourdmem.judge.signals import LONG, Case, Embed, signals
from fourdmem.judge.weights import Weights

IN_DOUBT = 0.0
SUREST = 7
CAUTION = 0.85
"""Added to the log-odds, since hiding a working note is worse than letting junk in."""
ABOUT_THE_GOAL = 0.45
"""A note with this cosine to the goal is kept, however chatty it sounds."""
_VALENCE_PER_POINT = 1.2


def fitted_score(weights: Weights, case: Case, seen: Reading, embed: Embed) -> float:
    if not readable(case, seen):
        return IN_DOUBT
    score = weights.network.score(signals(weights.space, case, seen, embed)) + CAUTION
    about_the_goal = case.vectors[0] @ case.vectors[-1] >= ABOUT_THE_GOAL
    # One vector says little of what in a log or a file matters to the goal.
    document = len(case.text) > LONG and seen.probes[-1, Probe.SMALL_TALK] < 0
    return max(score, IN_DOUBT) if about_the_goal or document else score


def readable(case: Case, seen: Reading) -> bool:
    """The default model knows English only. It must understand both the goal and the note."""
    english = seen.probes[[0, -1], Probe.NOT_ENGLISH].max() < 0
    return bool(english) and in_latin_script(case.goal) and in_latin_script(case.text)


def valence(score: float) -> int:
    size = min(SUREST, 1 + math.floor(abs(score) * _VALENCE_PER_POINT))
    return size if score >= 0 else -size
