"""What a room holds, as one agent sees it, without reading any note."""

from collections import Counter
from collections.abc import Iterable, Sequence

from fourdmem.engine import Agent
from fourdmem.lattice import Cell
from fourdmem.palace.files import known_of
from fourdmem.palace.results import Place
from fourdmem.storage import citations, places, plans, rooms
from fourdmem.storage.database import Connection
from fourdmem.storage.ties import Tie

_ROOM_WORDS = 3
DESCRIBED_BY = 16


def hidden_in(seen: Sequence[Place]) -> list[str]:
    counts = {
        "below your valence": sum(room.below for room in seen),
        "in other plans": sum(room.other_plans for room in seen),
    }
    return [f"{count} {where}" for where, count in counts.items() if count]


def plan_id(db: Connection, agent: Agent) -> int | None:
    plan = plans.find(db, agent.goal)
    return plan.id if plan else None


def place_at(db: Connection, agent: Agent, cell: Cell) -> Place:
    plan = plan_id(db, agent)
    everyone, ours, in_sight = rooms.counts(db, cell.room, plan, cell.w)
    words = describe(rooms.words_in_sight(db, cell.room, plan, cell.w, DESCRIBED_BY))
    names = [mark.name for mark in places.landmarks(db, "(x, y, z) = (?, ?, ?)", *cell.room)]
    below, others = ours - in_sight, everyone - ours
    if paths := citations.paths_at(db, cell.room):
        for tie in from_elsewhere(db, plan, cell, paths):
            in_sight += 1
            others -= tie.plan != plan and (tie.x, tie.y, tie.z) == cell.room
    return Place(cell, names, words, in_sight, below, others, paths)


def from_elsewhere(db: Connection, plan: int | None, cell: Cell, paths: list[str]) -> list[Tie]:
    """The notes in sight that cite the room's code, but lie in another plan or another room."""
    return [
        tie
        for tie in known_of(db, paths, plan)
        if tie.w >= cell.w and (tie.plan, tie.x, tie.y, tie.z) != (plan, *cell.room)
    ]


def describe(key_words: Iterable[list[str]]) -> list[str]:
    """The words that most of these notes have among their key words."""
    counts = Counter(word for words in key_words for word in words)
    return [word for word, _ in counts.most_common(_ROOM_WORDS)]
