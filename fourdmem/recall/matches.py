"""Recall with a question: finding the notes in scope that answer it."""

from typing import NamedTuple

import numpy as np

from fourdmem.recall.scope import Scope
from fourdmem.search import ranking
from fourdmem.search.catalog import Array, Catalog, numbers
from fourdmem.search.question import Question
from fourdmem.search.survey import Survey, View, hits_of
from fourdmem.search.traits import TELLS_TIME
from fourdmem.storage import objects
from fourdmem.storage.database import Connection

SHORTLIST = 80
_TOKENS_A_PLACE = 8
_LONGEST_SHORTLIST = 2048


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


class Findings(NamedTuple):
    matches: list[Match]
    """The likeliest first."""
    weak: bool
    """Even the best of them matches no better than a note might by chance."""
    elsewhere: bool
    """Another plan holds a clear match."""
    waiting: int
    """Passages in the store that could be matched only by their words, for want of a vector."""


def search(
    db: Connection, catalog: Catalog, scope: Scope, question: Question, budget: int
) -> Findings:
    hits = hits_of(db, catalog, question)
    inside, outside = views_of(db, catalog, scope)
    matches: list[Match] = []
    weak = False
    if len(inside.ties):
        count = min(max(SHORTLIST, budget // _TOKENS_A_PLACE), _LONGEST_SHORTLIST)
        matches, weak = _matches(db, Survey(catalog, question, hits, inside), count)
    elsewhere = len(outside.ties) > 0 and ranking.holds_a_clear_match(
        db, Survey(catalog, question, hits, outside)
    )
    waiting = 0 if question.vector is None else len(catalog.waiting())
    return Findings(matches, weak, elsewhere, waiting)


def views_of(db: Connection, catalog: Catalog, scope: Scope) -> tuple[View, View]:
    """The ties in scope, and those of the same kind in other plans that bring other notes."""
    notes, shelves, times = (catalog.ties[name] for name in ("object", "shelf", "time"))
    if scope.as_of is not None:
        shelves, times = shelves.copy(), times.copy()
        for changed in numbers(db, ["id"], f"ties WHERE NOT {scope.unchanged}"):
            shelves[changed] = 0
        for tie in scope.earlier:
            (id_,) = db.execute(
                "SELECT id FROM ties WHERE object = ? AND plan = ?", (tie.object, tie.plan)
            ).fetchone()
            shelves[id_] = 0 if tie.retired else np.sign(tie.w) * tie.plan
            times[id_] = tie.time

    def view(ties: Array) -> View:
        return View(ties, notes[ties].astype(np.intp), shelves[ties], times[ties])

    of_kind = shelves * scope.sign > 0
    # A rebuilt index has nothing of a note that was damaged at the time.
    for row in np.flatnonzero(of_kind & (catalog.notes["passages"][notes] == 0)):
        of_kind[row] = objects.intact(db, int(notes[row])) is not None
    here = of_kind if scope.all_goals else of_kind & (shelves == scope.plan * scope.sign)
    inside, others = view(np.flatnonzero(here)), np.flatnonzero(of_kind & ~here)
    if len(others):
        held = np.zeros(catalog.notes.size, bool)
        held[inside.notes] = True
        others = others[~held[notes[others]]]
    return inside, view(others)


def _matches(db: Connection, survey: Survey, count: int) -> tuple[list[Match], bool]:
    rows, texts, signals = ranking.shortlisted(db, survey, count)
    odds = ranking.log_odds(survey, rows, signals)
    question, view = survey.question, survey.view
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
    )
    every = map(Match._make, zip(*columns, strict=True))
    shown = ranking.pertinent(survey, rows, odds)
    matches = [match for match, kept in zip(every, shown, strict=True) if kept]
    best: dict[int, Match] = {}
    for match in sorted(matches, key=lambda match: (-match.odds, -match.tie)):
        best.setdefault(match.note, match)
    return list(best.values()), bool(best) and not ranking.beats_chance(survey, rows)
