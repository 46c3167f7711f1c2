"""The palace: where notes lie, and how an agent walks among them.

Moves need no tokenizer and looking needs no numpy, so each method imports what it needs.
"""

from collections.abc import Sequence

from fourdmem import lattice
from fourdmem.engine import Agent
from fourdmem.palace import landmarks, moves
from fourdmem.palace.results import Arrival, Flat, Followed, Landmark, Look, Move, Place, Route
from fourdmem.palace.rooms import plan_id
from fourdmem.storage import paths, places, principles
from fourdmem.storage.places import Room
from fourdmem.storage.principles import Principle, standing
from fourdmem.storage.rooms import floor
from fourdmem.text import DEFAULT_BUDGET, checked_bytes


class Palace:
    """The palace as one agent walks it.

    A place is a landmark, a file or folder, `x,y,z[,w]` or a note's oid.
    """

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._engine = agent.engine

    @property
    def cell(self) -> lattice.Cell:
        """Where the agent stands."""
        return self._agent.position.cell

    def go(self, place: str) -> Arrival:
        """Go to that place."""
        return moves.go(self._agent, place)

    def step(self, direction: str) -> Place:
        """Go one room `n`, `s`, `e`, `w`, `up` or `down`."""
        return moves.step(self._agent, direction)

    def ascend(self) -> Place:
        """Raise the agent's valence by one, to see only surer notes."""
        return moves.move(self._agent, lattice.ascend)

    def descend(self) -> Place:
        """Lower the agent's valence by one. Below 0 lies the junk."""
        return moves.move(self._agent, lattice.descend)

    def room_of(self, place: str) -> Room:
        """The room of that place, without going there."""
        with self._engine.database.reading() as db:
            return landmarks.locate(db, self._agent, place).cell.room

    def mark(self, name: str) -> Landmark:
        """Name this room."""
        return landmarks.mark(self._agent, name)

    def landmarks(self) -> list[Landmark]:
        """The rooms that have names."""
        with self._engine.database.reading() as db:
            return [Landmark(*row) for row in places.landmarks(db)]

    def floor(self) -> dict[Room, int]:
        """How many notes are in sight in each room of this floor that has any."""
        with self._engine.database.reading() as db:
            return floor(db, self.cell.z, plan_id(db, self._agent), self.cell.w)

    def look(self) -> Look:
        """This room's notes, in at most 256 tokens."""
        from fourdmem.palace.sight import look

        return look(self._agent)

    def slice(
        self,
        w: int | None = None,
        *,
        epoch: str | None = None,
        principle: str | None = None,
        echo: int = 0,
        budget: int = DEFAULT_BUDGET,
    ) -> Flat:
        """The current plan's notes at one valence, by default the agent's."""
        from fourdmem.palace.flats import Cut, flat

        cut = Cut(self.cell.w if w is None else w, epoch, principle, echo)
        return flat(self._agent, cut, budget)

    def save_path(self, name: str, stops: Sequence[str] = ()) -> Route:
        """Through these places or, with none, the rooms walked since the last path was saved."""
        return moves.save_path(self._agent, name, [self.room_of(stop) for stop in stops])

    def paths(self) -> list[Route]:
        """The saved paths."""
        with self._engine.database.reading() as db:
            return [moves.route_of(row) for row in paths.every(db)]

    def follow(self, name: str, *, budget: int = DEFAULT_BUDGET) -> Followed:
        """Recall along a saved path, and stay at its end."""
        return moves.follow(self._agent, name, budget)

    def assert_principle(self, text: str) -> Principle:
        """Keep a rule that holds under every goal."""
        checked_bytes(text, "the principle", principles.MAX_PRINCIPLE_BYTES)
        with self._engine.database.writing() as db:
            return principles.assert_principle(db, text, self._engine.now())

    def retract_principle(self, oid: str) -> Principle:
        """Withdraw a principle, named by its id or its text."""
        with self._engine.database.reading() as db:
            stored = principles.named(db, oid)
        with self._engine.database.writing() as db:
            return principles.retract(db, stored, self._engine.now())

    def principles(self) -> list[Principle]:
        """The principles in force."""
        with self._engine.database.reading() as db:
            return standing(db)

    def reorganize(self) -> list[Move]:
        """Move stray notes one step toward similar ones."""
        from fourdmem.palace.strays import reorganize

        return reorganize(self._engine)
