"""Finding the packs of a folder by their names, reading objects out of one, and checking it."""

import hashlib
import re
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fourdmem.errors import DamagedError
from fourdmem.storage.oids import NOTE, Object, damaged, oid_of
from fourdmem.storage.packs import blocks, deltas, index
from fourdmem.storage.packs.index import Index

FOLDER_NAME = "packs"
_DIGEST_DIGITS = 32
_CACHE_BYTES = 24 * 1024 * 1024


class PackName(NamedTuple):
    """A file name that says all that is needed to find the pack's objects and to check it."""

    first: int
    last: int
    """No other pack of the store holds an id from `first` to `last`."""
    body_size: int
    digest: str

    def __str__(self) -> str:
        return "-".join(map(str, self))


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:_DIGEST_DIGITS]


def parse_name(name: object) -> PackName:
    match = re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})-([0-9]{1,10})-([0-9a-f]{32})", str(name))
    if match is None:
        raise DamagedError("the list of packs is damaged: run `fourdmem fsck`")
    return PackName(int(match[1]), int(match[2]), int(match[3]), match[4])


class Fault(NamedTuple):
    """Something wrong with a file of a pack."""

    what: str
    file: Path
    content: bytes | None = None
    """What the file should hold, where that is known."""


def lost(id_: int, tag: str) -> Object:
    """What is left of a destroyed note. No real note is empty."""
    return Object(id_, tag.ljust(index.TAG_DIGITS, "0"), NOTE, b"")


class Cache:
    """The blocks and the rebuilt bases that were used last."""

    def __init__(self) -> None:
        self._items: OrderedDict[object, bytes] = OrderedDict()
        self._bytes = 0

    def get(self, key: object) -> bytes | None:
        if key in self._items:
            self._items.move_to_end(key)
        return self._items.get(key)

    def put(self, key: object, value: bytes) -> None:
        self._bytes += len(value) - len(self._items.pop(key, b""))
        self._items[key] = value
        while self._bytes > _CACHE_BYTES:
            self._bytes -= len(self._items.popitem(last=False)[1])


