"""Write a file so that it is whole or as it was, even after a kill or a power cut."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

DRAFT_SUFFIX = ".draft"


def write_file(
    path: Path, content: str | bytes, *, private: bool = False, draft_name: str | None = None
) -> None:
    """`replacing`, for content that is at hand. Text is written as UTF-8."""
    with replacing(path, private=private, draft_name=draft_name) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(
    path: Path, *, private: bool = False, draft_name: str | None = None
) -> Iterator[BinaryIO]:
    """A draft beside `path`, which takes its place when the block ends without an exception.

    A `private` file is readable by its user alone. Any other keeps the permissions that it had,
    or gets the usual ones if it is new. A link is followed, missing folders are made, and a
    device or a pipe is written directly. A caller that holds a lock may fix `draft_name`, so that
    the next write clears what a kill left. Raises OSError.
    """
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    path = Path(os.path.realpath(path))
    if not path.parent.exists():
        path.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
        sync_folder(path.parent.parent)
    draft = path.with_name(draft_name or f".{os.urandom(8).hex()}{DRAFT_SUFFIX}")
    draft.unlink(missing_ok=True)
    kept = stat.S_IMODE(path.stat().st_mode) if path.exists() and not private else None
    mode = 0o600 if private or kept is not None else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            _sync(file.fileno())
        if kept is not None:
            draft.chmod(kept)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make the folder's list of names last through a power cut. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # There `fsync` stops at the drive's cache. Some file systems offer no more than that.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
