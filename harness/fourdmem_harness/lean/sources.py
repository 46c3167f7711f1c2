"""Notice that a source of a project or of its dependencies has changed, without reading them."""

import ctypes
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

_SUFFIXES = (".lean", "lakefile.toml", "lake-manifest.json", "lean-toolchain")
# Modified, attributes, moved from, moved to, created, deleted, itself deleted, itself moved.
_EVENTS = 0x2 | 0x4 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
_IS_FOLDER = 0x40000000
_EVENT_BYTES = 16


class Sources:
    """Compares times and sizes; on Linux only after the kernel has reported a change.

    Inotify queues an event before the write returns, so none can come too late for a check. The
    libraries that wrap it deliver on a thread of their own, which would lose that.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = [top for top in folders if not _is_walked_from(top, folders)]
        self._events: int | None = None
        if folders and sys.platform == "linux":
            self._libc = ctypes.CDLL(None)
            events = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            self._events = events if events >= 0 else None
        self._stamps = self._scan()

    def changed(self) -> bool:
        """Whether any differs from when this object was made."""
        if self._events is not None and not self._was_told(self._events):
            return False
        return self._scan() != self._stamps

    def close(self) -> None:
        """Stop listening. From now on each question costs a scan."""
        events, self._events = self._events, None
        if events is not None:
            os.close(events)

    def _scan(self) -> int:
        return hash(frozenset(stamp for folder in self._folders for stamp in self._walk(folder)))

    def _walk(self, top: Path) -> Iterator[tuple[str, int, int, int]]:
        pending, seen = [str(top)], set()
        while pending:
            folder = pending.pop()
            with suppress(OSError):
                if (real := os.path.realpath(folder)) in seen:
                    continue
                seen.add(real)
                self._watch(folder)
                for entry in list(os.scandir(folder)):
                    if entry.is_dir() and not entry.name.startswith("."):
                        pending.append(entry.path)
                    elif entry.name.endswith(_SUFFIXES) and entry.is_file():
                        if entry.is_symlink():
                            self._watch(entry.path)
                        stat = entry.stat()
                        yield entry.path, stat.st_mtime_ns, stat.st_size, stat.st_ino

    def _watch(self, path: str) -> None:
        # A user may have only so many watches.
        if self._events is not None and (
            self._libc.inotify_add_watch(self._events, os.fsencode(path), _EVENTS) < 0
        ):
            self.close()

    @staticmethod
    def _was_told(events: int) -> bool:
        """Whether anything has happened but to other files, such as a log of results."""
        told = False
        with suppress(BlockingIOError):
            while data := memoryview(os.read(events, 1 << 16)):
                while data:
                    _, mask, _, length = data[:_EVENT_BYTES].cast("I")
                    name = os.fsdecode(bytes(data[_EVENT_BYTES:][:length]).rstrip(b"\0"))
                    is_source = "." not in name or name.endswith(_SUFFIXES)
                    told = told or is_source or bool(mask & _IS_FOLDER)
                    data = data[_EVENT_BYTES + length :]
        return told


def _is_walked_from(folder: Path, tops: Sequence[Path]) -> bool:
    return any(
        top in folder.parents and not any(part[0] == "." for part in folder.relative_to(top).parts)
        for top in tops
    )
