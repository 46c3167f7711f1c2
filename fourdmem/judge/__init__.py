"""The automatic judge.

It keeps no state. All that it knows of a plan it reads from the store, a fixed number of rows a
note, so that one process and many give the same judgments, at a cost that does not grow.
"""

from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fourdmem.engine import Engine
from fourdmem.judge.lessons import taught
from fourdmem.judge.other_models import references, unfitted_score
from fourdmem.judge.reading import read
from fourdmem.judge.scoring import IN_DOUBT, fitted_score, valence
from fourdmem.judge.signals import Case
from fourdmem.judge.weights import Array, shipped_weights
from fourdmem.storage.database import Connection
from fourdmem.storage.plans import PlanRow

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder

WINDOW = 32
"""How many of the plan's latest notes a note is compared with."""
LESSONS = 32
"""How many of the plan's latest explicit judgments count, of each kind."""

_LATEST = "SELECT object, w FROM ties WHERE plan = ? ORDER BY id DESC LIMIT ?"
_OVERRULED = (
    "SELECT object, w FROM ties WHERE plan = ? AND overruled AND NOT retired AND (w > 0) = ?"
    " ORDER BY last_event DESC, id DESC LIMIT ?"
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
    if vector is None:
        return valence(IN_DOUBT)
    embed = partial(_embedded, model)
    latest, lessons = _precedents(engine, db, model, plan)
    vectors = np.array([embed(plan.goal), *(each for _, each in latest), vector])
    case = Case(plan.goal, text, vectors, [w for w, _ in latest])
    weights = shipped_weights()
    if model.fingerprint == weights.fingerprint:
        found = fitted_score(weights, case, read(weights.space, vectors), embed)
    else:
        known = references(embed)
        case = case._replace(vectors=known.centred(vectors))
        lessons = [(w, known.centred(each)) for w, each in lessons]
        found = unfitted_score(known, case)
    return valence(taught(found, case.vectors[-1], case.vectors[0], lessons))


def _precedents(engine: Engine, db: Connection, model: "Embedder", plan: PlanRow) -> Precedents:
    latest = db.execute(_LATEST, (plan.id, WINDOW)).fetchall()[::-1]
    lessons = [row for good in (0, 1) for row in db.execute(_OVERRULED, (plan.id, good, LESSONS))]
    vectors = engine.index.vectors_of(db, model, sorted({note for note, _ in latest + lessons}))
    return Precedents(
        *([(w, vectors[note]) for note, w in rows if note in vectors] for rows in (latest, lessons))
    )


def _embed(model: "Embedder", text: str) -> Array:
    return model.embed_one(text)


# Goals, words of goals and reference sentences come up again and again.
_embedded = lru_cache(maxsize=512)(_embed)
