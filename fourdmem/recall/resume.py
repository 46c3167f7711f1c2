"""Recall with no question: what an agent needs to go on after losing its context."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fourdmem.caller import command, option
from fourdmem.engine import Agent
from fourdmem.notes import note_of
from fourdmem.recall.candidates import Candidate, own_candidates, project_candidates, stands_alone
from fourdmem.recall.facts import add_facts
from fourdmem.recall.repeats import SHOWN, Families
from fourdmem.recall.scope import Request, scope_of
from fourdmem.render.lines import Line, labelled_line, note_line, plain_line
from fourdmem.render.page import Page
from fourdmem.results import Note, Slice
from fourdmem.search.passages import WHOLE
from fourdmem.storage import plans, principles
from fourdmem.storage.database import Connection

SECTIONS = {
    "request": 0.35,
    "rule": 0.35,
    "verified": 0.35,
    "decision": 0.3,
    "finding": 0.5,
    "command": 0.2,
    "todo": 0.3,
    "dead-end": 0.12,
    "failed": 0.12,
    "summary": 0.2,
    "conclusion": 0.3,
    "edit": 0.2,
    "run": 0.15,
    "project rule": 0.12,
    "project": 0,
    "doubt": 0,
    "unlikely": 0,
}
"""In the order shown, each with the share of the budget that it may take while others wait."""

_REPRESENTED = ("rule", "decision", "finding", "command", "todo", "dead-end")
"""The best of each is shown, so that no kind of knowledge is missing altogether."""
_TAGS = {"request": "user:", "conclusion": "said:", "summary": "summary:"}
_HISTORY = ("request", "conclusion", "edit", "run")
"""Beyond their latest, these come only in spare room."""
_WIDENED = ("request", "summary", "conclusion")
"""Before that, spare room goes to showing more of the latest of these."""
_UNDATED = ("rule", "command", "todo", "edit", "project rule", "project")
_TOKENS_A_NOTE = 8
_MOST_READ = 500
"""How many notes are read only to find that they repeat others."""
_LEAST_SHARE = 48
_THRIFT = 0.6
"""From 0, where a note's length does not count against it, to 1, where worth goes by the token."""
_MORE = "principle: {} more in `{}`"


class _Entry(NamedTuple):
    candidate: Candidate
    line: Line
    newer: "_Entry | None"
    """The note that gives a later value of the same thing."""
    within: Callable[[int], Line]
    """Its line at another length, in tokens."""

    @property
    def priority(self) -> float:
        worth = self.candidate.worth
        return worth if worth > 1.5 else float(worth / max(self.line.tokens, 16) ** _THRIFT)


