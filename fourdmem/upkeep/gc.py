"""`gc`: reorganize the palace, pack the loose notes, and give the space back."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fourdmem.engine import Engine
from fourdmem.errors import DamagedError
from fourdmem.palace.strays import reorganize
from fourdmem.storage.cleanup import scrub_if_due, tidy, upkeep_lock
from fourdmem.storage.database import DATABASE_NAME
from fourdmem.storage.packs.names import FOLDER_NAME
from fourdmem.storage.packs.repack import pack_loose


class Collected(NamedTuple):
    packed: int = 0
    moved: int = 0
    packs: int = 0
    bytes_before: int = 0
    bytes_after: int = 0


def collect(engine: Engine) -> Collected:
    database = engine.database
    if not database.file.exists():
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
            packs = len(db.shelf.packs())
        return Collected(packed, moved, packs, before, _size(database.folder))


def _size(folder: Path) -> int:
    files = [*folder.glob(f"{FOLDER_NAME}/*"), folder / DATABASE_NAME, *folder.glob("*-wal")]
    return sum(file.stat().st_size for file in files)
