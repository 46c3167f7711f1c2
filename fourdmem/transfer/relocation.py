"""Bringing the stores that lie in a repository's worktrees into the one that they share.

The first is renamed into place, and any other is merged into it and then deleted. Each step can
be taken again, so a kill loses nothing. A link stays where a store was, for whoever names it.
"""

import os
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from fourdmem.errors import FourdmemError, UnavailableError
from fourdmem.storage.database import BUSY_SECONDS, Database, Purpose, copied_events, mark_as_copy
from fourdmem.storage.location import (
    DATABASE_NAME,
    FOLDER_NAME,
    MERGED_NAME,
    PENDING_NAME,
    Location,
)

_EXCLUDED = "info/exclude"
_OWN_FILES = {".gitignore", "packs"} | {
    DATABASE_NAME + end for end in ("", "-wal", "-shm", ".lock", ".new", ".turn", ".upkeep")
}


class Follower:
    """Tells an open database which folder is its store's now, after any move that is due."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._left: set[Path] = set()
        """What could not be brought in, and is used where it lies."""
        self._seen: object = None
        self._folder = location.local
        self._has_excluded = False

    def __call__(self, purpose: Purpose) -> Path:
        location = self._location
        if location.is_sandboxed():
            self._seen = None
            if purpose == "write" and location.folder() == location.shared:
                _copy_aside(location)
            return location.folder()
        if purpose == "write" and not self._has_excluded:
            # For a later command in a sandbox, which cannot do this itself.
            _exclude(location.shared.parent, PENDING_NAME)
            self._has_excluded = True
        if purpose == "whole" or self._glance() != self._seen:
            self._gather()
            self._folder, self._seen = location.folder(), self._glance()
        return self._folder

    def _glance(self) -> tuple[bool, ...]:
        local, pending = self._location.local, self._location.pending
        return os.path.lexists(local), local.is_symlink(), os.path.lexists(pending)

    def _gather(self) -> None:
        location = self._location
        assert location.common is not None
        for folder in location.worktrees():
            for store in (folder / name for name in (MERGED_NAME, FOLDER_NAME, PENDING_NAME)):
                if store not in self._left and location.is_stray(store):
                    try:
                        _bring_in(location, store)
                    except (FourdmemError, OSError):
                        self._left.add(store)


def _bring_in(location: Location, store: Path) -> None:
    import shutil

    from filelock import FileLock

    from fourdmem.storage.cleanup import upkeep_lock

    shared = location.shared
    beside = shared.parent if os.access(shared.parent, os.W_OK) else shared
    with FileLock(beside / "fourdmem.lock", BUSY_SECONDS, mode=0o600):
        if not location.is_stray(store):
            return
        location.vetted(store)
        if store.is_symlink():
            # Its user chose where it lies. It stays there, and serves the other worktrees too.
            if store.name == FOLDER_NAME:
                shared.symlink_to(store.resolve(strict=True), target_is_directory=True)
            return
        if store.name != MERGED_NAME:
            with closing(Database(store)) as source, upkeep_lock(source), source.turn():
                if not _renamed(store, shared):
                    _merge(source, shared)
                    if store.name == PENDING_NAME:
                        shutil.rmtree(store / ".git", ignore_errors=True)
                    store.rename(store.with_name(MERGED_NAME))
                if store.name == FOLDER_NAME:
                    _leave_link(store, shared)
        _delete(store.with_name(MERGED_NAME), shared)


def _renamed(store: Path, shared: Path) -> bool:
    """Open files go along. It fails where a store is there already, or on another disk."""
    from fourdmem_harness.files import sync_folder

    try:
        store.rename(shared)
    except OSError:
        return False
    sync_folder(shared.parent)
    return True


def _merge(source: Database, shared: Path) -> None:
    from fourdmem.transfer.merge import merge_store

    # Reading migrates it, after which no process of an older release can write to it.
    with source.reading() as theirs, closing(Database(shared)) as target:
        if source.file.exists():
            if theirs.execute("PRAGMA query_only").fetchone()[0]:
                raise UnavailableError(f"cannot upgrade the store at {source.folder}")
            merge_store(theirs, target, copied_events(theirs))
        elif theirs.packs.lying() and source.folder.name != PENDING_NAME:
            raise UnavailableError(f"{source.file} is missing")


def _is_excluded(common: Path, name: str) -> bool:
    with suppress(OSError):
        return name.encode() in (common / _EXCLUDED).read_bytes().splitlines()
    return False


def _exclude(common: Path, name: str) -> None:
    """Have git ignore that name in every worktree."""
    if not _is_excluded(common, name):
        with suppress(OSError):
            (common / _EXCLUDED).parent.mkdir(exist_ok=True)
            with (common / _EXCLUDED).open("a") as file:
                file.write(f"\n{name}\n")


def _guard_from_clean(folder: Path) -> None:
    """`git clean -fdx` spares a folder that is a repository, and these three entries make one."""
    with suppress(OSError):
        for name in ("objects", "refs"):
            (folder / ".git" / name).mkdir(parents=True, exist_ok=True)
        (folder / ".git" / "HEAD").write_text("ref: refs/heads/main\n")


def _leave_link(store: Path, shared: Path) -> None:
    for name in (FOLDER_NAME, PENDING_NAME):
        _exclude(shared.parent, name)
    with suppress(OSError):
        store.symlink_to(os.path.relpath(shared, store.parent), target_is_directory=True)


def _delete(merged: Path, shared: Path) -> None:
    """Any other file that was kept in the folder goes to the shared one."""
    import shutil

    if not merged.exists():
        return
    for file in merged.iterdir():
        if file.name not in _OWN_FILES:
            names = (f"{file.name}.{number}" if number else file.name for number in count())
            shared.mkdir(0o700, exist_ok=True)
            shutil.move(file, next(shared / name for name in names if not (shared / name).exists()))
    shutil.rmtree(merged)


def _copy_aside(location: Location) -> None:
    """Make the pending store: the shared one as it is now, to be written to and merged back."""
    from fourdmem.storage import events, objects
    from fourdmem.storage.cleanup import upkeep_lock
    from fourdmem_harness.files import sync_folder, write_file

    folder = location.pending
    with closing(Database(location.shared)) as shared, closing(Database(folder)) as pending:
        try:
            folder.mkdir(0o700, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
            # An empty repository that git does not ignore would make `git add .` fail.
            if _is_excluded(location.shared.parent, PENDING_NAME):
                _guard_from_clean(folder)
            with upkeep_lock(pending):
                while shared.exists() and not pending.exists():
                    written = shared.file.stat().st_mtime_ns
                    with shared.examining() as live, pending.drafting() as draft:
                        live.execute("BEGIN")
                        for pack in objects.listed_packs(live):
                            for file in filter(Path.exists, (pack.file, pack.index_file)):
                                copy = draft.packs.folder / file.name
                                write_file(copy, file.read_bytes(), private=True)
                        live.backup(draft)
                        mark_as_copy(draft, events.last_number(live))
                    # Without write access there may have been no lock to keep a checkpoint out.
                    if shared.file.stat().st_mtime_ns == written:
                        pending.draft_file.replace(pending.file)
                        sync_folder(folder)
        except OSError as error:
            raise pending.unwritable(error) from error