class Pack:
    """No file is held open, so a pack that was replaced is really gone once it is unlinked."""

    def __init__(self, folder: Path, name: PackName, cache: Cache | None = None) -> None:
        self.name = name
        self.file = folder / f"{name}.pack"
        self.index_file = folder / f"{name}.idx"
        self._cache = cache or Cache()

    @cached_property
    def index(self) -> Index:
        return self._stored_index() or self.scanned_index()

    def ids(self) -> list[int]:
        return sorted(self.name.first + slot for slot in self.index.slots)

    def holds(self, id_: int) -> bool:
        return self.index.block_of(id_ - self.name.first) is not None

    def candidates(self, prefix: str) -> list[int]:
        """The objects whose tag agrees with this start of an oid."""
        lowest, highest = (index.tag(prefix.ljust(index.TAG_DIGITS, pad)) for pad in "0f")
        return [self.name.first + slot for slot in self.index.tagged(lowest, highest)]

    def get(self, id_: int) -> Object:
        slot = id_ - self.name.first
        with suppress(DamagedError):
            found = self._object(self.index, slot)
            tag = index.tag(found.oid)
            if found.data and slot in self.index.tagged(tag, tag):
                return found
        raise damaged(self.tag_of(id_) or f"number {id_}")

    def tag_of(self, id_: int) -> str:
        """All that is known of the oid without the object's bytes."""
        slot = id_ - self.name.first
        return self.index.tag_of(slot) if slot in self.index.slots else ""

    def restored_body(self) -> bytes:
        """Read afresh, and put right as far as its parity allows."""
        try:
            return blocks.restored(self.file.read_bytes(), self.name.body_size)
        except FileNotFoundError:
            return b""

    def scanned_index(self) -> Index:
        """Worked out from the pack alone. It leaves out what cannot be read."""
        offsets = blocks.offsets(self._restored)
        places: dict[int, int] = {}
        bare = index.build(0, offsets, {}, {})
        for number in range(len(offsets) - 1):
            with suppress(DamagedError):
                places |= dict.fromkeys(blocks.slots_in(self._block(bare, number)), number)
        unnamed = index.build(0, offsets, places, {})
        oids, weight = {}, 0
        for slot in sorted(places, reverse=True):
            with suppress(DamagedError):
                found = self._object(unnamed, slot)
                oids[slot] = found.oid
                weight += len(found.data)
        return index.build(weight, offsets, {slot: places[slot] for slot in oids}, oids)

    def faults(self) -> Iterator[Fault]:
        """Check the pack against its name, and its index against the pack."""
        body = self.restored_body()
        if digest(body) != self.name.digest:
            state = "is damaged" if self.file.exists() else "is missing"
            yield Fault(f"pack {self.file.name} {state}", self.file)
            if self._stored_index() is None:
                yield Fault(f"pack index {self.index_file.name} is damaged", self.index_file)
            return
        for what, file, content in (
            ("pack", self.file, body + blocks.trailer(body)),
            ("pack index", self.index_file, index.encode(self.scanned_index(), str(self.name))),
        ):
            if not file.exists():
                yield Fault(f"{what} {file.name} was missing", file, content)
            elif file.read_bytes() != content:
                yield Fault(f"{what} {file.name} was damaged", file, content)

    def _stored_index(self) -> Index | None:
        try:
            return index.decode(self.index_file.read_bytes(), str(self.name))
        except (DamagedError, FileNotFoundError):
            return None

    @cached_property
    def _restored(self) -> bytes:
        return self.restored_body()

    def _object(self, where: Index, slot: int) -> Object:
        entry = self._entry(where, slot)
        if entry.ahead == blocks.LOST:
            return lost(self.name.first + slot, entry.payload.hex())
        data = self._patched(where, entry) if entry.ahead else entry.payload
        return Object(self.name.first + slot, oid_of(NOTE, data), NOTE, data)

    def _patched(self, where: Index, entry: blocks.Entry) -> bytes:
        chain = []
        while (data := self._cache.get((self.name, "object", entry.slot))) is None and entry.ahead:
            chain.append(entry)
            entry = self._entry(where, entry.slot + entry.ahead)
        if data is None:
            data = entry.payload
        for link in reversed(chain):
            data = deltas.patched(data, link.payload)
            self._cache.put((self.name, "object", link.slot), data)
        return data

    def _entry(self, where: Index, slot: int) -> blocks.Entry:
        number = where.block_of(slot)
        if number is None:
            raise DamagedError("the index lacks an entry")
        return blocks.entry_in(self._block(where, number), slot)

    def _block(self, where: Index, number: int, *, is_key: bool = False) -> bytes:
        block = self._cache.get((self.name, number))
        if block is None:
            frame = self._frame(where, number)
            key = b""
            if frame.since_key and not is_key:
                key = self._block(where, number - frame.since_key, is_key=True)
            block = blocks.inflated(frame, key)
            self._cache.put((self.name, number), block)
        return block

    def _frame(self, where: Index, number: int) -> blocks.Frame:
        if not 0 <= number < len(where.offsets) - 1:
            raise DamagedError("the index lacks a block")
        start, stop = where.offsets[number : number + 2]
        try:
            with self.file.open("rb", buffering=0) as file:
                file.seek(start)
                return blocks.unsealed(file.read(max(0, min(stop, self.name.body_size) - start)))
        except (DamagedError, FileNotFoundError):
            return blocks.unsealed(self._restored[start:stop])


class PackFolder:
    """The packs of one store, which share a cache once they are opened."""

    def __init__(self, store: Path) -> None:
        self.folder = store / FOLDER_NAME
        self.clear()

    def clear(self) -> None:
        self._cache = Cache()
        self._opened: dict[str, Pack] = {}

    def open(self, name: str) -> Pack:
        if name not in self._opened:
            self._opened[name] = Pack(self.folder, parse_name(name), self._cache)
        return self._opened[name]

    def open_only(self, names: list[str]) -> list[Pack]:
        """Open these, and keep nothing in memory of any other: it may hold a forgotten note."""
        if not self._opened.keys() <= set(names):
            self.clear()
        return [self.open(name) for name in names]

    def lying(self) -> list[Pack]:
        """The packs in the folder, whether the store lists them or not."""
        found = []
        for file in self.folder.glob("*.pack"):
            with suppress(DamagedError):
                found.append(parse_name(file.stem))
        return [Pack(self.folder, name) for name in sorted(found)]
