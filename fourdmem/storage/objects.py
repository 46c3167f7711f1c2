"""The objects of a store, loose or packed: the tables `loose` and `packs`."""

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from fourdmem.errors import BadInputError, DamagedError, NotFoundError
from fourdmem.storage.database import Connection, as_bytes
from fourdmem.storage.oids import NOTE as NOTE
from fourdmem.storage.oids import Object as Object
from fourdmem.storage.oids import damaged
from fourdmem.storage.oids import oid_of as oid_of

if TYPE_CHECKING:
    from fourdmem.storage.packs.reader import Pack

SHORT_OID = 8
_FEW = 4
_AS_BYTES = as_bytes("oid", "type", "data")


def put(db: Connection, type_: str, data: bytes) -> Object:
    """Storing the bytes of a damaged object heals it: a loose copy hides the packed one."""
    oid = oid_of(type_, data)
    id_ = _locate(db, oid)
    if id_ is None or intact(db, id_) is None:
        id_ = db.execute(
            "REPLACE INTO loose VALUES (?, ?, ?, ?) RETURNING id",
            (id_, bytes.fromhex(oid), type_, zlib.compress(data)),
        ).fetchone()[0]
    return Object(id_, oid, type_, data)


def get(db: Connection, id_: int) -> Object:
    """The object, checked against its name: damaged bytes are never served."""
    row = loose_row(db, id_)
    if row is not None:
        return unpacked(id_, *row)
    pack = pack_holding(db, id_)
    if pack is None:
        raise DamagedError(f"object number {id_} is missing: run `fourdmem fsck`")
    return pack.get(id_)


def intact(db: Connection, id_: int) -> Object | None:
    """The object, for callers that go on without a damaged one."""
    try:
        return get(db, id_)
    except DamagedError:
        return None


def loose_row(db: Connection, id_: int) -> tuple[bytes, bytes, bytes] | None:
    """The oid, the type and the compressed bytes."""
    row = db.execute(f"SELECT {_AS_BYTES} FROM loose WHERE id = ?", (id_,)).fetchone()
    return (row[0], row[1], row[2]) if row else None


def unpacked(id_: int, oid: bytes, type_: bytes, compressed: bytes) -> Object:
    with suppress(zlib.error, UnicodeDecodeError):
        found = Object(id_, oid.hex(), type_.decode(), zlib.decompress(compressed))
        if oid_of(found.type, found.data) == found.oid:
            return found
    raise damaged(oid.hex()[:SHORT_OID])


def ids(db: Connection) -> list[int]:
    """Of every object, loose or packed, in the order in which they came. It needs no index."""
    loose = {id_ for (id_,) in db.execute("SELECT id FROM loose NOT INDEXED")}
    return sorted(loose.union(*(pack.ids() for pack in listed_packs(db))))


def exists(db: Connection, id_: int) -> bool:
    """Whole or damaged."""
    return loose_row(db, id_) is not None or pack_holding(db, id_) is not None


def oid_at(db: Connection, id_: int) -> str:
    """An object's oid. Of a packed object that is damaged, only its start is known."""
    row = loose_row(db, id_)
    if row is not None:
        return row[0].hex()
    found = intact(db, id_)
    if found is not None:
        return found.oid
    pack = pack_holding(db, id_)
    return pack.tag_of(id_) if pack else ""


def find(db: Connection, oid: str) -> int | None:
    """A damaged object counts as absent, so that callers store it again."""
    id_ = _locate(db, oid)
    return id_ if id_ is not None and intact(db, id_) else None


def _locate(db: Connection, oid: str) -> int | None:
    row = db.execute("SELECT id FROM loose WHERE oid = ?", (bytes.fromhex(oid),)).fetchone()
    return row[0] if row else next((id_ for id_, _ in _packed(db, oid, None)), None)


def matching(db: Connection, prefix: str, type_: str | None = None) -> list[tuple[int, str]]:
    """The first few objects whose oid starts so; none if the prefix is not hexadecimal."""
    if not is_prefix(prefix):
        return []
    rows = db.execute(
        "SELECT id, oid FROM loose WHERE oid BETWEEN ? AND ? AND type = coalesce(?, type)"
        " ORDER BY oid LIMIT ?",
        (*(bytes.fromhex(prefix.ljust(64, pad)) for pad in "0f"), type_, _FEW),
    )
    found = {id_: oid.hex() for id_, oid in rows}
    found |= islice(_packed(db, prefix.lower(), type_), _FEW)
    return sorted(found.items(), key=lambda match: match[1])[:_FEW]


def _packed(db: Connection, prefix: str, type_: str | None) -> Iterator[tuple[int, str]]:
    """A damaged object matches by the start of its oid, so that it can be named and healed."""
    packs = listed_packs(db) if type_ in (None, NOTE) else []
    for id_ in [id_ for pack in packs for id_ in pack.candidates(prefix)]:
        found = intact(db, id_)
        if found is None:
            yield id_, oid_at(db, id_)
        elif found.oid.startswith(prefix):
            yield id_, found.oid


def is_prefix(text: str) -> bool:
    return isinstance(text, str) and re.fullmatch(r"[0-9a-fA-F]{1,64}", text) is not None


def resolve(db: Connection, prefix: str, type_: str | None = None) -> int:
    if not is_prefix(prefix):
        shown = repr(prefix[:70]) if isinstance(prefix, str) else f"a {type(prefix).__name__}"
        raise BadInputError(f"{shown} is not an oid: it takes 1 to 64 hexadecimal digits")
    found = matching(db, prefix, type_)
    if not found:
        raise NotFoundError(f"unknown oid {prefix}")
    if len(found) > 1:
        names = ", ".join(oid[: len(prefix) + SHORT_OID] for _, oid in found)
        raise BadInputError(f"oid {prefix} is ambiguous: {names}")
    return found[0][0]


def type_at(db: Connection, id_: int) -> str:
    """Known even of a damaged object, though it may be the damaged part."""
    row = loose_row(db, id_)
    return row[1].decode(errors="replace") if row else NOTE


def loose_of_type(db: Connection, type_: str) -> dict[int, str]:
    """The oid of each loose object of that type, by its id."""
    rows = db.execute("SELECT id, lower(hex(oid)) FROM loose WHERE type = ?", (type_,))
    return dict(rows.fetchall())


def drop_loose(db: Connection, ids: Iterable[int]) -> None:
    db.executemany("DELETE FROM loose WHERE id = ?", [(id_,) for id_ in ids])


def listed_packs(db: Connection) -> "list[Pack]":
    """The packs that the store uses, by rising id."""
    rows = db.execute("SELECT name FROM packs ORDER BY last")
    return db.packs.open_only([name for (name,) in rows])


def pack_holding(db: Connection, id_: int) -> "Pack | None":
    query = "SELECT name FROM packs WHERE last >= ? ORDER BY last LIMIT 1"
    row = db.execute(query, (id_,)).fetchone()
    pack = row and db.packs.open(row[0])
    return pack if pack and pack.holds(id_) else None


def swap_packs(db: Connection, old: "list[Pack]", new: "list[Pack]") -> None:
    db.executemany("DELETE FROM packs WHERE last = ?", [(pack.name.last,) for pack in old])
    db.executemany(
        "INSERT INTO packs VALUES (?, ?)", [(pack.name.last, str(pack.name)) for pack in new]
    )
