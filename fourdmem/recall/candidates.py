"""The notes that a resume may hold, each with its section and its worth to a successor."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, get_args

from fourdmem.palace.words import key_words
from fourdmem.recall.repeats import SHOWN
from fourdmem.recall.scope import Scope
from fourdmem.results import NoteType
from fourdmem.storage import objects, plans, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.rooms import words_of_notes
from fourdmem.storage.ties import Standing, Tie
from fourdmem.text import RAN_TESTS

IN_DOUBT = 2
"""The judge let a note in on doubt if its valence is no higher."""
_LIKELY = 5
"""With less need than this, such a note gets only the room that nothing else wants."""
_SURE_RULE = 55
_FURTHEST = 20_000
"""How many notes back a search goes, through repeats, for something new."""
_CAPTURED = {
    "request": (3.0, 0.35, 0.2, 0.15),
    "edit": (2.6, 2.5, 2.4, 0.3, 0.2, 0.1, 0.05, 0.05, 0.05, 0.05),
    "run": (2.8, 0.4, 0.15, 0.05),
    "conclusion": (2.0, 0.25, 0.1),
    "summary": (0.9,),
}
"""By source, the worth of the latest captured note, of the one before, and so on."""
_FIRST_REQUEST = 2.2
_LAST_TESTS = 2.7
"""It comes even if builds and linters have run since."""
_RUNS_READ = 16
_CHECKED = {Standing.VERIFIED: 0.9, Standing.FAILED: 0.3}
_GIVEN = {"rule": 1.0, "todo": 0.3}
"""The least worth of a note that was said to be of that type."""
_LATEST = 0.3
"""What being the newest adds: it tells where the work stands. Each step back takes a third off."""


class Candidate(NamedTuple):
    tie: Tie
    order: tuple[int, int]
    """The later, the higher."""
    shape: int
    section: str
    worth: float
    """About the chance that a successor needs it. Above 1 it comes whatever it costs."""


_Row = tuple[Tie, int, int]


def own_candidates(db: Connection, scope: Scope, most: int, now: int) -> list[Candidate]:
    """The newest `most` notes in scope, and the leading ones of each type, source and standing."""
    plan = None if scope.all_goals else scope.plan

    def leading(count: int, **equal: str | None) -> list[_Row]:
        return _varied(ties.leading(db, plan, scope.as_of, scope.sign, **equal), count)

    rows = leading(most)
    if scope.sign > 0:
        for type_ in (*get_args(NoteType), None):
            rows += leading(most // 3, type=type_)
        for standing in _CHECKED:
            rows += leading(most // 2, standing=standing)
        for source, worths in _CAPTURED.items():
            rows += leading(_RUNS_READ if source == "run" else len(worths), source=source)
        rows = ties.first_request(db, scope.plan, scope.as_of) + rows
    rows += [(tie, 0, -tie.object) for tie in scope.earlier if scope.admits(tie)]
    found = {tie.object: (tie, number, shape) for tie, number, shape in rows if not tie.done}
    return _weighed(db, list(found.values()), now)


def project_candidates(db: Connection, scope: Scope, most: int, goal: str) -> list[Candidate]:
    """Other plans' rules and commands, and what bears on the goal from before any was set."""
    rows = [
        row
        for type_ in ("rule", "command")
        for row in _varied(ties.leading(db, None, scope.as_of, 1, type=type_), most)
    ]
    # Format 1 knew no types, so its rules are among the untyped notes.
    untyped = _varied(ties.leading(db, None, scope.as_of, 1, type=None, need=None), 4 * most)
    rows += [(rated(db, tie), number, shape) for tie, number, shape in untyped]
    rows = [row for row in rows if _holds_for_the_project(row[0])]
    if inbox := plans.find(db, plans.INBOX):
        early = _varied(ties.leading(db, inbox.id, scope.as_of, 1), most)
        words = words_of_notes(db, [tie.object for tie, _, _ in early])
        asked = set(key_words(goal))
        rows += [row for row in early if row[0].typed or asked.intersection(words[row[0].object])]
    found: dict[int, Candidate] = {}
    for tie, number, shape in rows:
        # The current plan's own view of a note stands: it may hold it as bad, or have retired it.
        if not (tie.done or tie.source in _CAPTURED or ties.get(db, scope.plan, tie.object)):
            section = "project rule" if tie.type == "rule" else "project"
            worth = max((tie.need or 0) / 100, tie.typed * _GIVEN.get(str(tie.type), 0)) / 2
            found.setdefault(tie.object, Candidate(tie, (tie.time, number), shape, section, worth))
    return list(found.values())


