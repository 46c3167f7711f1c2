"""A slice of the lattice: the 3-flat of one valence, cut by month, by principle and by echo."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from fourdmem.engine import Agent, Engine
from fourdmem.errors import BadInputError
from fourdmem.holographic.periods import read_period
from fourdmem.lattice import Cell, project, scale
from fourdmem.palace.results import Flat, FlatRoom, spell
from fourdmem.palace.rooms import DESCRIBED_BY, describe, plan_id
from fourdmem.palace.sight import Stop, tour
from fourdmem.palace.words import key_words, overlap
from fourdmem.render.lines import plain_line
from fourdmem.render.page import Page
from fourdmem.storage import objects, paths
from fourdmem.storage.database import Connection
from fourdmem.storage.principles import MAX_PRINCIPLE_BYTES, PRINCIPLE
from fourdmem.storage.rooms import Level, words_of_notes
from fourdmem.storage.schema import TICKS_PER_SECOND
from fourdmem.storage.ties import Tie
from fourdmem.text import checked_bytes, counted

_CLOSE = 0.25
"""The cosine from which a note counts as close to a principle."""
_LEAST_TOKENS = 6
"""No note's line is shorter, which bounds how many are worth reading."""


class Cut(NamedTuple):
    w: int
    epoch: str | None
    principle: str | None
    echo: int


def flat(agent: Agent, cut: Cut, budget: int) -> Flat:
    factor, database = scale(cut.w), agent.engine.database
    if cut.echo < 0:
        raise BadInputError(f"an echo is 0 or more, not {cut.echo}")
    with database.reading() as db:
        level = _level(db, plan_id(db, agent), cut)
        counts = Counter({Cell(*room, cut.w): count for room, count in level.counts(db).items()})
        remarks = _elsewhere(db, level, counts.total())
        if cut.principle is None:
            leading = _newest(db, level, len(counts), 1 + max(budget, 0) // _LEAST_TOKENS)
    if cut.principle is not None:
        leading = defaultdict(list)
        for tie in _close_to(agent.engine, cut.principle, level):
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


def _level(db: Connection, plan: int | None, cut: Cut) -> Level:
    during = [] if cut.epoch is None else [at * TICKS_PER_SECOND for at in read_period(cut.epoch)]
    if not cut.echo:
        return Level(plan, cut.w, during)
    echoing = (path for path in paths.every(db) if path.echo_count >= cut.echo)
    return Level(plan, cut.w, during, {room for path in echoing for room in path.rooms})


def _newest(db: Connection, level: Level, rooms: int, most: int) -> dict[Cell, list[Tie]]:
    """The `most` rooms with the newest notes, each with as many of its newest as could be shown."""
    wanted = min(most, rooms)
    # Rooms take turns, so none shows more than those that have run out leave to it.
    turns = max(most - wanted + 1, DESCRIBED_BY)
    leading = level.newest_rooms(db, wanted) if wanted else []
    return {Cell(*room, level.w): level.newest(db, room, turns) for room in leading}


def _elsewhere(db: Connection, level: Level, found: int) -> list[str]:
    """Where the notes are that this slice does not hold."""
    others = level.in_other_plans(db)
    remarks = [f"{others} in other plans"] if others else []
    if not found and (valences := ",".join(f"{w:+}" for w in level.valences(db))):
        remarks.append(f"this plan has notes at w={valences}")
    return remarks


def _close_to(engine: Engine, principle: str, level: Level) -> list[Tie]:
    """The closest first. Where there is no embedding, a shared key word makes a note close."""
    checked_bytes(principle, "the principle", MAX_PRINCIPLE_BYTES)
    with engine.database.reading() as db:
        found = level.newest(db)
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
