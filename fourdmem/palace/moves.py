"""Moving an agent."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fourdmem import lattice
from fourdmem.engine import Agent
from fourdmem.lattice import Cell
from fourdmem.palace.landmarks import locate
from fourdmem.palace.rooms import Survey, survey
from fourdmem.storage import places

SPELLED_OUT = {"north": "n", "south": "s", "east": "e", "west": "w", "u": "up", "d": "down"}


class Arrival(NamedTuple):
    room: Survey
    taken_as: str | None
    """The landmark that a mistyped name was read as."""


def move(agent: Agent, onward: Callable[[Cell], Cell]) -> Survey:
    database = agent.engine.database
    # The connection is held past the commit, so that the agent moves only if the store did.
    with database.connected(create=True):
        with database.writing() as db:
            position = agent.position
            cell = onward(position.cell)
            places.move(db, agent.name, cell, agent.engine.now())
            found = survey(db, agent, cell)
        agent.position = position.moved_to(cell)
    return found


def step(agent: Agent, direction: str) -> Survey:
    word = direction.strip().lower()
    onward = partial(lattice.step, direction=SPELLED_OUT.get(word, word))
    onward(agent.position.cell)  # so that a step which is refused makes no store
    return move(agent, onward)


def go(agent: Agent, target: str) -> Arrival:
    with agent.engine.database.reading() as db:
        destination = locate(db, agent, target)
    room = move(agent, lambda _: destination.cell)
    if destination.path and not room.paths:
        # No note cites it yet, so this is only the room that it would get.
        room = room._replace(paths=[destination.path])
    return Arrival(room, destination.taken_as)
