"""What a room holds, as one agent sees it, without reading any note."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fourdmem.engine import Agent
from fourdmem.lattice import Cell
from fourdmem.palace.files import known_of
from fourdmem.storage import citations, places, plans
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room
from fourdmem.storage.ties import Tie

IN_ROOM = "x = ? AND y = ? AND z = ? AND NOT retired"
_ROOM_WORDS = 3
DESCRIBED_BY = 16
_NAMES_SHOWN = 3


class Survey(NamedTuple):
    cell: Cell
    landmarks: list[str]
    words: list[str]
    """A few words that describe the notes in sight."""
    in_sight: int
    """Notes of the current plan at or above the cell's valence."""
    below: int
    other_plans: int
    paths: list[str]
    """The file or folder whose room this is. What every plan knows of it is in sight."""

    @property
    def name(self) -> str:
        names = (f'"{name}"' for name in self.landmarks[:_NAMES_SHOWN])
        return " ".join([spell(self.cell.room), *self.paths[:_NAMES_SHOWN], *names])

    @property
    def summary(self) -> str:
        about = f" on {', '.join(self.words)}" if self.words else ""
        return f"at {self.name} w={self.cell.w:+}: {counted(self.in_sight, 'note')}{about}"


def hidden_in(rooms: Sequence[Survey]) -> list[str]:
    counts = {
        "below your valence": sum(room.below for room in rooms),
        "in other plans": sum(room.other_plans for room in rooms),
    }
    return [f"{count} {where}" for where, count in counts.items() if count]


def spell(room: Room) -> str:
    return ",".join(map(str, room))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def plan_id(db: Connection, agent: Agent) -> int | None:
    plan = plans.find(db, agent.goal)
    return plan.id if plan else None


def survey(db: Connection, agent: Agent, cell: Cell) -> Survey:
    plan = plan_id(db, agent)
    everyone, ours, in_sight = db.execute(
        "SELECT count(*), count(*) FILTER (WHERE plan = ?1),"
        f" count(*) FILTER (WHERE plan = ?1 AND w >= ?2) FROM ties WHERE {IN_ROOM}",
        (plan, cell.w, *cell.room),
    ).fetchone()
    latest = db.execute(
        f"SELECT words FROM ties JOIN codes USING (object) WHERE {IN_ROOM} AND plan = ? AND w >= ?"
        " ORDER BY id DESC LIMIT ?",
        (*cell.room, plan, cell.w, DESCRIBED_BY),
    )
    words = describe(words.split() for (words,) in latest)
    names = [mark.name for mark in places.landmarks(db, "(x, y, z) = (?, ?, ?)", *cell.room)]
    below, others = ours - in_sight, everyone - ours
    if paths := citations.paths_at(db, cell.room):
        for tie in from_elsewhere(db, plan, cell, paths):
            in_sight += 1
            others -= tie.plan != plan and (tie.x, tie.y, tie.z) == cell.room
    return Survey(cell, names, words, in_sight, below, others, paths)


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


def floor(db: Connection, agent: Agent) -> dict[Room, int]:
    """How many notes the agent would see in each room of its floor that has any."""
    cell = agent.position.cell
    rows = db.execute(
        "SELECT x, y, z, count(*) FROM ties INDEXED BY ties_by_room"
        " WHERE z = ? AND plan = ? AND w >= ? AND NOT retired GROUP BY x, y",
        (cell.z, plan_id(db, agent), cell.w),
    )
    return {(x, y, z): count for x, y, z, count in rows}
