"""Recall with a question: spending the budget on the matches that are worth their tokens."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from fourdmem.language.tokens import count_tokens
from fourdmem.notes import note_of
from fourdmem.recall.matches import Findings, Match
from fourdmem.recall.repeats import SHOWN, Families
from fourdmem.recall.scope import Scope
from fourdmem.render.lines import Line, note_line, plain_line, quoted
from fourdmem.render.page import Page
from fourdmem.search import tables
from fourdmem.search.periods import DAY
from fourdmem.search.words import Term, words_of
from fourdmem.storage import plans, ties
from fourdmem.storage.database import Connection

WEAKER = "weaker matches:"

_ID_TOKENS = 5
_DATE_TOKENS = 7
_ORIGIN_TOKENS = 8
_PASSAGE_TOKENS = 120
_GLIMPSE_TOKENS = 48
_LEAST_EXCERPT = 16
_GOAL_WIDTH = 40
_PER_TOKEN = 0.5
"""How much a note's length counts against its odds."""
_RIVALS = 3.0
"""An update whose log odds are further behind its older note's is the one to be cut."""
_FEW = 5
_COMPARED = 20
"""So many of the likeliest matches are compared word by word, if common, the rest only by shape."""
_SENTENCE = re.compile(r"[^\n.!?。]{1,120}[\n.!?。]*")


def add_answers(
    db: Connection,
    page: Page,
    scope: Scope,
    found: Findings,
    terms: list[Term],
    principles: Sequence[Line] = (),
) -> None:
    """The likeliest note, then the most likely for their length, and last any mere repeats."""
    matches, repeats = _without_crowds(found.matches)
    crowded = {match.tie for match in repeats}
    weak = [match.tie for match in matches if match.doubtful or not match.good]
    divider = plain_line(WEAKER)
    reserved = divider.tokens * (0 < len(weak) + len(repeats) < len(found.matches))
    principles = [line for line in principles if page.add(line)]
    answer = _Answer(db, page, scope, found, terms, page.room - reserved, crowded)
    for match in matches[:1] + sorted(matches[1:], key=_dearness) + repeats:
        answer.claim(match)
        if answer.is_full:
            break
    for match in matches:
        if match.good and _guess(match) >= _PASSAGE_TOKENS:
            answer.claim(match, cut=True)

    first, elsewhere, rest = answer.arranged(matches + repeats)
    del page.lines[len(page.lines) - len(principles) :]
    page.lines += answer.lines_of(first) + principles + answer.lines_of(elsewhere)
    page.lines += [divider] * bool(reserved and rest and first + elsewhere) + answer.lines_of(rest)


def _without_crowds(matches: list[Match]) -> tuple[list[Match], list[Match]]:
    """Many notes that are much alike are a table or a heartbeat. Past two, they are repeats."""
    families, members = Families(), defaultdict(list)
    for place, match in enumerate(matches):
        compared = match.common and place < _COMPARED
        members[families.join(match.shape, match.text if compared else None)].append(match)
    kept, repeats = [], []
    for family in members.values():
        if len(family) <= _FEW:
            kept += family
            continue
        ordered = sorted(family, key=lambda match: (match.words, match.time, match.tie))[::-1]
        ranked = [
            m._replace(odds=at.odds, good=at.good) for m, at in zip(ordered, family, strict=True)
        ]
        kept += ranked[:SHOWN]
        repeats += [match._replace(good=False) for match in ranked[SHOWN:]]
    return sorted(kept, key=lambda match: -match.odds), repeats


