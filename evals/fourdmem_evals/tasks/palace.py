"""Do related notes gather? How often a note's room-mates come from its own episode."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import chdir
from hashlib import sha256
from typing import NamedTuple

from fourdmem.lattice import X_SIZE, Y_SIZE, Z_SIZE
from fourdmem.storage.places import Room
from fourdmem_evals.datasets import DataSet
from fourdmem_evals.results import US, Measured, Score
from fourdmem_evals.scratch import scratch_memory
from fourdmem_evals.stats import share

BY_HASH = "placement by hash"
_ONE_GOAL = "keep the notes of many tasks"


class Item(NamedTuple):
    text: str
    goal: str
    episode: str | None
    """None for junk, which is no episode's own: it is stored, and counts as a stranger."""


class Placed(NamedTuple):
    episode: str | None
    oid: str
    room: Room


def run(data: DataSet) -> Measured:
    items = _items(data)
    # Order and goal both give the episode away. Without them, only the text can.
    mixed = sorted(items, key=lambda item: sha256(item.text.encode()).digest())
    scores: list[Score] = []
    for condition, stored in (
        ("as stored", items),
        ("shuffled", [item._replace(goal=_ONE_GOAL) for item in mixed]),
    ):
        placed = _place(stored)
        scores += _scores(condition, US, placed)
        scores += _scores(condition, BY_HASH, [_by_hash(note) for note in placed])
    return Measured(scores)


def _items(data: DataSet) -> list[Item]:
    """Each text once, in an episode where it is a good note if there is one."""
    items = [
        Item(note.text("text"), episode.text("goal"), episode.place if good else None)
        for episode in data.records
        for note in episode.records("notes")
        for good in [note.text("kind", "good") == "good"]
    ]
    chosen: dict[str, int] = {}
    for at, item in sorted(enumerate(items), key=lambda pair: pair[1].episode is None):
        chosen.setdefault(item.text, at)
    if not any(item.episode for item in items):
        raise data.records[0].error("begins a data set that has no good notes")
    return [items[at] for at in sorted(chosen.values())]


def _place(items: list[Item]) -> list[Placed]:
    placed = []
    # Elsewhere, a note that names a file of the working folder would go to that file's room.
    with scratch_memory() as memory, chdir(memory.status().store):
        for item in items:
            memory.agent.goal = item.goal
            note = memory.store(item.text)
            placed.append(Placed(item.episode, note.oid, note.cell.room))
    return placed


def _by_hash(note: Placed) -> Placed:
    x, y, z = bytes.fromhex(note.oid)[:3]
    return note._replace(room=(x % X_SIZE, y % Y_SIZE, z % Z_SIZE))


def _scores(condition: str, system: str, placed: list[Placed]) -> Iterator[Score]:
    """A room for each note would win the first figure, and one room for all the second."""
    rooms: dict[Room, Counter[str | None]] = defaultdict(Counter)
    for note in placed:
        rooms[note.room][note.episode] += 1
    rows = [
        (rooms[room][episode] - 1, rooms[room].total() - 1, episode)
        for episode, _, room in placed
        if episode
    ]
    if shared := [(own / mates, episode) for own, mates, episode in rows if mates]:
        values, episodes = zip(*shared, strict=True)
        yield share(f"room-mates from the own episode, {condition}", system, values, episodes)
    found = [own > 0 for own, _, _ in rows]
    metric = f"notes with such a room-mate, {condition}"
    yield share(metric, system, found, [episode for *_, episode in rows])
