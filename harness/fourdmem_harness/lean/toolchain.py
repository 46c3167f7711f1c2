"""Find Lean without running it: that takes as long as a check, and elan might start a download."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

VERSION = "4.34.1"
"""What `harness setup` installs with elan, unless a project asks for another."""
CONDA_VERSION = "4.33.0"
"""What it installs without elan: the newest that is known to be on conda-forge."""


class Toolchain(NamedTuple):
    root: Path
    version: str

    @property
    def tools(self) -> Path:
        return self.root / "bin"

    @property
    def library(self) -> Path:
        return self.root / "lib" / "lean"

    @property
    def numbers(self) -> tuple[int, ...]:
        """The version, to compare. A candidate or a nightly has that of its release."""
        return tuple(map(int, re.findall(r"\d+", self.version.partition("-")[0])))

    @property
    def fixed_in(self) -> str | None:
        """If its kernel has known soundness bugs, the release to use instead."""
        # Candidates and nightlies of 4.34.0 were also made before the fixes.
        first_sound = (4, 35, 0) if "-" in self.version else (4, 33, 1)
        return None if self.numbers >= first_sound else VERSION

    def tool(self, name: str) -> str:
        return shutil.which(name, path=self.tools) or str(self.tools / name)

    def ships(self, module: str) -> bool:
        """Whether the module belongs to one of Lean's own libraries, such as Std."""
        return (self.library / module.partition(".")[0]).is_dir()


def cache_folder() -> Path:
    return user_cache_path("fourdmem") / "lean"


def elan_home() -> Path:
    return Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan")


def pinned_release(project: Path | None) -> str | None:
    """The toolchain that a project names, as `leanprover/lean4:v4.33.0` or the like."""
    if project is None or not (pin := project / "lean-toolchain").is_file():
        return None
    return pin.read_text("utf-8-sig", "replace").strip() or None


def version_of(release: str) -> str:
    return release.rpartition(":")[2].removeprefix("v")


def toolchains(release: str | None = None) -> Iterator[Toolchain]:
    """Those that are installed: sound kernels first, then PATH, elan's folder and our cache."""
    return iter(sorted(_installed(release), key=lambda toolchain: toolchain.fixed_in is not None))


def _installed(release: str | None) -> Iterator[Toolchain]:
    for root in _roots():
        header = root / "include" / "lean" / "version.h"
        if not (header.is_file() and (root / "lib" / "lean" / "Init.olean").is_file()):
            continue
        named = re.search(r'LEAN_VERSION_STRING "(.*)"', header.read_text())
        toolchain = Toolchain(root, named[1] if named else "unknown")
        if release is None or _is_release(toolchain, release):
            yield toolchain


def _is_release(toolchain: Toolchain, release: str) -> bool:
    wanted = version_of(release)
    # A channel is whatever elan has made of it, and a nightly's version is not its name.
    return wanted in ("stable", toolchain.version) or toolchain.root.name.endswith(f"-{wanted}")


def _roots() -> Iterator[Path]:
    if lean := shutil.which("lean"):
        yield _root_of(Path(lean).resolve())
    settings = elan_home() / "settings.toml"
    text = settings.read_text() if settings.is_file() else ""
    default = re.search(r'^default_toolchain *= *"(.*)"', text, re.MULTILINE)
    for root in (installed := _newest_first(elan_home() / "toolchains")):
        if default and root.name.endswith(version_of(default[1])):
            yield root
    yield from installed
    yield from _newest_first(cache_folder() / "toolchains")


def _root_of(lean: Path) -> Path:
    """Only a wrapper script has to be asked. Elan's proxy leads nowhere: its folder is searched."""
    root = lean.parent.parent
    if (root / "lib" / "lean").is_dir() or any(lean.parent.glob("elan*")):
        return root
    asked = subprocess.run([lean, "--print-prefix"], stdin=subprocess.DEVNULL, capture_output=True)
    return Path(os.fsdecode(asked.stdout.strip()) or root)


def _newest_first(folder: Path) -> list[Path]:
    def numbers(root: Path) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", root.name)]

    finished = (root for root in folder.glob("*") if not unfinished_mark(root).exists())
    return sorted(finished, key=numbers, reverse=True)


def unfinished_mark(root: Path) -> Path:
    """Stands beside a toolchain while it is being installed. Conda cannot move a finished one."""
    return root.with_name(f"{root.name}.unfinished")
