"""A slice of the lattice: the 3-flat of one valence, cut by month, by principle and by echo."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from fourdmem.engine import Agent, Engine
from fourdmem.errors import BadInputError
from fourdmem.holographic.periods import read_period
from fourdmem.lattice import Cell, project, scale
from fourdmem.lattice.projection import Point
from fourdmem.palace.rooms import DESCRIBED_BY, IN_ROOM, counted, describe, plan_id, spell
from fourdmem.palace.sight import Stop, tour
from fourdmem.palace.words import key_words, overlap, words_of_notes
from fourdmem.render.lines import plain_line
from fourdmem.render.page import Page
from fourdmem.results import Slice
from fourdmem.storage import objects, paths, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room
from fourdmem.storage.principles import MAX_PRINCIPLE_BYTES, PRINCIPLE
from fourdmem.storage.schema import TICKS_PER_SECOND
from fourdmem.storage.ties import Tie
from fourdmem.text import checked_bytes

_CLOSE = 0.25
"""The cosine from which a note counts as close to a principle."""
_LEAST_TOKENS = 6
"""No note's line is shorter, which bounds how many are worth reading."""
_NEWEST_FIRST = "ORDER BY time DESC, id DESC"


class Cut(NamedTuple):
    w: int
    epoch: str | None
    principle: str | None
    echo: int


class FlatRoom(NamedTuple):
    cell: Cell
    point: Point
    notes: int
    words: list[str]
    """Empty for a room too far down the list to be shown."""


class Flat(NamedTuple):
    w: int
    scale: float
    rooms: list[FlatRoom]
    """Every room of the flat that holds a note, whether or not the budget let it be shown."""
    shown: Slice


class _Condition(NamedTuple):
    """Which ties are in the flat, in SQL."""

    sql: str
    values: tuple[object, ...]


