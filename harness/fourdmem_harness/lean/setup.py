"""Find or install Lean, build the REPL, and try it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fourdmem_harness.lean.build import choose_toolchain, repl_program
from fourdmem_harness.lean.check import check_lean
from fourdmem_harness.lean.errors import LeanUnavailableError
from fourdmem_harness.lean.install import find_elan, install
from fourdmem_harness.lean.sandbox import is_confined
from fourdmem_harness.lean.toolchain import Toolchain, pinned_release


class Installation(NamedTuple):
    version: str
    toolchain: str
    repl: str
    confined: bool


def set_up(project: Path | None) -> Installation:
    release = pinned_release(project)
    found = choose_toolchain(release)
    if release is None and found and found.fixed_in and find_elan():
        # Without a network, the one that is there still serves.
        with suppress(LeanUnavailableError):
            install(None)
    tried = choose_toolchain(release)
    try:
        toolchain, program = _built(release, None)
    except LeanUnavailableError:
        install(release)
        toolchain, program = _built(release, tried)
    true, false = (check_lean(f"example : 1 + 1 = {n} := rfl", project=project) for n in (2, 3))
    if not (true.passed and false.failed):
        raise LeanUnavailableError(f"Lean is installed but does not work: {true.reason}")
    return Installation(toolchain.version, str(toolchain.root), str(program), is_confined())


def _built(release: str | None, tried: Toolchain | None) -> tuple[Toolchain, Path]:
    toolchain = choose_toolchain(release)
    if toolchain is None:
        raise LeanUnavailableError(f"found no {release or 'Lean'}")
    return toolchain, repl_program(toolchain, retry=toolchain != tried)
