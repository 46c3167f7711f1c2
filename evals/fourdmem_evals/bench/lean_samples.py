"""Many samples of one problem, beside the community REPL on an environment that it reuses.

Each `--peer` is a built Lake project: the community REPL, and one that has Aesop and Batteries.
"""

import json
import statistics
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil

from fourdmem_evals.bench.measure import BrokenError, Row, Setup, SkippedError, seconds
from fourdmem_harness.lean import check_lean
from fourdmem_harness.lean.environment import tool_environment
from fourdmem_harness.lean.workspace import open_workspace
from fourdmem_harness.pool import close_pools, cores

PEER = "community REPL"
_REPL = Path(".lake/build/bin/repl")
_MODULES = ("Aesop", "Batteries.Tactic.Alias", "Batteries.Lean.Expr", "Aesop.Frontend", "Std")
_HEADER = "import Aesop\nimport Std\n"
_DEFINITION = "def twice (xs : List Nat) := xs ++ xs\n"
_CLAIM = "theorem t (xs : List Nat) : (twice xs).length = 2 * xs.length := by\n"
_PROOFS = (
    ("simp [twice]; omega", True),
    ("simp [twice, Nat.two_mul]", True),
    ("rfl", False),
    ("unfold twice; rw [List.length_append, Nat.two_mul]", True),
    ("simp [twice]", False),
    ("induction xs <;> simp_all [twice] <;> omega", True),
    ("omega", False),
    ("simp only [twice, List.length_append]; omega", True),
)
_BY_AESOP = ("aesop (add simp [twice, Nat.two_mul])", True)
_RUNS_CODE = {
    "aesop (config := ...)": "example (p q : Prop) (h : p ∧ q) : q ∧ p := by\n"
    "  aesop (config := { terminal := true })",
    "notation": 'notation "⟪" n "⟫" => n + n\nexample : ⟪2⟫ = 4 := rfl',
}


def rows(setup: Setup) -> Iterator[Row]:
    """Raises SkippedError after the rows that need no peer."""
    yield _large_project(setup)
    peers = [peer.resolve() for peer in setup.peers]
    repl = next((peer / _REPL for peer in peers if (peer / _REPL).is_file()), None)
    if repl is None:
        raise SkippedError("needs --peer with a built checkout of the community REPL")
    yield from _samples(setup, repl, None, "", "with no imports")
    yield from _samples(setup, repl, None, "", "with no imports, the REPL run bare", bare=True)
    project = next((peer for peer in peers if any(peer.rglob("Aesop.olean"))), None)
    if project is None:
        raise SkippedError("needs --peer with a built Lake project that has Aesop")
    yield from _samples(setup, repl, project, _HEADER, "with Aesop, Batteries and Std")
    yield _differing_imports(project)
    for name, code in _RUNS_CODE.items():
        check = partial(_expect, True, _HEADER + code, project=project)
        check()
        yield Row(f"{name}, warm", seconds(check, setup.size("repeat", 5)), bar=0.3)
    close_pools()


def _expect(right: bool, code: str, **options: object) -> None:
    verdict = check_lean(code, **options)  # type: ignore[arg-type]
    if not (verdict.passed if right else verdict.failed):
        raise BrokenError(f"{code!r} was {verdict.verdict}: {verdict.reason}")


def _samples(
    setup: Setup, repl: Path, project: Path | None, header: str, label: str, *, bare: bool = False
) -> Iterator[Row]:
    count = setup.size("samples", 32)
    proofs = islice(cycle([*_PROOFS, _BY_AESOP] if project else _PROOFS), count)
    samples = [(f"{_CLAIM}  {proof} -- {n}", right) for n, (proof, right) in enumerate(proofs)]
    given = header + _DEFINITION

    def check(sample: tuple[str, bool]) -> None:
        code, right = sample
        _expect(right, given + code, problem=f"{given}{_CLAIM}  sorry", project=project)

    with _community_repl(repl, project, bare) as ask, ThreadPoolExecutor(cores()) as threads:
        reused = ask({"cmd": given})["env"]

        def theirs() -> None:
            for code, right in samples:
                if ('"error"' not in json.dumps(ask({"cmd": code, "env": reused}))) != right:
                    raise BrokenError(f"the REPL disagrees about {code!r}")

        # The first round warms both up.
        ways = (lambda: [*threads.map(check, samples)], lambda: [*map(check, samples)], theirs)
        rounds = [[*map(seconds, ways)] for _ in range(setup.size("repeat", 5) + 1)]
    batched, single, peer = map(statistics.median, zip(*rounds[1:], strict=True))
    yield Row(f"{count} samples of a problem {label}, warm", batched, "s", PEER, peer, 3)
    yield Row(f"  on one worker in place of {cores()}", single, "s", PEER, peer)


@contextmanager
def _community_repl(
    repl: Path, project: Path | None, bare: bool
) -> Iterator[Callable[[dict[str, object]], dict[str, object]]]:
    toolchain = open_workspace(project).toolchain
    # `lake exe repl` sets this. Run bare, the REPL starts `lean` for each command, to ask for it.
    sysroot = {} if bare else {"LEAN_SYSROOT": str(toolchain.root)}
    with subprocess.Popen(
        [*([toolchain.tool("lake"), "env"] if project else []), repl],
        cwd=project,
        env=tool_environment(toolchain.tools) | sysroot,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:

        def ask(request: dict[str, object]) -> dict[str, object]:
            assert process.stdin is not None
            assert process.stdout is not None
            print(json.dumps(request), end="\n\n", file=process.stdin, flush=True)
            lines = iter(map(str.strip, process.stdout).__next__, "")
            return dict(json.loads("".join(lines)))

        yield ask


def _differing_imports(project: Path) -> Row:
    close_pools()
    problem = f"{_HEADER}{_DEFINITION}{_CLAIM}  sorry"
    started = set()
    for subset in range(1, 25):
        header = "".join(f"import {m}\n" for bit, m in enumerate(_MODULES) if subset >> bit & 1)
        _expect(True, f"{header}{_CLAIM}  {_PROOFS[0][0]}", problem=problem, project=project)
        started |= {child.pid for child in psutil.Process().children() if child.name() == "repl"}
    return Row("24 samples whose imports differ", len(started), "processes", bar=1)


def _large_project(setup: Setup) -> Row:
    count = setup.size("files", 7500)
    project = setup.scratch / "large"
    for number in range(count):
        file = project / "Large" / f"F{number % 500}" / f"M{number}.lean"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    (project / "lakefile.toml").write_text('name = "large"\n[[lean_lib]]\nname = "Large"\n')
    times = []
    for folder in (None, project):
        check = partial(_expect, True, "example : True := trivial", project=folder)
        check()
        times.append(seconds(check, 10 * setup.size("repeat", 5)))
    close_pools()
    added = max(times[1] - times[0], 0)
    return Row(f"what a project of {count:,} files adds to a check", added, bar=0.005)
