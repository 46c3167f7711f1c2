"""A note's score: at 0 and above it is kept, and the further from 0 the surer the judge is."""

import math
import re
import unicodedata
from collections.abc import Sequence

from fourdmem.judge.genres import Genre
from fourdmem.judge.relevance import Case, Probe, Reading, shared_words, signals
from fourdmem.judge.weights import Array, Embed, ModelWeights
from fourdmem.judge.wording import OPENING

IN_DOUBT = 0.0
SURE_ENOUGH = 1.7
"""The least score that is no doubt. A note gets it when nothing speaks against it."""
SUREST = 7
CAUTION = 0.75
"""Added to the log-odds of belonging: hiding a working note is worse than letting junk in."""
ABOUT_THE_GOAL = 0.45
"""A note with this cosine to the goal is kept, however chatty it sounds."""
EMPTY = 0.4
"""With this chance of being filler or noise, a note is junk."""
_MOST_BENEFIT, _BENEFIT = 2.0, 0.5
"""A note that clearly belongs gets the benefit of the doubt, up to a chance of 0.83."""
CHAT = 0.45
"""The same for chat under a goal that is work, where no model can say what either is about."""
INSTRUCTION = 0.2
"""With this chance of being a user's instruction, a note is kept under any goal."""
_WORK_GOAL = -0.5
_SHORT_WORD = 3
_IDEOGRAPH_PAIRS = re.compile("(?=([\u4e00-\u9fff]{2}))")
_VALENCE_PER_POINT = 1.2
_KNOWN_SCRIPTS = ("LATIN", "CYRILLIC", "CJK", "HIRAGANA", "KATAKANA", "HANGUL")
_MOST_OTHER_SCRIPT = 0.2

_LESSON_LIMIT = 6
_LESSON_GAIN = 24
_RESEMBLES_GOOD = 0.3
_RESEMBLES_BAD = 0.4
_SAME_SUBJECT = 0.5


def score_by_wording(case: Case) -> float:
    """Where no fitted model can read both the goal and the note."""
    known = _in_known_script(case.goal) and _in_known_script(case.text)
    if not known or case.goal_profile.everyday > _WORK_GOAL:
        return _with_genre(case, SURE_ENOUGH)
    belongs = -_odds_above(case.profile.genres[Genre.CHAT], CHAT)
    if belongs < 0 and _share_a_subject(case.goal, case.text):
        belongs = IN_DOUBT
    return _with_genre(case, belongs)


def score_by_model(weights: ModelWeights, case: Case, seen: Reading, embed: Embed) -> float:
    """With an embedding model that the weights were fitted to."""
    if not readable(seen):
        return score_by_wording(case)
    odds = weights.network.score(signals(weights.space, case, seen, embed))
    belongs, benefit = odds + CAUTION, min(max(_BENEFIT * odds, 0), _MOST_BENEFIT)
    about_the_goal = seen.vector[0] @ seen.vector[-1] >= ABOUT_THE_GOAL
    # One vector says little of what in a log or a file matters to the goal.
    document = len(case.text) > OPENING and case.profile.genres[Genre.CHAT] < CHAT
    if about_the_goal or document:
        belongs = max(belongs, IN_DOUBT)
    return _with_genre(case, belongs, benefit)


def readable(seen: Reading) -> bool:
    """Whether the model knows the languages of both the goal and the note."""
    return bool(seen.probes[[0, -1], Probe.UNREADABLE].max() < 0)


def _with_genre(case: Case, belongs: float, benefit: float = 0) -> float:
    """What holds under any goal: filler and noise are junk, and an instruction is not."""
    if not _in_known_script(case.text):
        return min(belongs, SURE_ENOUGH)
    genres = case.profile.genres
    empty = genres[Genre.FILLER] + genres[Genre.NOISE]
    substance = benefit - _odds_above(empty, EMPTY)
    if len(case.text) > OPENING:
        # What matters may come after the part that was read.
        substance = max(substance, IN_DOUBT)
    news = max(-_odds_above(empty + genres[Genre.STEP], EMPTY), IN_DOUBT)
    score = min(belongs, substance, news)
    instruction = _odds_above(genres[Genre.INSTRUCTION], INSTRUCTION)
    return max(score, instruction) if instruction >= 0 else score


def _share_a_subject(goal: str, text: str) -> bool:
    """Short words are mostly grammar, in any language."""
    if any(len(word) > _SHORT_WORD for word in shared_words(goal, text)):
        return True
    return any(pair in text for pair in _IDEOGRAPH_PAIRS.findall(goal))


def _odds_above(chance: float, threshold: float) -> float:
    chance = min(max(float(chance), 1e-4), 1 - 1e-4)
    return math.log(chance / (1 - chance)) - math.log(threshold / (1 - threshold))


def _in_known_script(text: str) -> bool:
    """One that the wording was fitted on. A few other letters are fine: maths borrows Greek."""
    opening = text[:OPENING]
    if opening.isascii():
        return True
    known = [unicodedata.name(x, "").startswith(_KNOWN_SCRIPTS) for x in opening if x.isalpha()]
    return known.count(False) <= _MOST_OTHER_SCRIPT * len(known)


def taught(score: float, note: Array, goal: Array, lessons: Sequence[tuple[int, Array]]) -> float:
    """The score, moved by the nearest lesson: the valence and the vector of an overruled note."""
    if not lessons:
        return score
    cosine, w = max((float(vector @ note), w) for w, vector in lessons)
    # Notes that are both about the goal resemble each other, which says little against either.
    usual = min(max(_RESEMBLES_BAD, float(goal @ note)), _SAME_SUBJECT)
    pull = _LESSON_GAIN * max(0, cosine - (_RESEMBLES_GOOD if w > 0 else usual))
    # Limited, so that a close lesson prevails however sure the judge was.
    return min(max(score, -_LESSON_LIMIT), _LESSON_LIMIT) + (pull if w > 0 else -pull)


def valence(score: float) -> int:
    """From 1 to 7 for a note that is kept, where 1 and 2 mean doubt; from -1 to -7 for junk."""
    size = min(SUREST, 1 + math.floor(abs(score) * _VALENCE_PER_POINT))
    return size if score >= 0 else -size
