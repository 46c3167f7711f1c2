"""Writing a pack: choosing the deltas, laying out the blocks, and reading it all back."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fourdmem.errors import UnavailableError
from fourdmem.storage.oids import Object
from fourdmem.storage.packs import blocks, index
from fourdmem.storage.packs.deltas import delta_of
from fourdmem.storage.packs.reader import Pack, PackName, digest
from fourdmem_harness import files

DRAFT_NAME = "draft"
MIN_BYTES = 400
"""Below this, a delta saves less than the dictionary of a block does."""
MAX_DEPTH = 40
_SHINGLE = 16
_SKETCH = 192
_CANDIDATES = 4
_STRIDE = 1 << 20
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def write_pack(folder: Path, objects: Sequence[Object], order: Mapping[int, int]) -> Pack:
    """`objects` rise by id. They are laid out by `order`, and those that it lacks come last."""
    first = objects[0].id
    patches = {target.id: (base.id - target.id, delta) for target, base, delta in deltas(objects)}
    entries = []
    for each in sorted(objects, key=lambda each: (each.id not in order, order.get(each.id))):
        plain = (0, each.data) if each.data else (blocks.LOST, bytes.fromhex(each.oid))
        entries.append(blocks.Entry(each.id - first, *patches.get(each.id, plain)))
    groups, frames = zip(*blocks.encode(entries, blocks.best_codec()), strict=True)
    body = b"".join((blocks.MAGIC, *frames))
    where = index.build(
        sum(len(each.data) for each in objects),
        list(accumulate(map(len, frames), initial=len(blocks.MAGIC))),
        {entry.slot: number for number, group in enumerate(groups) for entry in group},
        {each.id - first: each.oid for each in objects},
    )
    pack = Pack(folder, PackName(first, objects[-1].id, len(body), digest(body)))
    write_file(pack.file, body + blocks.trailer(body))
    write_file(pack.index_file, index.encode(where, str(pack.name)))
    # The other copies are about to be deleted.
    if any(pack.get(each.id) != each for each in objects if each.data):
        raise UnavailableError(f"{pack.file} does not read back as it was written")
    return pack


def write_file(path: Path, content: bytes) -> None:
    """The file is whole or absent, even after a power cut. Needs the upkeep lock."""
    try:
        files.write_file(path, content, private=True, draft_name=DRAFT_NAME)
    except OSError as error:
        raise UnavailableError(f"cannot write {path}: {error.strerror}") from error


def deltas(objects: Sequence[Object]) -> Iterator[tuple[Object, Object, bytes]]:
    """Each object that is cheaper as a delta, its base and the delta.

    The newest come first and stay whole: the older states of a growing log are then mere copies.
    """
    objects = sorted(objects, reverse=True)
    finder = _Finder()
    for at, target in enumerate(objects):
        if len(target.data) < MIN_BYTES:
            continue
        sketch = _sketch(target.data)
        base = finder.base_for(sketch)
        delta = None if base is None else _worthwhile_delta(objects[base.at].data, target.data)
        finder.add(at, sketch, None if delta is None else base)
        if base is not None and delta is not None:
            yield target, objects[base.at], delta


class _Base(NamedTuple):
    at: int
    is_anchor: bool


class _Finder:
    def __init__(self) -> None:
        self._sketches: dict[int, frozenset[int]] = {}
        self._depths: dict[int, int] = {}
        self._anchors: dict[int, int] = {}
        """Where a chain is taken up again once it is too deep: where it was last taken up."""
        self._first: dict[int, int] = {}
        self._latest: dict[int, int] = {}

    def add(self, at: int, sketch: frozenset[int], base: _Base | None) -> None:
        self._sketches[at] = sketch
        self._depths[at] = self._depths[base.at] + 1 if base else 0
        self._anchors[at] = self._anchors[base.at] if base and not base.is_anchor else at
        self._first |= dict.fromkeys(sketch.difference(self._first), at)
        self._latest |= dict.fromkeys(sketch, at)

    def base_for(self, sketch: frozenset[int]) -> _Base | None:
        """Copies of one original vote for the first holder, and versions for the latest."""
        candidates = set()
        for holders in (self._first, self._latest):
            votes = Counter(map(holders.get, sketch))
            candidates |= {at for at, _ in votes.most_common(_CANDIDATES) if at is not None}
        shared = {at: len(sketch & self._sketches[at]) for at in candidates}
        best = max(shared, key=lambda at: (shared[at], at), default=None)
        if best is None or shared[best] * 3 < len(sketch):
            return None
        if self._depths[best] < MAX_DEPTH:
            return _Base(best, is_anchor=False)
        anchor = self._anchors[best]
        return _Base(anchor, is_anchor=True) if self._depths[anchor] < MAX_DEPTH // 2 else None


def _sketch(data: bytes) -> frozenset[int]:
    """The least hashes of all runs of 16 bytes: texts share them as far as they share runs."""
    least = np.empty(0, np.uint64)
    for start in range(0, len(data) - _SHINGLE + 1, _STRIDE):
        piece = data[start : start + _STRIDE + _SHINGLE - 1]
        words = np.ndarray(len(piece) - 7, "<u8", piece, strides=(1,))
        hashes = words[:-8] * _MIXERS[0]
        hashes = ((hashes ^ (hashes >> np.uint64(32))) + words[8:]) * _MIXERS[1]
        hashes = np.sort(np.concatenate((least, hashes)))
        least = hashes[np.concatenate(([True], hashes[1:] != hashes[:-1]))][:_SKETCH]
    return frozenset(least.tolist())


def _worthwhile_delta(base: bytes, data: bytes) -> bytes | None:
    delta = delta_of(base, data)
    if len(delta) * 10 < len(data):
        return delta
    smaller = len(delta) < len(data) and len(zlib.compress(delta)) < len(zlib.compress(data))
    return delta if smaller else None
