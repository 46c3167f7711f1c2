"""Showing the notes of one room, or of several in turn, within a budget."""

from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import NamedTuple

from fourdmem.engine import Agent
from fourdmem.lattice import Cell
from fourdmem.notes import note_of
from fourdmem.palace.files import known_of
from fourdmem.palace.results import Look, Place
from fourdmem.palace.rooms import from_elsewhere, hidden_in, place_at, plan_id
from fourdmem.render.lines import note_line, plain_line, quoted
from fourdmem.render.page import Page
from fourdmem.results import Slice
from fourdmem.storage import objects
from fourdmem.storage.database import Connection
from fourdmem.storage.paths import PathRow
from fourdmem.storage.rooms import in_sight
from fourdmem.storage.ties import Tie
from fourdmem.text import counted

LOOK_BUDGET = 256
_MISFITS = 8
"""After so many notes that did not fit, a page is taken to be full."""


class Stop(NamedTuple):
    heading: str
    ties: list[Tie]
    plan: int | None = None
    """Where notes of other plans may be among them: the current one, or 0 for none."""


def look(agent: Agent) -> Look:
    with agent.engine.database.reading() as db:
        room = place_at(db, agent, agent.position.cell)
        page = Page(LOOK_BUDGET, room.in_sight, remarks=hidden_in([room]))
        page.add(plain_line(quoted(room.summary)))
        tour(db, page, [_stop("", db, agent, room, page.budget)])
    return Look(room, page.finish())


def along(db: Connection, agent: Agent, path: PathRow, budget: int) -> Slice:
    w = agent.position.cell.w
    rooms = [place_at(db, agent, Cell(*room, w)) for room in dict.fromkeys(path.rooms)]
    page = Page(budget, sum(room.in_sight for room in rooms), remarks=hidden_in(rooms))
    stops = counted(len(path.rooms), "stop")
    page.add(plain_line(f"path {quoted(path.name)}: {stops} at w={w:+}, echo {path.echo_count}"))
    tour(db, page, [_stop(f"at {r.name}", db, agent, r, budget) for r in rooms])
    return page.finish()


def tour(db: Connection, page: Page, stops: Sequence[Stop], *, valences: bool = True) -> None:
    """Add notes under their stops' headings. Every stop gets a turn before any gets another."""
    share = page.room // 2 if sum(len(stop.ties) for stop in stops) > 1 else page.room * 3 // 4
    turns = zip_longest(*([(at, tie) for tie in stop.ties] for at, stop in enumerate(stops)))
    stop_of: dict[int, int] = {}
    headed = set()
    misfits = 0
    for at, tie in (entry for turn in turns for entry in turn if entry):
        tag = f"{'bad ' * (tie.w < 0)}w={tie.w:+}" if valences else ""
        lines = []
        with page.skipping_damage():
            note = note_of(db, tie)
            if stops[at].plan not in (None, tie.plan):
                tag = f"(from {note.plan})"
            lines.append(note_line(note, share, tag=tag))
        if not lines:
            continue
        if stops[at].heading and at not in headed:
            lines.insert(0, plain_line(quoted(stops[at].heading)))
        if sum(line.tokens for line in lines) <= page.room:
            headed.add(at)
            for line in lines:
                page.add(line)
                stop_of[id(line)] = at
        elif (misfits := misfits + 1) == _MISFITS:
            break
    page.sort(lambda line: stop_of.get(id(line), -1))


def handed_over(agent: Agent, path: str, budget: int, seen: Collection[str] = ()) -> Slice:
    """What every plan knows of a file, for an agent that has just opened it. Often nothing.

    `seen` holds the oids, as replies show them, of notes to leave out. It writes nothing.
    """
    with agent.engine.database.reading() as db:
        plan = plan_id(db, agent)
        fresh = [
            tie
            for tie in known_of(db, [path], plan)
            if tie.w > 0
            and tie.source not in ("request", "todo")
            and objects.oid_at(db, tie.object)[: objects.SHORT_OID] not in seen
        ]
        if not fresh:
            return Slice("", 0, [], answered=False)
        page = Page(budget, len(fresh))
        tour(db, page, [Stop(f"known of {path}:", fresh, plan or 0)], valences=False)
    return page.finish()


def _stop(heading: str, db: Connection, agent: Agent, room: Place, most: int) -> Stop:
    plan, cell = plan_id(db, agent), room.cell
    held = in_sight(db, cell.room, plan, cell.w, most)
    held += from_elsewhere(db, plan, cell, room.paths)
    return Stop(heading, sorted(held, key=lambda tie: tie.source in ("edit", "run")), plan or 0)
