"""Moving an agent: by a step, to a place, or along a saved path."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from fourdmem import lattice
from fourdmem.engine import Agent
from fourdmem.errors import BadInputError
from fourdmem.lattice import Cell
from fourdmem.palace.landmarks import locate, meant, tidied
from fourdmem.palace.results import Arrival, Followed, Place, Route
from fourdmem.palace.rooms import place_at
from fourdmem.storage import paths, places
from fourdmem.storage.paths import PathRow
from fourdmem.storage.places import Room

SPELLED_OUT = {"north": "n", "south": "s", "east": "e", "west": "w", "u": "up", "d": "down"}


def move(agent: Agent, onward: Callable[[Cell], Cell]) -> Place:
    database = agent.engine.database
    # The connection is held past the commit, so that the agent moves only if the store did.
    with database.connected(create=True):
        with database.writing() as db:
            position = agent.position
            cell = onward(position.cell)
            places.move(db, agent.name, cell, agent.engine.now())
            found = place_at(db, agent, cell)
        agent.position = position.moved_to(cell)
    return found


def step(agent: Agent, direction: str) -> Place:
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
        room = replace(room, paths=[destination.path])
    return Arrival(room, destination.taken_as)


def save_path(agent: Agent, name: str, stops: Sequence[Room]) -> Route:
    engine, name = agent.engine, tidied(name, "path")
    with engine.database.connected():
        cell, trail = agent.position
        if not stops and len(trail) == 1:
            raise BadInputError("no rooms were walked since the last path: walk, or name the stops")
        with engine.database.writing() as db:
            paths.save(db, name, stops or trail, engine.now())
            places.move(db, agent.name, cell, engine.now(), afresh=True)
            saved = paths.get(db, name)
        agent.position = places.arrived_at(cell)
    return route_of(saved)


def follow(agent: Agent, name: str, budget: int) -> Followed:
    """Recall along the path, raise its echo, and leave the agent at its end."""
    from fourdmem.palace.sight import along

    engine = agent.engine
    with engine.database.reading() as db:
        path = paths.get(db, meant(name, paths.names(db), "path"))
        path = path._replace(echo_count=path.echo_count + 1)
        seen = along(db, agent, path, budget)
    with engine.database.writing() as db:
        paths.echo(db, path, engine.now())
    move(agent, lambda cell: Cell(*path.rooms[-1], cell.w))
    return Followed(route_of(path), seen)


def route_of(path: PathRow) -> Route:
    return Route(path.name, path.oid, path.rooms, path.echo_count)
