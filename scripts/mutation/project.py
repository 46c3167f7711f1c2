"""The project under test: its settings, its lists, and a snapshot that edits cannot disturb."""

import shutil
import subprocess
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

LISTS = Path("tests/mutation")
REPORTS = Path("reports/mutation")

T = TypeVar("T")


class MutationError(Exception):
    """The run cannot be made as asked."""


class Settings(NamedTuple):
    """`[tool.mutation]` in pyproject.toml, which says what each one is for."""

    sources: list[str]
    import_roots: list[str]
    critical: list[str]
    warm_up: str


def read_settings(root: Path) -> Settings:
    return Settings(**tomllib.loads(read(root / "pyproject.toml"))["tool"]["mutation"])


def read_list(root: Path, pattern: str, entry: Callable[..., T]) -> list[T]:
    """The `[[mutant]]` tables of the matching files in tests/mutation."""
    found = []
    for file in sorted((root / LISTS).glob(pattern)):
        try:
            found += [entry(**table) for table in tomllib.loads(read(file)).get("mutant", [])]
        except (tomllib.TOMLDecodeError, TypeError) as error:
            raise MutationError(f"{file.relative_to(root)}: {error}") from error
    return found


def read(path: Path) -> str:
    """A file that is gone reads as empty."""
    return path.read_text("utf-8") if path.is_file() else ""


def is_under(path: str, places: Iterable[str | Path]) -> bool:
    return any(Path(path).is_relative_to(place) for place in places)


def files(root: Path, places: Iterable[str], pattern: str = "*.py") -> list[str]:
    found = (file.relative_to(root).as_posix() for file in root.rglob(pattern))
    return sorted(path for path in found if is_under(path, places))


def take_snapshot(root: Path, copy: Path) -> None:
    for name in _git(root, "ls-files", "--cached", "--others", "--exclude-standard", "-z"):
        if (root / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, copy / name)


def changed_files(root: Path, since: str) -> list[str]:
    edited = _git(root, "diff", "--name-only", "-z", "--end-of-options", since, "--")
    return edited + _git(root, "ls-files", "--others", "--exclude-standard", "-z")


def _git(root: Path, *words: str) -> list[str]:
    done = subprocess.run(["git", *words], cwd=root, capture_output=True, text=True)
    if done.returncode:
        raise MutationError(done.stderr.strip().partition("\n")[0])
    return done.stdout.split("\0")[:-1]
