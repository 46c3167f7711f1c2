"""What a text is, whatever the goal: its genre, its type, and how much a successor needs it."""

from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, get_args

import numpy as np

from fourdmem.judge.weights import (
    Array,
    WordingWeights,
    affine,
    softmax,
    weights_for,
    wording_weights,
)
from fourdmem.judge.wording import features
from fourdmem.results import NoteType

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder

TYPES: tuple[NoteType | None, ...] = (*get_args(NoteType), None)
VECTOR_SHARE = 0.3
"""How much a text's vector counts beside its wording."""
_RULE = TYPES.index("rule")
_FAIRLY_SURE = 0.55
"""The least chance at which a note is called a rule, command, to-do or dead end."""


class Genre(IntEnum):
    """What kind of thing a text is."""

    WORK = 0
    INSTRUCTION = 1
    """A user's rule or request."""
    STEP = 2
    """An agent says what it is about to do, and names the thing: "Let me read `parser.py`"."""
    FILLER = 3
    NOISE = 4
    CHAT = 5


class Profile(NamedTuple):
    """What can be told of a text by itself."""

    genres: Array
    """The chance of each `Genre`."""
    types: Array
    """The chance of each of `TYPES`, if it is a working note."""
    need: float
    """The log-odds that a successor needs it, before its type is counted."""
    everyday: float
    """If it is a goal: the log-odds that it is about everyday life, where chat may be the work."""


class Inference(NamedTuple):
    """What `infer_type` finds."""

    type: NoteType | None
    """None for a plain note."""
    need: float
    """The chance, from 0 to 1, that whoever resumes the work cannot do without the note."""


def infer_type(
    text: str,
    vector: Array | None = None,
    model: "Embedder | None" = None,
    given: NoteType | None = None,
) -> Inference:
    """A note's type, and how much a successor needs it.

    `vector` is the text's by `model`, and helps a little. A `given` type is taken as certain.
    """
    fitted = weights_for(model) if model and vector is not None else None
    wording = wording_weights()
    found = profile(wording, text, vector, fitted.genres if fitted else None)
    return inference(wording, found, given)


def inference(wording: WordingWeights, found: Profile, given: NoteType | None) -> Inference:
    """`infer_type`, for a text that has been read."""
    needs = 1 / (1 + np.exp(-found.need - wording.need_of_type))
    if given:
        return Inference(given, float(needs[TYPES.index(given)]))
    substance = found.genres[Genre.WORK] + found.genres[Genre.INSTRUCTION]
    chances = found.types.copy()
    # Genres are fitted on far more kinds of text than types, and know better what is no rule.
    chances[_RULE] = np.sqrt(chances[_RULE] * found.genres[Genre.INSTRUCTION])
    chances /= chances.sum()
    need = float(substance * (chances @ needs))
    likeliest = chances.argmax()
    is_sure = chances[likeliest] >= _FAIRLY_SURE or TYPES[likeliest] in ("finding", "decision")
    return Inference(TYPES[likeliest] if is_sure and substance > 1 / 2 else None, need)


def profile(
    wording: WordingWeights, text: str, vector: Array | None = None, of_vector: Array | None = None
) -> Profile:
    """Read a text by its wording, and by its vector too if there is a linear map for that."""
    buckets, amounts = features(text)
    odds = affine(amounts, wording.genres[np.append(buckets, -1)].astype(np.float32))
    if vector is not None and of_vector is not None:
        odds += VECTOR_SHARE * (affine(vector, of_vector) - odds)
    genres, types = odds[: len(Genre)], odds[len(Genre) : -2]
    return Profile(softmax(genres), softmax(types), float(odds[-2]), float(odds[-1]))