def _holds_for_the_project(tie: Tie) -> bool:
    """A type that was only guessed must be a sure one, to put a note before another plan."""
    least = {"rule": _SURE_RULE, "command": _LIKELY}.get(str(tie.type))
    return least is not None and bool(tie.typed or (tie.need or 0) >= least)


def rated(db: Connection, tie: Tie) -> Tie:
    """With a type and a need. Notes that format 1 stored have none, so their text is read now."""
    if (
        tie.need is not None
        or tie.source
        or tie.w < 0
        or (note := objects.intact(db, tie.object)) is None
    ):
        return tie
    from fourdmem.judge import infer_type

    found = infer_type(note.text)
    return tie._replace(type=tie.type or found.type, need=ties.as_need(found.need))


def stands_alone(tie: Tie) -> bool:
    """It is no repeat of another note, however alike: each was meant, or checked, for itself."""
    return bool(tie.evidence or tie.source or (tie.typed and tie.type in _GIVEN))


def _varied(rows: Iterable[_Row], count: int) -> list[_Row]:
    """The first rows, with no more of one shape than could be shown."""
    seen: Counter[int] = Counter()

    def unrepeated() -> Iterator[_Row]:
        for tie, number, shape in islice(rows, _FURTHEST):
            seen[shape] += 1
            if not tie.done and (seen[shape] <= SHOWN or stands_alone(tie)):
                yield tie, number, shape

    return list(islice(unrepeated(), count))


def _weighed(db: Connection, rows: list[_Row], now: int) -> list[Candidate]:
    orders = _orders(rows, now)
    rows.sort(key=lambda row: orders[row[0].object], reverse=True)
    requests = [tie for tie, _, _ in rows if tie.source == "request"]
    inbox = plans.find(db, plans.INBOX)
    runs = ((tie, objects.intact(db, tie.object)) for tie, _, _ in rows if tie.source == "run")
    tests = next((tie for tie, note in runs if note and note.text.startswith(RAN_TESTS)), None)
    newer: Counter[str | None] = Counter()
    found = []
    for tie, _, shape in rows:
        source = tie.source if tie.source in _CAPTURED else None
        if source:
            section, worth = (
                source,
                (*_CAPTURED[source], 0.01)[min(newer[source], len(_CAPTURED[source]))],
            )
            worth = max(worth, _FIRST_REQUEST) if requests and tie is requests[-1] else worth
            worth = max(worth, _LAST_TESTS) if tie is tests else worth
            if source in ("edit", "run") and worth < _CAPTURED[source][-1]:
                continue
        else:
            tie = rated(db, tie)
            section, worth = (
                _section(tie, bool(inbox and tie.plan == inbox.id)),
                _worth(tie, newer[None]),
            )
        newer[source] += 1
        found.append(Candidate(tie, orders[tie.object], shape, section, worth))
    return found


def _orders(rows: list[_Row], now: int) -> dict[int, tuple[int, int]]:
    """A date in the future, which format 1 allowed, counts as that of the next note stored."""
    orders, following = {}, now
    for tie, number, _ in sorted(rows, key=lambda row: -row[1]):
        following = following if tie.time > now and tie.author is None else tie.time
        orders[tie.object] = following, number
    return orders


def _section(tie: Tie, is_unjudged: bool) -> str:
    if tie.standing in _CHECKED:
        return str(tie.standing)
    if 0 < tie.w <= IN_DOUBT and tie.type != "rule" and not tie.source:
        if (tie.need or 0) < _LIKELY:
            return "unlikely"
        if not is_unjudged:
            return "doubt"
    return tie.type or "finding"


def _worth(tie: Tie, newer: int) -> float:
    given = _GIVEN.get(str(tie.type), 0) if tie.typed or tie.source else 0
    checked = _CHECKED.get(Standing(tie.standing), 0) if tie.standing else 0
    return max((tie.need or 0) / 100, given, checked) + _LATEST * math.pow(2 / 3, min(newer, 99))
