"""Which packs to write, so that they stay few and yet little is written twice.

Packs hold disjoint ranges of ids. New notes form a run at the end, which swallows the pack
before it unless that is much the heavier, so a note is rewritten a logarithmic number of times.
Everything here needs the upkeep lock.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from fourdmem.lattice import hilbert_encode
from fourdmem.storage import events, objects, ties
from fourdmem.storage.database import Connection, Database
from fourdmem.storage.packs.reader import Pack, lost
from fourdmem.storage.packs.writer import write_pack

MAX_SPAN = 16_384
MAX_WEIGHT = 128 * 1024 * 1024
"""These two bound the memory that `gc` takes, and the work of rewriting a pack for `forget`."""
_LIGHT = 256 * 1024


@dataclass
class Run:
    """A range of ids that is, or is to be, one pack."""

    first: int
    last: int
    weight: int
    packs: list[Pack] = field(default_factory=list)
    loose: list[int] = field(default_factory=list)

    def fits_with(self, later: "Run") -> bool:
        return later.last - self.first < MAX_SPAN and self.weight + later.weight <= MAX_WEIGHT

    def swallow(self, later: "Run") -> None:
        self.last = max(self.last, later.last)
        self.weight += later.weight
        self.packs += later.packs
        self.loose += later.loose


def pack_loose(database: Database) -> int:
    """Move the loose notes into packs, and say how many moved. Damage stays where it is."""
    with database.reading() as db:
        notes = (objects.intact(db, id_) for id_ in objects.loose_of_type(db, objects.NOTE))
        weights = {note.id: len(note.data) for note in notes if note}
        runs = planned(objects.listed_packs(db), weights, lambda pack: _is_whole(db, pack))
    for run in runs:
        with database.reading() as db:
            ids = sorted(set(run.loose).union(*(pack.ids() for pack in run.packs)))
            members, order = [objects.get(db, id_) for id_ in ids], _hilbert_keys(db, ids)
        pack = write_pack(db.packs.folder, members, order)
        with database.writing() as db:
            objects.swap_packs(db, run.packs, [pack])
            objects.drop_loose(db, run.loose)
    return sum(len(run.loose) for run in runs)


def planned(
    packs: Iterable[Pack], loose: dict[int, int], is_whole: Callable[[Pack], bool]
) -> list[Run]:
    """The runs to write. `loose` gives each loose note's weight."""
    pieces = [Run(pack.name.first, pack.name.last, pack.index.weight, [pack]) for pack in packs]
    pieces += [Run(id_, id_, weight, loose=[id_]) for id_, weight in loose.items()]
    gathered: list[Run] = []
    for piece in sorted(pieces, key=lambda piece: piece.first):
        top = gathered[-1] if gathered else None
        if top and (
            piece.first <= top.last or (not top.packs and piece.loose and top.fits_with(piece))
        ):
            top.swallow(piece)
        else:
            gathered.append(piece)
    runs: list[Run] = []
    for run in gathered:
        if run.loose and not all(map(is_whole, run.packs)):
            run.loose = []
        while run.loose and runs and _is_worth_merging(runs[-1], run, is_whole):
            runs[-1].swallow(run)
            run = runs.pop()
        runs.append(run)
    return [run for run in runs if run.loose]


def _is_worth_merging(earlier: Run, run: Run, is_whole: Callable[[Pack], bool]) -> bool:
    light = earlier.weight <= max(_LIGHT, 2 * run.weight)
    return light and earlier.fits_with(run) and all(map(is_whole, earlier.packs))


def rewrite_without(db: Connection, id_: int) -> None:
    """Replace the pack whose range covers the note, since any part of it may echo the text."""
    for pack in objects.listed_packs(db):
        if pack.name.first <= id_ <= pack.name.last:
            ids = [other for other in pack.ids() if other != id_]
            members = [objects.intact(db, each) or lost(each, pack.tag_of(each)) for each in ids]
            new = [write_pack(db.packs.folder, members, _hilbert_keys(db, ids))] if ids else []
            objects.swap_packs(db, [pack], new)


def _is_whole(db: Connection, pack: Pack) -> bool:
    mentioned = events.mentioned(db, pack.name.first, pack.name.last)
    return all(objects.intact(db, id_) for id_ in mentioned.union(pack.ids()))


def _hilbert_keys(db: Connection, ids: list[int]) -> dict[int, int]:
    """A note that lies in several plans goes by its first."""
    found = ties.select(db, "object BETWEEN ? AND ? ORDER BY id DESC", ids[0], ids[-1])
    rows = [(tie.object, tie.x, tie.y, tie.z, tie.w) for tie in found]
    notes, x, y, z, w = np.array(rows, np.int64).reshape(-1, 5).T
    return dict(zip(notes.tolist(), hilbert_encode(x, y, z, w).tolist(), strict=True))
