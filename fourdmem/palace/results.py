"""What the palace's methods return. All are exported from `fourdmem`."""

from dataclasses import dataclass

from fourdmem.lattice import Cell
from fourdmem.lattice.projection import Point
from fourdmem.results import Slice
from fourdmem.storage.places import Room
from fourdmem.text import counted

_NAMES_SHOWN = 3


@dataclass(frozen=True)
class Place:
    """What a room holds, as one agent sees it."""

    cell: Cell
    """The room, and the valence that it is seen from."""
    landmarks: list[str]
    """The names that it was given."""
    words: list[str]
    """A few words that describe the notes in sight."""
    in_sight: int
    """How many of the current plan's notes lie at or above that valence."""
    below: int
    """How many lie below it."""
    other_plans: int
    """How many notes of other plans are out of sight."""
    paths: list[str]
    """The file or folder whose room this is. What every plan knows of it is in sight."""

    @property
    def name(self) -> str:
        """Its coordinates and its names."""
        names = (f'"{name}"' for name in self.landmarks[:_NAMES_SHOWN])
        return " ".join([spell(self.cell.room), *self.paths[:_NAMES_SHOWN], *names])

    @property
    def summary(self) -> str:
        """The line that a move prints."""
        about = f" on {', '.join(self.words)}" if self.words else ""
        return f"at {self.name} w={self.cell.w:+}: {counted(self.in_sight, 'note')}{about}"


@dataclass(frozen=True)
class Arrival:
    """Where `go` led."""

    room: Place
    """What is there."""
    taken_as: str | None
    """The landmark that a mistyped name was read as."""


@dataclass(frozen=True)
class Look:
    """What `look` saw."""

    room: Place
    """The counts."""
    shown: Slice
    """The notes."""


@dataclass(frozen=True)
class Landmark:
    """A room that has a name."""

    name: str
    """As it was spelled."""
    room: Room
    """Its x, y and z."""
    before: Room | None = None
    """From `mark`: another room that had the name until then."""


@dataclass(frozen=True)
class Route:
    """A saved path through the palace."""

    name: str
    """As it was spelled."""
    oid: str
    """The hash of its rooms."""
    rooms: list[Room]
    """Its stops, in order."""
    echo_count: int
    """How often these rooms were followed in this order, under any name."""


@dataclass(frozen=True)
class Followed:
    """What `follow` did."""

    path: Route
    """With its new echo."""
    shown: Slice
    """The notes along it."""


@dataclass(frozen=True)
class FlatRoom:
    """One room of a `Flat`."""

    cell: Cell
    """Where it lies."""
    point: Point
    """Its projection into three dimensions."""
    notes: int
    """How many it holds."""
    words: list[str]
    """A few that describe them. Empty for a room too far down the list to be shown."""


@dataclass(frozen=True)
class Flat:
    """All rooms at one valence."""

    w: int
    """The valence."""
    scale: float
    """By how much the projection enlarges it."""
    rooms: list[FlatRoom]
    """Every room that holds a note, whether or not the budget let it be shown."""
    shown: Slice
    """As many of the notes as fit."""


@dataclass(frozen=True)
class Move:
    """A step that `reorganize` made a note take."""

    oid: str
    """The note."""
    origin: Room
    """Where it lay."""
    destination: Room
    """Where it lies now."""


def spell(room: Room) -> str:
    """A room as users write it."""
    return ",".join(map(str, room))
