"""Recall with a question: finding the notes in scope that answer it."""

from typing import NamedTuple

import numpy as np

from fourdmem.recall.scope import Scope
from fourdmem.search import ranking
from fourdmem.search.catalog import Catalog, numbers
from fourdmem.search.question import Question
from fourdmem.search.survey import Survey, View, hits_of
from fourdmem.search.traits import TELLS_TIME
from fourdmem.storage import objects
from fourdmem.storage.database import Connection

SHORTLIST = 80
_TOKENS_A_PLACE = 8
_LONGEST_SHORTLIST = 2048
_FOR_THIS_PLAN = 0.5


class Match(NamedTuple):
    tie: int
    note: int
    passage: int
    text: str | None
    """None for a long note."""
    odds: float
    """Their logarithm, that this note is what was asked for."""
    words: float
    time: int
    shape: int
    dated: bool
    elsewhere: int = 0
    """The plan that holds it, if that is not the current one."""
    strength: float = 1.0


class Findings(NamedTuple):
    matches: list[Match]
    """The likeliest first."""
    weak: bool
    """Even the best of them matches no better than a note might by chance."""
    waiting: int
    """Passages in the store that could be matched only by their words, for want of a vector."""


def search(
    db: Connection, catalog: Catalog, scope: Scope, question: Question, budget: int, carry: bool
) -> Findings:
    hits = hits_of(db, catalog, question)
    inside = view_of(db, catalog, scope, carry)
    matches: list[Match] = []
    weak = False
    if len(inside.ties):
        count = min(max(SHORTLIST, budget // _TOKENS_A_PLACE), _LONGEST_SHORTLIST)
        matches, weak = _matches(db, Survey(catalog, question, hits, inside), scope, count)
    waiting = 0 if question.vector is None else len(catalog.waiting())
    return Findings(matches, weak, waiting)


def view_of(db: Connection, catalog: Catalog, scope: Scope, carry: bool) -> View:
    """The ties in scope. With `carry`, also other plans' ties to notes that this one lacks."""
    notes, shelves, times = (catalog.ties[name] for name in ("object", "shelf", "time"))
    own = catalog.ties["plan"] == scope.plan
    if scope.as_of is not None:
        shelves, times, existed = shelves.copy(), times.copy(), np.ones(len(own), bool)
        for changed in numbers(db, ["id"], f"ties WHERE NOT {scope.unchanged}"):
            shelves[changed], existed[changed] = 0, False
        for tie in scope.earlier:
            (id_,) = db.execute(
                "SELECT id FROM ties WHERE object = ? AND plan = ?", (tie.object, tie.plan)
            ).fetchone()
            shelves[id_] = 0 if tie.retired else np.sign(tie.w) * tie.plan
            times[id_], existed[id_] = tie.time, True
        own &= existed

    of_kind = shelves * scope.sign > 0
    # A rebuilt index has nothing of a note that was damaged at the time.
    for row in np.flatnonzero(of_kind & (catalog.notes["passages"][notes] == 0)):
        of_kind[row] = objects.intact(db, int(notes[row])) is not None
    chosen = of_kind & own
    if carry or scope.all_goals:
        # What this plan holds as bad, or has replaced, comes in only when all goals are asked for.
        held = np.zeros(catalog.notes.size, bool)
        held[notes[chosen if scope.all_goals else own]] = True
        chosen |= of_kind & ~held[notes]
    ties = np.flatnonzero(chosen)
    return View(ties, notes[ties].astype(np.intp), shelves[ties], times[ties])


def _matches(db: Connection, survey: Survey, scope: Scope, count: int) -> tuple[list[Match], bool]:
    rows, texts, signals = ranking.shortlisted(db, survey, count)
    odds = ranking.log_odds(survey, rows, signals)
    question, view = survey.question, survey.view
    plans = np.abs(view.shelves[rows])
    own = plans == scope.plan
    odds += _FOR_THIS_PLAN * own
    about_time = question.asks_when or bool(question.periods)
    columns = (
        view.ties[rows].tolist(),
        view.notes[rows].tolist(),
        survey.passages[rows].tolist(),
        texts,
        odds.tolist(),
        survey.words[rows].round(3).tolist(),
        view.times[rows].tolist(),
        survey.column("shape", rows).tolist(),
        ((survey.column("signs", rows) & TELLS_TIME > 0) | about_time).tolist(),
        (plans * ~own).tolist(),
        ranking.strength_of(survey, rows).tolist(),
    )
    every = map(Match._make, zip(*columns, strict=True))
    shown = ranking.pertinent(survey, rows, odds)
    real = ranking.real_matches(survey, rows)
    if not scope.all_goals:
        shown &= own | real
    if real.any() and not (real & own).any():
        shown &= ~own
    matches = [match for match, kept in zip(every, shown, strict=True) if kept]
    best: dict[int, Match] = {}
    for match in sorted(matches, key=lambda match: (-match.odds, -match.tie)):
        best.setdefault(match.note, match)
    return list(best.values()), bool(best) and not ranking.beats_chance(survey, rows)
