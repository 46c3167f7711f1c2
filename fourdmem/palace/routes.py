"""Saving a path, and following one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fourdmem.engine import Agent
from fourdmem.errors import BadInputError
from fourdmem.lattice import Cell
from fourdmem.palace.moves import move
from fourdmem.palace.names import meant, tidied
from fourdmem.storage import paths, places
from fourdmem.storage.paths import Path
from fourdmem.storage.places import Room

if TYPE_CHECKING:
    from fourdmem.results import Slice


def save(agent: Agent, name: str, stops: Sequence[Room]) -> Path:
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
    return saved


def follow(agent: Agent, name: str, budget: int) -> tuple[Path, "Slice"]:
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
    return path, seen
