"""The automatic judge.

It keeps no state. All that it knows of a plan it reads from the store, a fixed number of rows a
note, so that one process and many give the same judgments, at a cost that does not grow.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fourdmem.engine import Engine
from fourdmem.judge.genres import Inference, infer_type, profile
from fourdmem.judge.relevance import Case, read
from fourdmem.judge.score import (
    score_by_model,
    score_by_wording,
    taught,
    valence,
)
from fourdmem.judge.weights import Array, remembering, unit, weights_for, wording_weights
from fourdmem.storage import ties
from fourdmem.storage.database import Connection
from fourdmem.storage.plans import PlanRow

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder

__all__ = ["Inference", "infer_type", "judge"]

WINDOW = 32
"""How many of the plan's latest notes a note is compared with."""
LESSONS = 32
"""How many of the plan's latest explicit judgments count, of each kind."""

_UNRELATED = (
    "What lovely weather we are having today!",
    "My family is visiting this weekend.",
    "Subscribe now for special offers!",
    "Run the command and check the output file.",
    "By the lemma, the equation holds for all n.",
    "The deadline and the budget are confirmed.",
)


class Precedents(NamedTuple):
    """The valence and the vector of notes that the plan already has."""

    latest: list[tuple[int, Array]]
    lessons: list[tuple[int, Array]]


def judge(
    engine: Engine,
    db: Connection,
    model: "Embedder",
    plan: PlanRow,
    text: str,
    vector: Array | None,
) -> int:
    """The valence of a note that is about to join the plan: 1 to 7, or -1 to -7."""
    fitted = weights_for(model)
    wording = wording_weights()
    found = profile(wording, text, vector, fitted.genres if fitted else None)
    case = Case(plan.goal, text, found, profile(wording, plan.goal), [])
    if vector is None:
        return valence(score_by_wording(case))
    embed = remembering(model)
    goal = embed(plan.goal)
    latest, lessons = _precedents(engine, db, model, plan)
    if fitted:
        seen = read(fitted.space, np.array([goal, *(each for _, each in latest), vector]))
        score = score_by_model(fitted, case._replace(valences=[w for w, _ in latest]), seen, embed)
    else:
        score = score_by_wording(case)
    if lessons and not fitted:
        # Some models give every pair of texts a cosine above 0.7, until they are centred.
        origin = np.mean([embed(each) for each in _UNRELATED], axis=0)
        goal, vector = unit(goal - origin), unit(vector - origin)
        lessons = [(w, unit(each - origin)) for w, each in lessons]
    return valence(taught(score, vector, goal, lessons))


def _precedents(engine: Engine, db: Connection, model: "Embedder", plan: PlanRow) -> Precedents:
    latest = ties.latest_valences(db, plan.id, WINDOW)[::-1]
    lessons = [
        row for good in (False, True) for row in ties.given_valences(db, plan.id, good, LESSONS)
    ]
    vectors = engine.index.vectors_of(db, model, sorted({note for note, _ in latest + lessons}))
    return Precedents(
        *([(w, vectors[note]) for note, w in rows if note in vectors] for rows in (latest, lessons))
    )
