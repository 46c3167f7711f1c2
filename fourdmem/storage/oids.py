"""What an object is, and its name: that which git gives it in a SHA-256 repository."""

import hashlib
from typing import NamedTuple

from fourdmem.errors import DamagedError

NOTE = "blob"


class Object(NamedTuple):
    id: int
    """The row, which means something in this store only."""
    oid: str
    type: str
    data: bytes

    @property
    def text(self) -> str:
        return self.data.decode()


def oid_of(type_: str, data: bytes) -> str:
    return hashlib.sha256(f"{type_} {len(data)}\0".encode() + data).hexdigest()


def damaged(name: str) -> DamagedError:
    return DamagedError(f"object {name} is damaged: run `fourdmem fsck`")
