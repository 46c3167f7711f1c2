"""The judge for an embedding model that the weights were not fitted to.

It assumes nothing about the model's space. A few reference sentences, embedded by that model,
give it an origin, and a note is bad only when it is clearly nearer to small talk than to work.
"""

from typing import NamedTuple

import numpy as np

from fourdmem.judge.reading import in_latin_script
from fourdmem.judge.scoring import IN_DOUBT
from fourdmem.judge.signals import Case, Embed
from fourdmem.judge.weights import Array, unit

_SMALL_TALK = (
    "What lovely weather we are having today!",
    "I watched a really funny movie last night.",
    "I just saw the cutest little animal.",
    "My pets are adorable, I love them.",
    "I had something delicious for lunch.",
    "Hi, how are you? Nice to meet you!",
    "My family is visiting this weekend.",
    "I like music, sports and reading for fun.",
    "Haha, that sounds great!",
    "Subscribe now for special offers!",
)
_WORK = (
    "The test fails with an error in that function.",
    "Run the command and check the output file.",
    "By the lemma, the equation holds for all n.",
    "The total is 240, up by 15%.",
    "Decision: use the second approach.",
    "That did not work; try the next step.",
    "The user prefers that we do it this way.",
    "The deadline and the budget are confirmed.",
    "Add the rest, then leave it for ten minutes.",
    "Changed the server configuration.",
)
_CHAT_GOAL = "remember what people say about their lives in a friendly conversation"
_ASKS_FOR_CHAT = 0.25
_CAUTION = 0.05
_POINTS_PER_COSINE = 10


class References(NamedTuple):
    origin: Array
    small_talk: Array
    work: Array
    chat_goal: Array

    def centred(self, vectors: Array) -> Array:
        """Some models give every pair of texts a cosine above 0.7, until they are centred."""
        return unit(vectors - self.origin)


def references(embed: Embed) -> References:
    small_talk, work = (np.array([embed(text) for text in texts]) for texts in (_SMALL_TALK, _WORK))
    origin = np.concatenate([small_talk, work]).mean(axis=0)
    return References(origin, *(unit(v - origin) for v in (small_talk, work, embed(_CHAT_GOAL))))


def unfitted_score(known: References, case: Case) -> float:
    """The case's vectors must be centred."""
    if not (in_latin_script(case.goal) and in_latin_script(case.text)):
        return IN_DOUBT
    goal, note = case.vectors[0], case.vectors[-1]
    plan = case.vectors[:-1][[True, *(w > 1 for w in case.valences)]]
    like_work = max((plan @ note).max(), (known.work @ note).max())
    score = _POINTS_PER_COSINE * float(like_work - (known.small_talk @ note).max() + _CAUTION)
    return max(score, IN_DOUBT) if goal @ known.chat_goal >= _ASKS_FOR_CHAT else score
