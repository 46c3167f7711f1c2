"""`gc`: reorganize the palace, pack the loose notes, and give the space back."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fourdmem.engine import Engine
from fourdmem.errors import DamagedError
from fourdmem.palace.strays import reorganize
from fourdmem.storage import objects
from fourdmem.storage.cleanup import scrub_if_due, tidy, upkeep_lock
from fourdmem.storage.location import DATABASE_NAME
from fourdmem.storage.packs.reader import FOLDER_NAME
from fourdmem.storage.repack import pack_loose


@dataclass(frozen=True)
class Collected:
    """What `gc` did."""

    packed: int = 0
    """How many loose notes went into packs."""
    moved: int = 0
    """How many notes moved to another room."""
    packs: int = 0
    """How many packs the store has now."""
    bytes_before: int = 0
    """The size of the store's files before."""
    bytes_after: int = 0
    """Their size now."""


def collect(engine: Engine) -> Collected:
    database = engine.database
    if not database.exists():
        return Collected()
    with upkeep_lock(database):
        before = _size(database.folder)
        scrub_if_due(database)
        moved = 0
        with suppress(DamagedError):
            moved = len(reorganize(engine))
        packed = pack_loose(database)
        tidy(database)
        with database.reading() as db:
            packs = len(objects.listed_packs(db))
        return Collected(packed, moved, packs, before, _size(database.folder))


def _size(folder: Path) -> int:
    files = [*folder.glob(f"{FOLDER_NAME}/*"), folder / DATABASE_NAME, *folder.glob("*-wal")]
    return sum(file.stat().st_size for file in files)
