"""Recall with no question: what an agent needs to go on after losing its context."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from fourdmem.caller import command
from fourdmem.notes import note_of
from fourdmem.recall.repeats import SHOWN, Families
from fourdmem.recall.scope import Scope
from fourdmem.render.lines import Line, labelled_line, note_line, plain_line
from fourdmem.render.page import Page
from fourdmem.search.passages import WHOLE
from fourdmem.search.traits import DECIDES
from fourdmem.storage import principles, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.ties import Standing, Tie
from fourdmem.times import to_moment

_FURTHEST = 20_000
"""How many notes back a section looks, through repeats, for something new."""
_MOST_READ = 500
"""Of those, how many it reads only to find that they are repeats in other words."""
_MISSES = 6
_LEAST_SHARE = 48
_MORE = "principle: {} more in `{}`"

_OPENING = "passages ON passages.object = ties.object AND start = 0"


class _Entry(NamedTuple):
    time: int
    id: int
    shape: int
    tie: Tie | None = None
    """Only where it stood otherwise than it does now."""


def add_resumed(db: Connection, page: Page, scope: Scope) -> None:
    """Verified results, decisions, failed attempts, then the latest notes; each newest first."""
    latest = _Section(db, scope, "latest")
    newest = latest.peek()
    if newest is None:
        return
    sections = [_Section(db, scope, name) for name in ("verified", "decisions", "failed")]
    writer = _Writer(db, page, to_moment(newest.time).date())
    room = page.room
    for section, share in zip(sections, (0.35, 0.25, 0.12), strict=True):
        writer.fill(section, round(room * share))
    for section in (latest, *sections):
        writer.fill(section, page.room)
    writer.arrange([section.name for section in (*sections, latest)])


class _Section:
    """Entries, the newest first, read only as far as they are needed."""

    def __init__(self, db: Connection, scope: Scope, name: str) -> None:
        self.name = name
        streams = [self._unchanged(db, scope, plan) for plan in scope.plans()]
        streams.append(iter(sorted(self._earlier(db, scope), reverse=True)))
        self._entries = islice(heapq.merge(*streams, reverse=True), _FURTHEST)
        self._next = next(self._entries, None)

    def peek(self) -> _Entry | None:
        return self._next

    def advance(self) -> None:
        self._next = next(self._entries, None)

    def _unchanged(self, db: Connection, scope: Scope, plan: int) -> Iterator[_Entry]:
        checked = f"ties INDEXED BY ties_with_evidence CROSS JOIN {_OPENING} WHERE"
        source = {
            "verified": f"{checked} evidence IS NOT NULL AND standing = '{Standing.VERIFIED}'",
            "failed": f"{checked} evidence IS NOT NULL AND standing = '{Standing.FAILED}'",
            "decisions": "passages INDEXED BY decisions CROSS JOIN ties"
            f" ON passages.object = ties.object WHERE start = 0 AND signs & {DECIDES}",
            "latest": f"ties INDEXED BY ties_by_time CROSS JOIN {_OPENING} WHERE 1",
        }[self.name]
        rows = db.execute(
            f"SELECT time, ties.id, shape FROM {source} AND plan = ? AND (w > 0) = ?"
            f" AND NOT retired AND {scope.unchanged} ORDER BY time DESC, ties.id DESC",
            (plan, scope.sign > 0),
        )
        return (_Entry(*row) for row in rows)

    def _earlier(self, db: Connection, scope: Scope) -> Iterable[_Entry]:
        for tie in filter(scope.admits, scope.earlier):
            for id_, shape, signs in db.execute(
                f"SELECT ties.id, shape, signs FROM ties JOIN {_OPENING}"
                " WHERE ties.object = ? AND plan = ?",
                (tie.object, tie.plan),
            ):
                if self.name in ("latest", tie.standing, "decisions" if signs & DECIDES else ""):
                    yield _Entry(tie.time, id_, shape, tie)


class _Shown(NamedTuple):
    section: str
    entry: _Entry
    family: int
    line: Line


class _Writer:
    def __init__(self, db: Connection, page: Page, last_day: date) -> None:
        self._db, self._page, self._last_day = db, page, last_day
        self._families = Families()
        self._shown: list[_Shown] = []
        self._members: dict[int, list[_Shown]] = defaultdict(list)
        self._said: set[str] = set()
        self._in_vain = 0

    def fill(self, section: _Section, tokens: int) -> None:
        """Spend up to that many tokens, though the section's first note may overrun them."""
        stop, misses, started = self._page.room - tokens, 0, False
        self._in_vain = 0
        while (entry := section.peek()) and misses < _MISSES and self._in_vain < _MOST_READ:
            shown = None
            with self._page.skipping_damage():
                shown = self._shown_of(section.name, entry)
            if shown and started and stop > 0 and self._page.room - shown.line.tokens < stop:
                return
            section.advance()
            if shown and self._page.add(shown.line):
                started = True
                self._shown.append(shown)
                self._members[shown.family].append(shown)
                self._said.add(_gist(shown.line))
            elif shown:
                misses += 1

    def arrange(self, order: list[str]) -> None:
        """By section, except that in a family the newer note takes the earlier place."""
        listed = sorted(self._shown, key=lambda shown: order.index(shown.section))
        for members in self._members.values():
            members.sort(key=lambda shown: shown.entry[:2])
        lines = self._page.lines
        lines[len(lines) - len(listed) :] = [self._members[s.family].pop().line for s in listed]

    def _shown_of(self, section: str, entry: _Entry) -> _Shown | None:
        """None for a repeat. Checked results are never repeats: each was checked for itself."""
        checked = section in ("verified", "failed")
        if not checked and self._crowded(self._families.known(entry.shape), entry):
            return None
        tie = entry.tie or ties.select(self._db, "id = ?", entry.id)[0]
        note = note_of(self._db, tie)
        family = self._families.join(entry.shape, note.text if len(note.text) <= WHOLE else None)
        if not checked and self._crowded(family, entry):
            self._in_vain += 1
            return None
        share = self._page.budget // (2 if len(note.text) <= WHOLE else 5)
        most = max(share, _LEAST_SHARE)
        if not self._shown:
            most = min(most, max(self._page.room, _LEAST_SHARE // 3))
        line = note_line(note, most, dated=note.time.date() != self._last_day)
        return None if _gist(line) in self._said else _Shown(section, entry, family, line)

    def _crowded(self, family: int | None, entry: _Entry) -> bool:
        members = [] if family is None else self._members[family]
        return len(members) >= SHOWN and sum(m.entry[:2] >= entry[:2] for m in members) >= SHOWN


def _gist(line: Line) -> str:
    """The same for one note in two plans, and for notes apart only in case and spacing."""
    assert line.note is not None
    return " ".join(line.note.text.casefold().split()).rstrip(".!")


def add_principles(db: Connection, page: Page, as_of: int | None) -> None:
    """Whole rules, the oldest first, in half of the page at most. A last line counts the rest."""
    standing = principles.standing(db, as_of)
    kept_for_notes = page.room // 2
    missing = len(standing)
    for principle in standing:
        # Never cut: half a rule can say the opposite of the whole.
        line = labelled_line(
            "principle", "[imported] " * principle.imported + principle.text, page.budget
        )
        to_count_the_rest = (
            plain_line(_MORE.format(missing, command("principle list"))).tokens
            if missing > 1
            else 0
        )
        if line.tokens + to_count_the_rest <= page.room - kept_for_notes:
            page.add(line)
            missing -= 1
    if missing:
        page.add(plain_line(_MORE.format(missing, command("principle list"))))
