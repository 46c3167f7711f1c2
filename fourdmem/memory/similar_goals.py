"""Earlier plans that may be the same work in other words."""

from typing import TYPE_CHECKING

from fourdmem.engine import Engine
from fourdmem.search.words import STOP_WORDS, words_of
from fourdmem.storage.plans import PlanRow

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder

_MOST = 3
_CLOSE_IN_MEANING = 0.5
_CLOSE_IN_WORDS = 0.4


def similar_goals(engine: Engine, goal: str, earlier: list[PlanRow]) -> list[PlanRow]:
    """The closest first."""
    model = engine.model()
    if model is None:
        margins = [_overlap(goal, plan.goal) - _CLOSE_IN_WORDS for plan in earlier]
    else:
        margins = [each - _CLOSE_IN_MEANING for each in _cosines(engine, model, goal, earlier)]
    close = [(margin, plan) for margin, plan in zip(margins, earlier, strict=True) if margin >= 0]
    return [plan for _, plan in sorted(close, key=lambda pair: -pair[0])[:_MOST]]


def _overlap(one: str, other: str) -> float:
    ours, theirs = (set(words_of(text)) - STOP_WORDS for text in (one, other))
    return len(ours & theirs) / max(len(ours | theirs), 1)


def _cosines(engine: Engine, model: "Embedder", goal: str, earlier: list[PlanRow]) -> list[float]:
    """Each earlier goal is embedded once, and kept."""
    from fourdmem.search import tables

    with engine.database.reading() as db:
        known = tables.goal_vectors(db, model.fingerprint)
    if missing := {plan.id: plan.goal for plan in earlier if plan.id not in known}:
        embedded = dict(zip(missing, model.embed(list(missing.values())), strict=True))
        with engine.database.writing() as db:
            tables.save_goal_vectors(db, model.fingerprint, embedded.items())
        known |= embedded
    vector = model.embed_one(goal)
    return [float(known[plan.id] @ vector) for plan in earlier]
