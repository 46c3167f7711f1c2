"""Recall with a question: finding the notes in scope that answer it, and how well."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fourdmem.recall.scope import Scope
from fourdmem.recall.updates import Updates
from fourdmem.search import tables
from fourdmem.search.catalog import Catalog
from fourdmem.search.question import Question
from fourdmem.search.ranking import Ranking
from fourdmem.search.shortlist import Search, View
from fourdmem.search.tables import Array
from fourdmem.search.traits import TELLS_TIME
from fourdmem.storage import objects, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.plans import inbox

SHORTLIST = 80
_TOKENS_A_PLACE = 8
_LONGEST_SHORTLIST = 2048

# What the log odds of a note gain, whatever the question.
_FOR_A_RULE = 1.0
_FOR_NEED = 2.2
_FOR_DOUBT = -0.5
_FOR_THIS_PLAN = 0.4
_MOST_FOR_THIS_PLAN = 2.0

# How far behind the best a note's log odds may be.
_GOOD = 3.0
_WORTH_SHOWING = 8.0

_FOLLOWS = 0.9
_COMMON = 0.8
_SEVERAL = 2

# Strengths.
_BEARS_ON = 0.25
"""As a share of the best."""
_REAL = 0.18
_OVER_CHANCE = 0.02
_CLEAR = 0.5

# Confidences.
_PLAUSIBLE = 0.11
_WELL = 0.4


class Match(NamedTuple):
    place: int
    """In the shortlist."""
    tie: int
    note: int
    passage: int
    text: str | None
    """None for a huge note."""
    odds: float
    """Their logarithm, that this note is what was asked for."""
    strength: float
    words: float
    time: int
    shape: int
    dated: bool
    elsewhere: int
    """The plan that holds it, if that is not the current one."""
    good: bool
    doubtful: bool
    common: bool = True
    """False if no handful of other notes means nearly the same."""


class Findings(NamedTuple):
    matches: list[Match]
    """Those worth showing, the likeliest first."""
    newer: Callable[[Match], list[tuple[Match, bool]]]
    """The later notes on the same point as a match, the most alike first, and if it needs each."""
    weak: bool
    """There are matches, but even the best is little better than chance."""
    searched: int
    bad: int
    """In the same plans, but left out for their kind."""


def find(
    db: Connection, catalog: Catalog, scope: Scope, question: Question, budget: int, now: int
) -> Findings:
    view, bad = view_of(db, catalog, scope)
    if not len(view.ties):
        return Findings([], lambda _: [], False, 0, bad)
    count = min(max(SHORTLIST, budget // _TOKENS_A_PLACE), _LONGEST_SHORTLIST)
    search = Search(db, catalog, question, view)
    ranking = Ranking(db, search, count)
    rows, odds, strengths = ranking.rows, ranking.log_odds(), ranking.strengths
    own = view.plans[rows] == scope.plan
    doubtful = view.doubtful[rows]

    confidence = ranking.confidence()
    weak, real = confidence < _WELL, strengths >= max(ranking.chance + _OVER_CHANCE, _REAL)
    allowed = own | scope.all_goals | np.where(doubtful, strengths >= _CLEAR, real)
    # Without a model, a shared word is the one sign of a match. With one, several still are.
    shared = ranking.held.sum(axis=0).max()
    plausible = confidence >= _PLAUSIBLE or shared >= (_SEVERAL if question.meaning else 0)
    if not (plausible and (allowed & (strengths > 0)).any()):
        return Findings([], lambda _: [], False, len(view.ties), bad)
    behind = odds[allowed].max() - odds
    # What follows a question that matches is likely to be its answer, whatever its words.
    replies = ranking.signals["answers"] > _FOLLOWS
    worth = allowed & ((behind <= _WORTH_SHOWING) | replies)
    if not weak:
        # With a good match to go by, a note that has little of the question is beside the point.
        worth &= (strengths > _BEARS_ON * strengths.max()) | (behind <= _GOOD) | replies
    good = real & ((behind <= _GOOD) | (own & (strengths >= _CLEAR)))
    good |= replies & (not weak)

    times = _sensible(view.times, now)[rows]
    about_time = question.asks_when or bool(search.date.any())
    columns = (
        range(len(rows)),
        view.ties[rows].tolist(),
        view.notes[rows].tolist(),
        search.passages[rows].tolist(),
        ranking.texts,
        odds.tolist(),
        strengths.tolist(),
        search.words[rows].round(3).tolist(),
        times.tolist(),
        search.column("shape", rows).tolist(),
        ((search.column("signs", rows) & TELLS_TIME > 0) | about_time).tolist(),
        (view.plans[rows] * ~own).tolist(),
        good.tolist(),
        doubtful.tolist(),
        (ranking.signals.get("one of many", np.ones(len(rows))) > _COMMON).tolist(),
    )
    every = list(map(Match._make, zip(*columns, strict=True)))
    matches = [every[at] for at in np.flatnonzero(worth).tolist()]
    matches.sort(key=lambda match: (-match.odds, -match.tie))
    updates = Updates(ranking, odds, times, allowed)

    def newer(match: Match) -> list[tuple[Match, bool]]:
        return [(every[at], needed) for at, needed in updates.of(match.place)]

    return Findings(matches, newer, weak, len(view.ties), bad)


def view_of(db: Connection, catalog: Catalog, scope: Scope) -> tuple[View, int]:
    """The ties that a question may draw on, and how many its plans hold back as bad."""
    notes, plans, times, w = (catalog.ties[name] for name in ("object", "plan", "time", "w"))
    own = plans == scope.plan
    if scope.as_of is not None:
        w, times, existed = w.copy(), times.copy(), np.ones(len(own), bool)
        changed = tables.integers(ties.ids_changed_since(db, scope.as_of))
        w[changed], existed[changed] = 0, False
        for tie in scope.earlier:
            id_ = ties.id_of(db, tie)
            w[id_], times[id_], existed[id_] = tie.w * (not tie.retired), tie.time, True
        own &= existed
    bad = int(np.count_nonzero((w < 0) & (own | scope.all_goals))) if scope.sign > 0 else 0
    of_kind = w * scope.sign > 0
    # A rebuilt index has nothing of a note that was damaged at the time.
    for id_ in np.flatnonzero(of_kind & (catalog.notes["passages"][notes] == 0)).tolist():
        of_kind[id_] = objects.intact(db, int(notes[id_])) is not None
    chosen = of_kind & own
    here, others = np.count_nonzero(chosen), np.flatnonzero(of_kind & ~own)
    if len(others) and (scope.carries or scope.all_goals):
        latest = np.zeros(catalog.notes.size, np.intp)
        latest[notes[others]] = others
        # What this plan holds as bad, or has replaced, comes in only when all goals are asked for.
        latest[notes[chosen if scope.all_goals else own]] = 0
        chosen[latest[latest > 0]] = True
    ids = np.flatnonzero(chosen)
    importance = np.float32(_FOR_A_RULE) * catalog.ties["rule"][ids]
    importance += np.float32(_FOR_NEED / 100) * catalog.ties["need"][ids]
    # Without a goal or a model, a note is let in unjudged, with the valence of doubt.
    doubtful = catalog.ties["doubtful"][ids] & (plans[ids] != inbox(db)) & bool(catalog.model)
    favour = np.float32(_FOR_DOUBT) * doubtful
    if 0 < here < len(ids) and not scope.all_goals:
        # The plan as a whole is likelier than the rest, however many they are.
        odds = _FOR_THIS_PLAN + max(math.log((len(ids) - here) / here), 0)
        favour += np.float32(min(odds, _MOST_FOR_THIS_PLAN)) * own[ids]
    return View(
        ids, notes[ids].astype(np.intp), plans[ids], times[ids], doubtful, favour, importance
    ), bad


def _sensible(times: Array, now: int) -> Array:
    """A note dated in the future counts as just as new as those stored before it."""
    future = times > now
    if not future.any():
        return times
    return np.where(future, np.maximum.accumulate(np.where(future, 0, times)), times)