class _Answer:
    """The notes that have been given room. None is given any without its updates."""

    def __init__(
        self,
        db: Connection,
        page: Page,
        scope: Scope,
        found: Findings,
        terms: list[Term],
        room: int,
        crowded: set[int],
    ) -> None:
        self._db, self._page, self._scope, self._found = db, page, scope, found
        self._terms, self._room = terms, room
        self._crowds = {match.shape for match in found.matches if match.tie in crowded}
        self._costs: dict[int, int] = {}
        self._lines: dict[int, Line] = {}
        self._shown: dict[int, Match] = {}
        self._origins: dict[int, tuple[str, str]] = {0: ("", "")}

    @property
    def is_full(self) -> bool:
        """Whether not even an id would fit."""
        return bool(self._lines) and self._room <= _ID_TOKENS

    def cost(self, match: Match) -> int:
        """What its line takes but for any marks: the whole note, or one passage of a huge one."""
        if match.tie not in self._costs:
            text = _PASSAGE_TOKENS if match.text is None else count_tokens(match.text)
            self._costs[match.tie] = _labels(match) + text
        return self._costs[match.tie]

    def claim(self, match: Match, *, cut: bool = False) -> None:
        """Give it room if it fits whole. The first is cut to fit if it must be."""
        first = not self._lines
        if match.tie in self._lines or (_guess(match) > 1.3 * self._room and not (first or cut)):
            return
        needed = _GLIMPSE_TOKENS if cut else self.cost(match)
        if needed > self._room and not first:
            return
        updates = self._newer(match, needed=True)
        if match.good and any(each.time // DAY != match.time // DAY for each in updates):
            match, *updates = (each._replace(dated=True) for each in (match, *updates))
        wanted = [each for each in updates if each.tie not in self._lines]
        if needed + sum(map(self.cost, wanted)) > self._room:
            if not first:
                return
            # Of the best match and an update, one is cut to a glimpse.
            glimpse, wanted = min(_GLIMPSE_TOKENS, self._room // 3), wanted[:1]
            rivals = any(match.odds - each.odds < _RIVALS for each in wanted)
            needed = glimpse if rivals else self._room - glimpse
        for each in wanted:
            if not self._put(each, self._room - needed, cut=first) and not first:
                return
        for each in updates:
            if each.dated and each.tie in self._lines and not self._shown[each.tie].dated:
                self._put(each, self._room + self._taken(each), cut=False)
        self._put(match, self._room, cut=cut or first)

    def arranged(self, order: list[Match]) -> tuple[list[Match], list[Match], list[Match]]:
        """Good matches of this plan, those of others, and the rest. Updates stand above."""
        groups: tuple[list[Match], ...] = [], [], []
        waiting = dict(self._shown)

        def list_(match: Match, good: bool) -> None:
            if waiting.pop(match.tie, None):
                for each in sorted(self._newer(match), key=lambda m: (m.time, m.tie))[::-1]:
                    list_(each, good)
                groups[bool(match.elsewhere) if good else 2].append(match)

        sure = any(match.good and not match.doubtful for match in self._shown.values())
        for match in sorted(order, key=lambda m: (m.doubtful and sure, not m.good)):
            list_(match, match.good and not (match.doubtful and sure))
        for match in list(waiting.values()):
            list_(match, False)
        return groups[0], groups[1], groups[2]

    def lines_of(self, matches: list[Match]) -> list[Line]:
        """The first note of each other plan gives that plan's goal."""
        return [
            _retagged(self._lines[match.tie], *self._origins.pop(match.elsewhere, ("", "")))
            for match in matches
        ]

    def _newer(self, match: Match, *, needed: bool = False) -> list[Match]:
        """The rows of a crowd are no updates of each other."""
        return [
            each
            for each, its_needed in self._found.newer(match)
            if its_needed >= needed and not (each.shape == match.shape in self._crowds)
        ]

    def _taken(self, match: Match) -> int:
        return self._lines[match.tie].tokens if match.tie in self._lines else 0

    def _put(self, match: Match, most: int, *, cut: bool) -> bool:
        with self._page.skipping_damage():
            known = self._origins.get(match.elsewhere)
            short, long = known or _origin(self._db, match.elsewhere)
            goal = 0 if known else count_tokens(long) - count_tokens(short)
            line = self._line(match, max(most - goal, _LEAST_EXCERPT), short, cut=cut)
            spent = line.tokens + goal - self._taken(match) if line else 0
            if line and spent <= self._room:
                self._lines[match.tie], self._shown[match.tie] = line, match
                self._origins[match.elsewhere] = short, long
                self._room -= spent
                return True
        return False

    def _line(self, match: Match, most: int, tag: str, *, cut: bool) -> Line | None:
        """The whole note if it fits, else its best passage, else that from its best sentence on."""
        db = self._db
        tie = ties.by_id(db, match.tie)
        note = note_of(db, next((then for then in self._scope.earlier if then[:2] == tie[:2]), tie))
        if match.text is None:
            most = min(most, self._page.budget * 2 // 3)
        line = note_line(note, most, dated=match.dated, tag=tag)
        if line.whole or not (cut or match.text is None):
            return line if line.whole else None
        start, stop = tables.spans_of_note(db, match.note).get(match.passage, (0, len(note.text)))
        line = note_line(note, most, dated=match.dated, tag=tag, span=(start, stop))
        if line.whole:
            return line
        asked = {word[:5] for term in self._terms for word in term.words}
        best = max(
            _SENTENCE.finditer(note.text, start, stop),
            key=lambda found: len(asked & {word[:5] for word in words_of(found[0])}),
            default=None,
        )
        span = best.start() if best else start, stop
        return note_line(note, most, dated=match.dated, tag=tag, span=span)


def _labels(match: Match) -> int:
    return _ID_TOKENS + _DATE_TOKENS * match.dated + _ORIGIN_TOKENS * bool(match.elsewhere)


def _guess(match: Match) -> float:
    """About what its line takes. Most matches are never shown, and so never counted."""
    return _labels(match) + (
        _PASSAGE_TOKENS if match.text is None else len(match.text.encode()) / 4.4
    )


def _dearness(match: Match) -> float:
    """Its length against its odds. The label of another plan is not held against it."""
    tokens = _guess(match) - _ORIGIN_TOKENS * bool(match.elsewhere)
    return _PER_TOKEN * math.log(tokens) - match.odds


def _origin(db: Connection, plan: int) -> tuple[str, str]:
    """The label of another plan's notes, and that of the first of them."""
    row = plans.get(db, plan)
    if row.goal == plans.INBOX:
        return "(from inbox)", "(from inbox)"
    return f"(from {row.name})", f"(from {row.name}: {quoted(row.goal, _GOAL_WIDTH)})"


def _retagged(line: Line, old: str, new: str) -> Line:
    return line._replace(text=line.text.replace(old, new, 1))
