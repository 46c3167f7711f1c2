"""Recall with a question: spending the budget on the matches that are worth their tokens."""

import math
import re
from collections import defaultdict

from fourdmem.language.tokens import count_tokens
from fourdmem.notes import note_of
from fourdmem.recall.matches import Match
from fourdmem.recall.repeats import SHOWN, Families
from fourdmem.recall.scope import Scope
from fourdmem.render.lines import Line, note_line, quoted
from fourdmem.render.page import Page
from fourdmem.search.periods import DAY
from fourdmem.search.words import Term, words_of
from fourdmem.storage import plans, ties
from fourdmem.storage.database import Connection

_ID_TOKENS = 5
_DATE_TOKENS = 7
_ORIGIN_TOKENS = 8
_GOAL_WIDTH = 48
_PASSAGE_TOKENS = 120
_LEAST_EXCERPT = 16
_MISSES = 8
_FEW = 3
_COMPARED = 20
"""So many of the likeliest matches are compared word by word, the rest only by shape."""
_SENTENCE = re.compile(r"[^\n.!?。]{1,120}[\n.!?。]*")


def add_answers(
    db: Connection,
    page: Page,
    scope: Scope,
    matches: list[Match],
    terms: list[Term],
    rules: list[Line],
) -> None:
    """The likeliest note, then the most likely for their length, and last any mere repeats.

    The current plan's are shown first, then the `rules`, then those of other plans.
    """
    start = len(page.lines)
    rules = [line for line in rules if page.add(line)]
    origins: dict[int, tuple[str, str]] = {}
    families = _families(matches)
    ranked, repeats = _newer_first(families)
    costs = {match.tie: _cost(match) for match in ranked + repeats}
    by_worth = sorted(ranked[1:], key=lambda match: math.log(costs[match.tie]) - match.odds)
    lines: dict[int, Line] = {}
    misses = 0
    for match in _holders_first(ranked[:1] + by_worth + repeats, families):
        if misses < _MISSES and (not lines or costs[match.tie] <= page.room):
            # The best match is cut to fit if it must be. A further short note is whole or absent.
            further = page.budget if match.text else min(page.room, page.budget // 2)
            most = further if lines else page.room
            with page.skipping_damage():
                known = origins.get(match.elsewhere)
                short, long = known or _origin(db, match.elsewhere)
                most = max(most, _LEAST_EXCERPT)
                line = _line(db, scope, match, most, page.budget, terms, short if known else long)
                if page.add(line):
                    lines[match.tie] = _retagged(line, long, short)
                    origins[match.elsewhere] = short, long
                else:
                    misses += 1
    shown = [match for match in ranked + repeats if match.tie in lines]
    page.lines[start:] = [lines[match.tie] for match in shown if not match.elsewhere] + rules
    for match in shown:
        if match.elsewhere:
            short, long = origins.pop(match.elsewhere, ("", ""))
            page.lines.append(_retagged(lines[match.tie], short, long))


def _origin(db: Connection, plan: int) -> tuple[str, str]:
    """The label of another plan's notes, and that of the first of them, which gives the goal."""
    if not plan:
        return "", ""
    row = plans.get(db, plan)
    if row.goal == plans.INBOX:
        return "(from inbox)", "(from inbox)"
    return f"(from {row.name})", f"(from {row.name}: {quoted(row.goal, _GOAL_WIDTH)})"


def _retagged(line: Line, old: str, new: str) -> Line:
    return line._replace(text=line.text.replace(old, new, 1))


def _families(matches: list[Match]) -> list[list[Match]]:
    families, members = Families(), defaultdict(list)
    for place, match in enumerate(matches):
        members[families.join(match.shape, match.text if place < _COMPARED else None)].append(match)
    return list(members.values())


def _holders_first(order: list[Match], families: list[list[Match]]) -> list[Match]:
    """A family's first claim on the room goes to the note that holds most of what was asked."""
    places = {match.tie: place for place, match in enumerate(order)}
    claims = order.copy()
    for family in families:
        turns = sorted(places[match.tie] for match in family)
        holders = sorted((order[turn] for turn in turns), key=lambda match: -match.words)
        for turn, match in zip(turns, holders, strict=True):
            claims[turn] = match
    return claims


def _newer_first(families: list[list[Match]]) -> tuple[list[Match], list[Match]]:
    """Within a family the newer note takes the better odds. Past its first few come repeats."""
    ranked, repeats = [], []
    for family in families:
        # A crowd is more likely a table, one note a row, than one value changing over and over.
        crowd = len(family) > _FEW
        ordered = sorted(family, key=lambda m: (crowd * m.words, m.time, m.tie))[::-1]
        days_differ = len({match.time // DAY for match in family}) > 1
        renewed = [
            match._replace(odds=place.odds, dated=match.dated or days_differ)
            for match, place in zip(ordered, family, strict=True)
        ]
        ranked += renewed[:SHOWN] if crowd else renewed
        repeats += renewed[SHOWN:] if crowd else []
    return sorted(ranked, key=lambda match: -match.odds), repeats


def _cost(match: Match) -> int:
    text = _PASSAGE_TOKENS if match.text is None else count_tokens(match.text)
    return _ID_TOKENS + _DATE_TOKENS * match.dated + _ORIGIN_TOKENS * bool(match.elsewhere) + text


def _line(
    db: Connection, scope: Scope, match: Match, most: int, budget: int, terms: list[Term], tag: str
) -> Line:
    """The whole note if it fits, else its best passage, else that from its best sentence on."""
    (tie,) = ties.select(db, "id = ?", match.tie)
    note = note_of(db, next((then for then in scope.earlier if then[:2] == tie[:2]), tie))
    share = most if match.text else min(most, budget * 2 // 3)
    line = note_line(note, share, dated=match.dated, tag=tag)
    if line.whole:
        return line
    span = db.execute("SELECT start, stop FROM passages WHERE id = ?", (match.passage,)).fetchone()
    start, stop = span or (0, len(note.text))
    line = note_line(note, most, dated=match.dated, tag=tag, span=(start, stop))
    if line.whole:
        return line
    asked = {word[:5] for term in terms for word in term.words}
    best = max(
        _SENTENCE.finditer(note.text, start, stop),
        key=lambda found: len(asked & {word[:5] for word in words_of(found[0])}),
        default=None,
    )
    return note_line(
        note, most, dated=match.dated, tag=tag, span=(best.start() if best else start, stop)
    )