def resume(agent: Agent, request: Request) -> Slice:
    """It needs no model, and the same store gives the same bytes."""
    now = agent.engine.now()
    with agent.engine.database.reading() as db:
        scope = scope_of(db, agent.goal, request)
        inside, bad, elsewhere = scope.counts()
        remarks = [f"{elsewhere} in other plans: {option('all_goals')}"] if elsewhere else []
        page = Page(request.budget, inside, bad=bad, remarks=remarks)
        goal = labelled_line("goal", agent.goal, page.room // 4)
        page.add(goal)
        most = max(request.budget // _TOKENS_A_NOTE, 12)
        candidates = own_candidates(db, scope, most, now)
        if request.kind == "good":
            add_principles(db, page, request.as_of)
            add_facts(db, page, agent.goal, now, request.as_of)
            if elsewhere and not request.this_goal:
                candidates += project_candidates(db, scope, most // 2, agent.goal)
        _fill(page, _entries(db, page, candidates, most, agent.goal))
    return page.finish()


def _entries(
    db: Connection, page: Page, candidates: list[Candidate], most: int, goal: str
) -> list[_Entry]:
    """The worthiest candidates as lines, without the repeats. A family keeps its newest two."""
    families = Families()
    members: dict[object, list[tuple[Candidate, Note]]] = defaultdict(list)
    sections: set[str] = set()
    read = 0
    for each in sorted(candidates, key=lambda each: (each.worth, each.order), reverse=True):
        if each.section in sections and (len(members) >= most or read >= most + _MOST_READ):
            continue
        sections.add(each.section)
        read += 1
        with page.skipping_damage():
            note = note_of(db, each.tie)
            text = note.text if len(note.text) <= WHOLE else None
            family = note.oid if stands_alone(each.tie) else families.join(each.shape, text)
            members[family].append((each, note))
    if not members:
        return []
    own = [pair for pairs in members.values() for pair in pairs if "project" not in pair[0].section]
    last_day = max(own, key=lambda pair: pair[0].order)[1].time.date() if own else None
    entries: list[_Entry] = []
    said = {_gist(goal)}
    for pairs in sorted(
        members.values(), key=lambda pairs: max(p[0].order for p in pairs), reverse=True
    ):
        # The newest value stands in for the family, in the place of its worthiest member.
        best, newer = pairs[0][0], None
        for each, note in sorted(pairs, key=lambda pair: pair[0].order, reverse=True)[:SHOWN]:
            if _gist(note.text) in said and (each.tie.source or _gist(note.text) != _gist(goal)):
                continue
            said.add(_gist(note.text))
            each = each._replace(section=best.section, worth=best.worth / (3 if newer else 1))
            dated = note.time.date() != last_day and each.section not in _UNDATED
            within = _lines(db, each, note, goal, dated=dated)
            is_short = len(note.text) <= WHOLE
            share = page.budget // (7 if each.section in _TAGS else 2 if is_short else 5)
            tokens = min(max(share, _LEAST_SHARE), max(page.room, _LEAST_SHARE // 3))
            newer = _Entry(each, within(tokens), newer, within)
            entries.append(newer)
    return entries


def _lines(
    db: Connection, each: Candidate, note: Note, goal: str, *, dated: bool
) -> Callable[[int], Line]:
    tie = each.tie
    tag = _TAGS.get(each.section, "")
    is_foreign = "project" in each.section
    if is_foreign:
        is_inbox = plans.get(db, tie.plan).goal == plans.INBOX
        tag = f"(from {'inbox' if is_inbox else note.plan}) {tag}".rstrip()
    # A long request gave the goal its start and its id, so only the rest is new.
    start = goal.removesuffix(f"… ({note.short_oid})")
    span = (min(len(start), len(note.text)), len(note.text)) if start != goal else None
    line = partial(note_line, note, dated=dated, tag=tag, span=span)
    return lambda most: line(most)._replace(counted=not is_foreign)


def _fill(page: Page, entries: list[_Entry]) -> None:
    """Choose by priority, within the sections' shares and then without. Show by section."""
    entries.sort(key=lambda entry: (entry.priority, entry.candidate.order), reverse=True)
    chosen: dict[int, _Entry] = {}
    spent: Counter[str] = Counter()
    first = len(page.lines)

    def take(entry: _Entry) -> None:
        follows = entry.newer is None or id(entry.newer) in chosen
        if id(entry) not in chosen and follows and page.add(entry.line):
            chosen[id(entry)] = entry
            spent[entry.candidate.section] += entry.line.tokens

    def best_of(section: str) -> list[_Entry]:
        return [entry for entry in entries if entry.candidate.section == section][:1]

    pinned = [entry for entry in entries if entry.candidate.worth > 1.5]
    represented = [entry for section in _REPRESENTED for entry in best_of(section)]
    for entry in best_of("rule") + pinned + represented:
        take(entry)
    for entry in entries:
        section = entry.candidate.section
        share = SECTIONS[section] * page.budget
        if (
            share
            and section not in _HISTORY
            and (not spent[section] or spent[section] + entry.line.tokens <= share)
        ):
            take(entry)
    for entry in (entry for section in _WIDENED for entry in best_of(section)):
        if id(entry) in chosen and not entry.line.whole:
            wider = entry.within(min(entry.line.tokens + page.room, page.budget // 3))
            if 0 < wider.tokens - entry.line.tokens <= page.room:
                page.room -= wider.tokens - entry.line.tokens
                chosen[id(entry)] = entry._replace(line=wider)
    own_first = {"unlikely": 1, "project rule": 2, "project": 3}
    for entry in sorted(entries, key=lambda entry: own_first.get(entry.candidate.section, 0)):
        take(entry)
    places = list(SECTIONS)
    shown = sorted(chosen.values(), key=lambda entry: entry.candidate.order, reverse=True)
    # A captured to-do list stands in its own order, with the next step first.
    listed = [entry for entry in shown if entry.candidate.tie.source == "todo"]
    shown = [entry for entry in shown if entry not in listed] + listed[::-1]
    shown.sort(key=lambda entry: places.index(entry.candidate.section))
    page.lines[first:] = [entry.line for entry in shown]


def _gist(text: str) -> str:
    """The same for notes apart only in case and spacing."""
    return " ".join(text[: 4 * WHOLE].casefold().split()).rstrip(".!") + text[4 * WHOLE :][-WHOLE:]


def add_principles(db: Connection, page: Page, as_of: int | None) -> None:
    """Whole rules, the oldest first, in half of the page at most. A last line counts the rest."""
    standing = principles.standing(db, as_of)
    kept_for_notes = page.room // 2
    missing = len(standing)
    for principle in standing:
        # Never cut: half a rule can say the opposite of the whole.
        line = labelled_line("principle", principle.marked, page.budget)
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
