"""Install a toolchain with whichever installer the user has. Nothing else here uses the network."""

import re
import shutil
import subprocess
import sys

from filelock import FileLock

from fourdmem_harness.lean.errors import LeanUnavailableError
from fourdmem_harness.lean.toolchain import (
    CONDA_VERSION,
    VERSION,
    cache_folder,
    elan_home,
    toolchains,
    unfinished_mark,
    version_of,
)

_STDERR = 2


def install(release: str | None) -> None:
    """Returns at once if that release, by default ours, is there. Installers print to stderr."""
    from_conda = version_of(release) if release else CONDA_VERSION
    release = release or f"leanprover/lean4:v{VERSION if find_elan() else CONDA_VERSION}"
    cache_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder() / "install.lock"):
        if any(toolchains(release)):
            return
        elan = find_elan()
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if not (elan or conda):
            raise LeanUnavailableError(
                "Lean is not installed: get elan from https://lean-lang.org/install, "
                "then run `fourdmem harness setup` again"
            )
        if elan and _succeeds(elan, "toolchain", "install", release):
            return
        if not (conda and _install_from_conda_forge(conda, from_conda)):
            raise LeanUnavailableError(f"could not install {release}; the installer said why")


def find_elan() -> str | None:
    """Elan's program, if the user has it."""
    return shutil.which("elan") or shutil.which("elan", path=elan_home() / "bin")


def _install_from_conda_forge(conda: str, version: str) -> bool:
    # The version may come from a project's file, and becomes a folder that is deleted.
    if not re.fullmatch(r"\d+\.\d+\.\d+", version):
        return False
    if any(toolchains(version)):
        return True
    root = cache_folder() / "toolchains" / version
    root.parent.mkdir(exist_ok=True)
    unfinished_mark(root).touch()
    shutil.rmtree(root, ignore_errors=True)
    channel = ("--override-channels", "--channel", "conda-forge")
    if not _succeeds(conda, "create", "--yes", "--prefix", str(root), *channel, f"lean4={version}"):
        return False
    unfinished_mark(root).unlink()
    return True


def _succeeds(*command: str) -> bool:
    print("Installing Lean:", *command, file=sys.stderr)
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=_STDERR).returncode == 0
