"""Build our REPL once for each toolchain, into the user's cache."""

import json
import re
import shutil
import subprocess
import sys
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from fourdmem_harness.lean.environment import tool_environment
from fourdmem_harness.lean.errors import LeanUnavailableError
from fourdmem_harness.lean.toolchain import Toolchain, cache_folder, toolchains

OLDEST = (4, 9)
SOURCES = Path(__file__).with_name("repl")
_PROGRAM = "repl.exe" if sys.platform == "win32" else "repl"
_GUARDED = ("lean_ir_find_env_decl", "lean_ir_find_env_decl_boxed", "lean_io_process_spawn")
_MAX_CAUSE = 120
_KEEP_UNUSED_SECONDS = 30 * 86_400


def choose_toolchain(release: str | None) -> Toolchain | None:
    """The best one that is installed, passing over those that could not build the REPL."""
    found = list(toolchains(release))
    return min(found, key=lambda toolchain: _failure_log(toolchain).exists(), default=None)


def repl_program(toolchain: Toolchain, *, retry: bool = False) -> Path:
    """The REPL, built and tried if it is not there yet. A failure is remembered until `retry`."""
    program, log = _folder(toolchain) / _PROGRAM, _failure_log(toolchain)
    if not program.exists():
        from filelock import FileLock

        program.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(program.with_name("build.lock")):
            if not program.exists() and (retry or not log.exists()):
                _build(toolchain, program)
            if not program.exists():
                cause = log.read_text("utf-8", "replace").partition("\n")[0]
                raise LeanUnavailableError(
                    f"Lean {toolchain.version} cannot be used: {cause:.{_MAX_CAUSE}} "
                    f"(see {log}; `fourdmem harness setup` tries again)"
                )
    return program


@cache
def _sources() -> dict[str, bytes]:
    files = sorted([*SOURCES.glob("*.*"), *SOURCES.glob("Repl/*.lean")])
    wanted = (file for file in files if file.suffix in (".lean", ".toml"))
    return {file.relative_to(SOURCES).as_posix(): file.read_bytes() for file in wanted}


def guard_flags(platform: str, has_boxed: bool = True) -> str:
    """Lakefile lines that route the guarded functions through Guard.lean, where a linker can."""
    wraps = platform != "darwin"
    # An older interpreter asks for boxed code like any other, so that guard is never called.
    real = {name: name if has_boxed else name.removesuffix("_boxed") for name in _GUARDED}
    names = [f"-Dreal_{name}={'__real_' * wraps}{real[name]}" for name in _GUARDED]
    names += [f"-Dguarded_{name}=__wrap_{name}" for name in _GUARDED]
    link = [f"-Wl,--wrap={name}" for name in _GUARDED if wraps]
    return f"moreLeancArgs = {json.dumps(names)}\nmoreLinkArgs = {json.dumps(link)}\n"


def _has_boxed(toolchain: Toolchain) -> bool:
    source = toolchain.root / "src" / "lean" / "Lean" / "Compiler" / "IR" / "CompilerM.lean"
    return (
        toolchain.numbers >= (4, 33) or not source.exists() or b"_decl_boxed" in source.read_bytes()
    )


def _folder(toolchain: Toolchain) -> Path:
    key = zlib.crc32(b"\0".join([bytes(toolchain.root), *_sources().values()]))
    return cache_folder() / "repl" / f"{toolchain.version}-{key:08x}"


def _failure_log(toolchain: Toolchain) -> Path:
    return _folder(toolchain) / "failed.log"


def _build(toolchain: Toolchain, program: Path) -> None:
    """Leaves either the program, or a log whose first line says why there is none."""
    print(f"Building the REPL for Lean {toolchain.version}, once...", file=sys.stderr)
    work = program.with_name("build")
    shutil.rmtree(work, ignore_errors=True)
    candidate = work / ".lake" / "build" / "bin" / _PROGRAM
    if failure := _compile(toolchain, work) or _try(toolchain, candidate):
        _failure_log(toolchain).write_text(failure, "utf-8")
    else:
        candidate.replace(program)
        _failure_log(toolchain).unlink(missing_ok=True)
        _prune(program.parent.parent)
    shutil.rmtree(work, ignore_errors=True)


def _compile(toolchain: Toolchain, work: Path) -> str | None:
    if () < toolchain.numbers < OLDEST:
        return f"the REPL needs Lean {'.'.join(map(str, OLDEST))} or later"
    for name, text in _sources().items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        flags = guard_flags(sys.platform, _has_boxed(toolchain)) if name == "lakefile.toml" else ""
        (work / name).write_bytes(flags.encode() + text)
    built = subprocess.run(
        [toolchain.tool("lake"), "build"],
        cwd=work,
        env=tool_environment(toolchain.tools),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if not built.returncode:
        return None
    error = re.search(r"error: (.+)", built.stdout)
    cause = error[1] if error else f"Lake ended with code {built.returncode}"
    return f"the REPL does not build: {cause}\n{built.stdout}"


def _try(toolchain: Toolchain, candidate: Path) -> str | None:
    # Imported here, since the trial runs the checker that this module serves.
    from fourdmem_harness.lean import trial

    mistake = trial.first_mistake(toolchain, candidate)
    return mistake and f"the REPL fails its trial: {mistake}"


def _prune(builds: Path) -> None:
    """Each upgrade leaves a build of 250 MB behind. One that is wanted after all is built again."""
    for program in builds.glob(f"*/{_PROGRAM}"):
        # It may be running, or another process may be pruning it too.
        with suppress(OSError):
            if program.stat().st_atime < time.time() - _KEEP_UNUSED_SECONDS:
                program.unlink()
