"""Which folder holds the store when none is named. Finding it only looks, and imports little.

A repository's store lies in git's common directory, which its worktrees share and which neither
`git clean` nor `git worktree remove` touches. transfer/relocation.py brings other stores there.
"""

import os
from contextlib import suppress
from pathlib import Path

from fourdmem.errors import BadInputError

DATABASE_NAME = "fourdmem.db"
FOLDER_NAME = ".fourdmem"
PENDING_NAME = f"{FOLDER_NAME}-pending"
"""A copy of the shared store, for a process that may write to the worktree but not to git's."""
MERGED_NAME = f"{FOLDER_NAME}-merged"
"""A store whose content is in the shared one, and that is being deleted."""


class Location:
    """The places in which the store of a project may lie."""

    def __init__(self, folder: Path, root: Path | None = None, common: Path | None = None) -> None:
        self.local = folder / FOLDER_NAME
        self.pending = folder / PENDING_NAME
        self.common = common
        self.shared = self.local
        """Where it belongs. Outside a repository, that is where it is."""
        self._vetted: set[Path] = set()
        self._in_git = root is not None
        self._below_root = folder.parts[len(root.parts) :] if root else ()
        if common:
            escaped = (part.replace("%", "%25").replace("+", "%2B") for part in self._below_root)
            self.shared = common / "+".join(("fourdmem", *escaped))

    def folder(self) -> Path:
        """The one to use as things stand."""
        if self.common is None:
            return self.vetted(self.local) if os.path.lexists(self.local) else self.local
        if self.is_stray(self.local):
            return self.vetted(self.local)
        if not self.is_sandboxed():
            return self.shared
        if not self.shared.exists():
            return self.local
        return self.vetted(self.pending) if (self.pending / DATABASE_NAME).exists() else self.shared

    def is_sandboxed(self) -> bool:
        """Codex, for one, lets a command write to the worktree but not to git's own folder."""
        return (
            self.common is not None
            and not os.access(self.shared, os.W_OK)
            and not os.access(self.common, os.W_OK)
            and os.access(self.local.parent, os.W_OK)
        )

    def is_stray(self, store: Path) -> bool:
        """Whether something lies there other than a link to the shared store."""
        if not os.path.lexists(store):
            return False
        try:
            return not store.samefile(self.shared)
        except OSError:
            return store.exists() or store.readlink().name != self.shared.name

    def worktrees(self) -> list[Path]:
        """The project's folder in each worktree of the repository, the main one first."""
        assert self.common is not None
        roots = [self.common.parent]
        for pointer in sorted(self.common.glob("worktrees/*/gitdir")):
            with suppress(OSError):
                roots.append(_pointed_at(pointer).parent)
        found = [root.joinpath(*self._below_root) for root in roots if _common(root) == self.common]
        return list(dict.fromkeys([*found, self.local.parent]))

    def vetted(self, store: Path) -> Path:
        if self._in_git and store not in self._vetted and is_tracked(store):
            raise BadInputError(
                f"{store} is tracked by git, so someone else may have written it;"
                " name it with --store to use it"
            )
        self._vetted.add(store)
        return store


def locate(here: Path, home: Path) -> Location:
    """That of the nearest store upwards, else where a new one belongs: the git root, or here."""
    folders, root = _project_folders(here, home)
    common = _common(root) if root else None
    for folder in folders:
        location = Location(folder, root, common)
        if folder == root or os.path.lexists(location.local) or location.shared.exists():
            return location
    return Location(here)


def find_store(here: Path, home: Path) -> Path:
    return locate(here, home).folder()


def project_root(here: Path, home: Path) -> Path:
    return _project_folders(here, home)[1] or here


def is_tracked(store: Path) -> bool:
    if ".git" in store.parts:
        return False
    import subprocess

    # Listing files must not run a program that the repository's configuration names.
    git = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs"]
    try:
        listed = subprocess.run(
            [*git, "ls-files", "--", store.name], cwd=store.parent, capture_output=True
        )
    except FileNotFoundError:
        return False
    return bool(listed.stdout)


def _project_folders(here: Path, home: Path) -> tuple[list[Path], Path | None]:
    """From here up to the git root, short of the home folder; and that root, if reached."""
    folders = []
    for folder in (here, *here.parents):
        if folder != here and home.is_relative_to(folder):
            break
        folders.append(folder)
        if (folder / ".git").exists():
            return folders, folder
    return folders, None


def _common(root: Path) -> Path | None:
    """What `git rev-parse --git-common-dir` says. None if the repository cannot be reached."""
    git = root / ".git"
    with suppress(OSError, ValueError):
        if not git.is_dir():
            git = _pointed_at(git, "gitdir: ")
        if (git / "commondir").exists():
            git = _pointed_at(git / "commondir")
        if (git / "HEAD").exists():
            return git.resolve()
    return None


def _pointed_at(file: Path, prefix: str = "") -> Path:
    path = os.fsdecode(file.read_bytes()).removeprefix(prefix).rstrip("\r\n")
    return (file.parent / path).resolve()
