"""Learning from explicit judgments: a note leans the way of the nearest one in its plan."""

from collections.abc import Sequence

from fourdmem.judge.weights import Array

_LIMIT = 6
_GAIN = 24
_RESEMBLES_GOOD = 0.3
_RESEMBLES_BAD = 0.4
_SAME_SUBJECT = 0.5


def taught(score: float, note: Array, goal: Array, lessons: Sequence[tuple[int, Array]]) -> float:
    """The score, moved by the lessons: each the valence and the vector of an overruled note."""
    if not lessons:
        return score
    cosine, w = max((float(vector @ note), w) for w, vector in lessons)
    # Notes that are both about the goal resemble each other, which says little against either.
    usual = min(max(_RESEMBLES_BAD, float(goal @ note)), _SAME_SUBJECT)
    pull = _GAIN * max(0, cosine - (_RESEMBLES_GOOD if w > 0 else usual))
    # Limited, so that a close lesson prevails however sure the judge was.
    return min(max(score, -_LIMIT), _LIMIT) + (pull if w > 0 else -pull)
