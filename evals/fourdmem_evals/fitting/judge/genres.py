"""Fitting what a text is by itself, once from its wording and once from its vector."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from fourdmem.judge.genres import TYPES, Genre
from fourdmem.judge.weights import Array, Embed, WordingWeights
from fourdmem.judge.wording import BUCKETS, SHAPES, features
from fourdmem_evals.fitting.judge.corpus import Line

GENRE_OF = {"rule": Genre.INSTRUCTION, "request": Genre.INSTRUCTION} | {
    genre.name.lower(): genre for genre in Genre
}
TYPE_OF: dict[str, int] = {type_ or "status": number for number, type_ in enumerate(TYPES)}
WORDING_C, VECTOR_C, NEED_C = 30, 10, 6
"""The inverse strengths of regularisation."""
LOOSE_WEIGHT = 0.6
"""For types, a loose line counts for less than a note from a task."""
JUNK_WEIGHT = 0.1
JOINED = 400


def fit_wording(lines: Sequence[Line]) -> WordingWeights:
    lines = [*lines, *_joined(lines)]
    buckets, amounts = zip(*(features(line.text) for line in lines), strict=True)
    starts = np.cumsum([0, *map(len, buckets)])
    inputs = sparse.csr_array(
        (np.concatenate(amounts), np.concatenate(buckets), starts), (len(lines), BUCKETS)
    )
    # Rare n-grams are let to weigh more. The scale is folded into the weights.
    rarity = np.log(len(lines) / (np.bincount(inputs.indices, minlength=BUCKETS) + 1)) + 1
    rarity[:SHAPES] = 0.6 * rarity.mean()
    rarity /= np.sqrt((inputs * rarity).power(2).sum(axis=1).mean())
    genres, need_of_type = _fit(sparse.csr_array(inputs * rarity), lines, WORDING_C)
    genres[:-1] *= rarity[:, None]
    return WordingWeights(genres.astype(np.float16), need_of_type)


def fit_vector(lines: Sequence[Line], embed: Embed) -> Array:
    return _fit(np.array([embed(line.text) for line in lines]), lines, VECTOR_C)[0]


def linear_map(model: LogisticRegression) -> Array:
    return np.vstack([model.coef_.T, model.intercept_]).astype(np.float32)


def _fit(inputs: Any, lines: Sequence[Line], c: float) -> tuple[Array, Array]:
    """The linear map to a profile's log-odds, and what each type adds to the need."""

    def fitted(rows: Any, labels: Sequence[int | None], c: float, loose: float = 1) -> Array:
        known = [at for at, label in enumerate(labels) if label is not None]
        weights = [loose if lines[at].needed is None else 1 for at in known]
        model = LogisticRegression(C=c, tol=3e-4, max_iter=150)
        return linear_map(model.fit(rows[known], [labels[at] for at in known], weights))

    goals = [x.label == "life-goal" if x.label.endswith("-goal") else None for x in lines]
    genres = [
        GENRE_OF.get(line.label, Genre.WORK) if goal is None else None
        for line, goal in zip(lines, goals, strict=True)
    ]
    types = [TYPE_OF.get(line.label) for line in lines]
    # Junk counts as a plain note that nobody needs, in case the judge lets it in.
    junk = [genre is not None and genre > Genre.INSTRUCTION for genre in genres]
    needed = [False if is_junk else x.needed for x, is_junk in zip(lines, junk, strict=True)]
    one_hot = np.eye(len(TYPES))[[TYPE_OF["status"] if x is None else x for x in types]]
    with_types = sparse.hstack([sparse.csr_array(inputs), one_hot], "csr")
    need = fitted(with_types, needed, NEED_C, JUNK_WEIGHT)
    of_type = range(-1 - len(TYPES), -1)
    maps = (
        fitted(inputs, genres, c),
        fitted(inputs, types, c, LOOSE_WEIGHT),
        np.delete(need, of_type, axis=0),
        fitted(inputs, goals, c),
    )
    return np.hstack(maps), need[of_type, 0]


def _joined(lines: Sequence[Line]) -> list[Line]:
    """Notes with filler before or after them, which makes them no less worth keeping."""
    rng = random.Random(0)
    filler: dict[str, list[str]] = {}
    for line in lines:
        if line.label == "filler":
            filler.setdefault(line.language, []).append(line.text)
    joined = []
    for line in rng.sample([x for x in lines if x.label in TYPE_OF], JOINED):
        padding = rng.choice(filler.get(line.language, filler["en"]))
        text = rng.choice((f"{padding} {line.text}",) * 3 + (f"{line.text} {padding}",))
        joined.append(line._replace(text=text, needed=None))
    return joined
