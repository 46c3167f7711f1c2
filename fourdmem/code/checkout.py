"""The project's files as they are now, and what git says of them."""

import os
import time
import zlib
from collections import defaultdict
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from fourdmem.storage.location import project_root

_MAX_FILE_BYTES = 4 * 1024 * 1024
_SETTLED_SECONDS = 2
"""A file's time is too coarse to show a second change made sooner than this."""
_LISTING_SECONDS = 10


class Source:
    """A file's lines, without the space around them: indenting a line does not change it."""

    def __init__(self, data: bytes) -> None:
        self.written = data.removeprefix(b"\xef\xbb\xbf").splitlines()
        self._lines = [line.strip() for line in self.written]
        self._filled = [line for line in self._lines if line]
        self._starts: dict[int, list[int]] = defaultdict(list)
        for at, line in enumerate(self._filled):
            self._starts[zlib.crc32(line)].append(at)

    def fingerprint(self, first: int, last: int) -> str:
        """Of those lines, by which they can be found again anywhere. Empty if all are blank."""
        lines = [line for line in self._lines[first - 1 : last] if line]
        return f"{zlib.crc32(lines[0])}:{len(lines)}:{_digest(lines)}" if lines else ""

    def whole(self) -> str:
        return _digest(self._filled)

    def copies(self, fingerprint: str) -> int:
        """How often those lines stand in the file."""
        start, count, digest = fingerprint.split(":")
        places = self._starts.get(int(start), [])
        return sum(_digest(self._filled[at : at + int(count)]) == digest for at in places)


class Checkout:
    """The repository that the working folder lies in, or else that folder."""

    def __init__(self) -> None:
        try:
            self.here = Path.cwd()
        except FileNotFoundError:
            self.here = Path(os.devnull)
        self.root = project_root(self.here, Path.home().resolve())

    def path_of(self, written: str) -> str | None:
        """The file or folder that is meant, from the root. A folder's path ends in a slash."""
        written = written.replace("\\", "/")
        for base in dict.fromkeys((self.here, self.root)):
            # Not resolved, so that a link inside the project goes by its own name.
            path = os.path.normpath(base / written)
            if os.path.isabs(written) and not Path(path).is_relative_to(self.root):  # noqa: PTH117
                path = os.path.realpath(path)
            if os.path.lexists(path) and Path(path).is_relative_to(self.root):
                inside = Path(path).relative_to(self.root).as_posix()
                return f"{inside}/" if os.path.isdir(path) else inside  # noqa: PTH112
        # A file's name, or the end of its path, is enough where only one file has it.
        ending = "/" + written.removeprefix("./")
        found = [path for path in self.named(ending.rpartition("/")[2]) if path.endswith(ending)]
        return found[0] if len(found) == 1 else None

    def named(self, name: str) -> list[str]:
        """The tracked files of that name."""
        return _listing(self.root, int(time.monotonic() // _LISTING_SECONDS)).get(name, [])

    def source(self, path: str) -> Source | None:
        file = self.root / path
        try:
            status = file.stat()
            if not file.is_file() or status.st_size > _MAX_FILE_BYTES:
                return None
            read = _read if time.time() - status.st_mtime > _SETTLED_SECONDS else _read.__wrapped__
            return read(file, status.st_ctime_ns, status.st_mtime_ns, status.st_size)
        except OSError:
            return None

    def head(self) -> tuple[str | None, str | None]:
        """The commit and the branch."""
        said = _git(self.root, "rev-parse", "HEAD", "--abbrev-ref", "HEAD")
        commit, branch = said.split() if said else (None, None)
        return commit, None if branch == "HEAD" else branch

    def renamed_since(self, commit: str) -> dict[str, str] | None:
        """Each file's new path by its old one. None if this repository lacks the commit."""
        return _renames(self.root, commit, int(time.monotonic()))


def _digest(lines: list[bytes]) -> str:
    return sha256(b"\n".join(lines)).hexdigest()[:16]


@lru_cache(64)
def _read(file: Path, *_version: int) -> Source:
    return Source(file.read_bytes())


@lru_cache(4)
def _listing(root: Path, _period: int) -> dict[str, list[str]]:
    by_name = defaultdict(list)
    for path in (_git(root, "ls-files", "-z") or "").split("\0")[:-1]:
        by_name[path.rpartition("/")[2]].append(path)
    return dict(by_name)


@lru_cache(64)
def _renames(root: Path, commit: str, _period: int) -> dict[str, str] | None:
    # Against the index, since comparing with the files would run the repository's filters.
    said = _git(
        root, "diff-index", "--cached", "-z", "-M", "--name-status", "--diff-filter=R", commit
    )
    if said is None:
        return None
    fields = said.split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def _git(root: Path, *words: str) -> str | None:
    if not (root / ".git").exists():
        return None
    import subprocess

    # Reading must not run a program that the repository's configuration names.
    git = ["git", "-c", "core.fsmonitor=false", *words]
    try:
        done = subprocess.run(git, cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        return None
    return None if done.returncode else os.fsdecode(done.stdout)