def flat(agent: Agent, cut: Cut, budget: int) -> Flat:
    factor, database = scale(cut.w), agent.engine.database
    if cut.echo < 0:
        raise BadInputError(f"an echo is 0 or more, not {cut.echo}")
    with database.reading() as db:
        plan = plan_id(db, agent)
        inside = _condition(db, plan, cut)
        counts = _counts(db, inside, cut.w)
        remarks = _elsewhere(db, plan, cut.w, counts.total())
        if cut.principle is None:
            leading = _newest(db, inside, counts, 1 + max(budget, 0) // _LEAST_TOKENS)
    if cut.principle is not None:
        leading = defaultdict(list)
        for tie in _close_to(agent.engine, cut.principle, inside):
            leading[Cell(tie.x, tie.y, tie.z, tie.w)].append(tie)
        counts = Counter({cell: len(held) for cell, held in leading.items()})
    page = Page(budget, counts.total(), remarks=remarks)
    size = f"{counted(counts.total(), 'note')} in {counted(len(counts), 'room')}"
    page.add(plain_line(f"slice w={cut.w:+}, scale {factor:.3g}: {size}"))
    with database.reading() as db:
        rooms = [
            FlatRoom(cell, project(cell), counts[cell], _words(db, leading.get(cell, [])))
            for cell in dict.fromkeys([*leading, *counts])
        ]
        stops = zip(rooms, leading.values(), strict=False)
        tour(db, page, [Stop(_heading(room), held) for room, held in stops])
    return Flat(cut.w, factor, rooms, page.finish())


def _words(db: Connection, held: list[Tie]) -> list[str]:
    if not held:
        return []
    return describe(words_of_notes(db, [tie.object for tie in held[:DESCRIBED_BY]]).values())


def _heading(room: FlatRoom) -> str:
    point = ",".join(f"{coordinate:.3g}" for coordinate in room.point)
    return f"at {spell(room.cell.room)} -> {point} {' '.join(room.words)}"


def _condition(db: Connection, plan: int | None, cut: Cut) -> _Condition:
    during = [] if cut.epoch is None else [at * TICKS_PER_SECOND for at in read_period(cut.epoch)]
    sql = f"plan = ? AND w = ? AND NOT retired {'AND time >= ? AND time < ?' * bool(during)}"
    if cut.echo:
        echoing = (path for path in paths.every(db) if path.echo_count >= cut.echo)
        rooms = ", ".join({f"'{spell(room)}'" for path in echoing for room in path.rooms})
        sql += f" AND x || ',' || y || ',' || z IN ({rooms})"
    return _Condition(sql, (plan, cut.w, *during))


def _counts(db: Connection, inside: _Condition, w: int) -> Counter[Cell]:
    rows = db.execute(
        "SELECT x, y, z, count(*) FROM ties INDEXED BY ties_by_room"
        f" WHERE {inside.sql} GROUP BY z, x, y",
        inside.values,
    )
    return Counter({Cell(x, y, z, w): count for x, y, z, count in rows})


def _newest(
    db: Connection, inside: _Condition, counts: Counter[Cell], most: int
) -> dict[Cell, list[Tie]]:
    """The `most` rooms with the newest notes, each with as many of its newest as could be shown."""
    if not counts:
        return {}
    w, wanted = next(iter(counts)).w, min(most, len(counts))
    rooms: dict[Room, None] = {}
    # The sign lets the index give the ties in order, so that only the newest are read.
    query = f"SELECT x, y, z FROM ties WHERE {inside.sql} AND w > 0 = ? {_NEWEST_FIRST}"
    for room in db.execute(query, (*inside.values, w > 0)):
        rooms[room] = None
        if len(rooms) == wanted:
            break
    # Rooms take turns, so none shows more than those that have run out leave to it.
    turns = max(most - wanted + 1, DESCRIBED_BY)
    clauses = f"{IN_ROOM} AND {inside.sql} {_NEWEST_FIRST} LIMIT ?"
    return {
        Cell(*room, w): ties.select(db, clauses, *room, *inside.values, min(turns, 2**31))
        for room in rooms
    }


def _elsewhere(db: Connection, plan: int | None, w: int, found: int) -> list[str]:
    """Where the notes are that this slice does not hold."""
    (others,) = db.execute(
        "SELECT count(*) FROM ties WHERE plan IN (SELECT id FROM plans WHERE id IS NOT ?)"
        " AND w = ? AND NOT retired",
        (plan, w),
    ).fetchone()
    remarks = [f"{others} in other plans"] if others else []
    if not found:
        rows = db.execute(
            "SELECT DISTINCT w FROM ties WHERE plan = ? AND NOT retired ORDER BY w", (plan,)
        )
        if valences := ",".join(f"{valence:+}" for (valence,) in rows):
            remarks.append(f"this plan has notes at w={valences}")
    return remarks


def _close_to(engine: Engine, principle: str, inside: _Condition) -> list[Tie]:
    """The closest first. Where there is no embedding, a shared key word makes a note close."""
    checked_bytes(principle, "the principle", MAX_PRINCIPLE_BYTES)
    with engine.database.reading() as db:
        found = ties.select(db, f"{inside.sql} {_NEWEST_FIRST}", *inside.values)
        words = words_of_notes(db, [tie.object for tie in found])
        if re.fullmatch(r"(?=.*\d)[0-9a-fA-F]+|[0-9a-fA-F]{8,}", principle):
            principle = objects.get(db, objects.resolve(db, principle, PRINCIPLE)).text
    its_words = key_words(principle)
    closeness = {note: overlap(its_words, theirs) for note, theirs in words.items()}
    if model := engine.model():
        asked = model.embed_one(principle)
        with engine.database.reading() as db:
            vectors = engine.index.vectors_of(db, model, list(words))
        closeness |= {note: float(vector @ asked) - _CLOSE for note, vector in vectors.items()}
    close = [tie for tie in found if closeness[tie.object] > 0]
    return sorted(close, key=lambda tie: -closeness[tie.object])
