"""Where a check runs: a toolchain and, if there is one, a Lake project."""

import os
import re
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fourdmem_harness.lean.build import choose_toolchain
from fourdmem_harness.lean.environment import tool_environment
from fourdmem_harness.lean.errors import LeanInputError, LeanUnavailableError
from fourdmem_harness.lean.toolchain import Toolchain, cache_folder, pinned_release


class Workspace(NamedTuple):
    toolchain: Toolchain
    project: Path | None = None
    libraries: tuple[Path, ...] = ()
    """The project's and its dependencies' compiled modules."""
    sources: tuple[Path, ...] = ()
    """The folders that those are built from."""
    options: tuple[tuple[str, str], ...] = ()
    """The project's `leanOptions`, as names and values."""
    program: Path | None = None
    """A build of the REPL that is on trial, in place of the toolchain's own."""

    @property
    def search_path(self) -> tuple[Path, ...]:
        return (*self.libraries, self.toolchain.library)

    @property
    def readable(self) -> tuple[Path, ...]:
        return (self.toolchain.root, *filter(None, [self.project]), *self.libraries)


def project_folder(name: str | os.PathLike[str] | None) -> Path | None:
    if name is None:
        return None
    project = Path(name).expanduser().resolve()
    if not any((project / f"lakefile.{kind}").is_file() for kind in ("toml", "lean")):
        raise LeanInputError(f"{name} is not a Lake project: it has no lakefile.toml or .lean")
    return project


def open_workspace(project: Path | None) -> Workspace:
    release = pinned_release(project)
    toolchain = choose_toolchain(release)
    if toolchain is None:
        option = f" --project {project}" if release else ""
        raise LeanUnavailableError(
            f"{release or 'Lean'} is not installed: run `fourdmem harness setup{option}`"
        )
    if project is None:
        return Workspace(toolchain)
    listed = _lake(toolchain, project, "env")
    if listed.returncode:
        raise LeanUnavailableError(f"Lake cannot load {project}: {_first_error(listed)}")
    variables = dict(line.partition("=")[::2] for line in listed.stdout.splitlines())
    libraries, sources = (
        [project / folder for folder in variables.get(name, "").split(os.pathsep) if folder]
        for name in ("LEAN_PATH", "LEAN_SRC_PATH")
    )
    # A package's lakefile may lie above its sources.
    packages = [up.parent for folder in libraries for up in folder.parents if up.name == ".lake"]
    folders = {folder.resolve() for folder in (project, *packages, *sources)}
    own = sorted(folder for folder in folders if toolchain.root.resolve() not in folder.parents)
    return Workspace(toolchain, project, (*libraries,), (*own,), _options(toolchain, project))


def build_modules(workspace: Workspace, modules: Sequence[str]) -> bool:
    """Have Lake bring these imports up to date, and say whether any was the project's.

    Raises ModuleNotFoundError for one that has no source.
    """
    toolchain, project = workspace.toolchain, workspace.project
    own = [name for name in modules if not toolchain.ships(name)]
    if project is None or not own:
        return False
    offline = ["--no-cache"] if toolchain.numbers >= (4, 13) else []
    built = _lake(toolchain, project, *offline, "build", *(f"+{name}" for name in own))
    if not built.returncode:
        return True
    error = _first_error(built)
    for name in own:
        file = f"{name.replace('.', '/').replace('«', '').replace('»', '')}.lean"
        exists = any((folder / file).is_file() for folder in workspace.sources)
        if not exists or (error.startswith("unknown module") and name in error):
            raise ModuleNotFoundError(name=name)
    raise LeanUnavailableError(f"the project does not build: {error}")


def _options(toolchain: Toolchain, project: Path) -> tuple[tuple[str, str], ...]:
    """Those of the package, and over them those of its main library."""
    with tempfile.TemporaryDirectory() as scratch:
        file = project / "lakefile.toml"
        if (project / "lakefile.lean").is_file():
            file = Path(scratch, file.name)
            translated = _lake(toolchain, project, "translate-config", "toml", str(file))
            if translated.returncode:
                raise LeanUnavailableError(
                    f"Lake cannot load {project}: {_first_error(translated)}"
                )
        try:
            package = tomllib.loads(file.read_text("utf-8-sig"))
        except ValueError as error:
            raise LeanUnavailableError(f"cannot read the lakefile of {project}: {error}") from None
    libraries = package.get("lean_lib", [])
    main = [each for each in libraries if each["name"] in package.get("defaultTargets", ())]
    options: dict[str, str] = {}
    for table in (package, *(main or libraries)[:1]):
        options |= dict(_settings(table.get("leanOptions", {})))
        flags = " ".join(table.get("moreLeanArgs", ()))
        options |= dict(re.findall(r"(?:^| )-D ?([^ =]+)=(\S*)", flags))
    return tuple((name.removeprefix("weak."), value) for name, value in options.items())


def _settings(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Lake takes a table with dotted keys, or a list of names and values."""
    if isinstance(value, list):
        for pair in value:
            yield from _settings(*((pair["value"], pair["name"]) if "name" in pair else pair[::-1]))
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _settings(inner, f"{name}.{key}".lstrip("."))
    else:
        yield name, str(value).lower() if isinstance(value, bool) else str(value)


def _lake(toolchain: Toolchain, project: Path, *words: str) -> subprocess.CompletedProcess[str]:
    from filelock import FileLock

    cache_folder().mkdir(parents=True, exist_ok=True)
    # Two Lakes in one project write over each other.
    with FileLock(cache_folder() / f"lake-{project.stat().st_ino}.lock"):
        return subprocess.run(
            [toolchain.tool("lake"), *words],
            cwd=project,
            env=tool_environment(toolchain.tools),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )


def _first_error(done: subprocess.CompletedProcess[str]) -> str:
    lines = (done.stdout + done.stderr).splitlines()
    errors = (line.removeprefix("error: ") for line in lines if line.startswith("error: "))
    return next(errors, f"exit code {done.returncode}")
