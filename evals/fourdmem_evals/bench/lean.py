"""Audited Lean checks, against a `lean` process for each, which audits nothing."""

import json
import statistics
from collections.abc import Iterator
from itertools import cycle, islice

from fourdmem_evals.bench import lean_samples
from fourdmem_evals.bench.measure import (
    FOURDMEM,
    Row,
    Setup,
    SkippedError,
    command_seconds,
    run_command,
    seconds,
)
from fourdmem_harness.lean import check_lean
from fourdmem_harness.lean.build import choose_toolchain
from fourdmem_harness.pool import close_pools

PEER = "lean"
_CHECK = (*FOURDMEM, "harness", "lean")
_PROOFS = {
    "rfl": "theorem t : {n} + 1 = 1 + {n} := rfl",
    "decide": "theorem t : {n} % 7 < 7 := by decide",
    "simp": "theorem t (xs : List Nat) : (xs ++ []).length + {n} = xs.length + {n} := by simp",
    "omega": "theorem t (a b : Nat) : a + b + {n} = b + a + {n} := by omega",
}


def run(setup: Setup) -> Iterator[Row]:
    toolchain = choose_toolchain(None)
    if toolchain is None:
        raise SkippedError("needs Lean: run `fourdmem harness setup`")
    count, repeat = setup.size("checks", 200), setup.size("repeat", 5)
    file = setup.scratch / "Check.lean"

    def plain(code: str) -> float:
        file.write_text(code, "utf-8")
        return command_seconds([toolchain.tool("lean"), file], repeat)

    theirs = {name: plain(proof.format(n=1)) for name, proof in _PROOFS.items()}
    ours = {name: _warm(proof, max(count // len(_PROOFS), 1)) for name, proof in _PROOFS.items()}
    close_pools()
    usual = statistics.mean(theirs.values())
    yield Row("a small check, warm", statistics.mean(ours.values()), "s", PEER, usual, 20)
    yield from (Row(f"  by {name}", ours[name], "s", PEER, theirs[name]) for name in _PROOFS)
    name = f"a check in a batch of {count:,} on one worker, start-up included"
    yield Row(name, _batch(setup, count) / count, "s", PEER, usual)
    for name, code in (
        ("one check of a proof", _PROOFS["omega"].format(n=1)),
        ("one check that runs code", "#eval 1 + 1"),
    ):
        peer = plain(code)
        once = command_seconds([*_CHECK, "--file", file], repeat)
        yield Row(name, once, "s", PEER, peer, 1 / 1.5)
    yield from lean_samples.rows(setup)


def _warm(proof: str, count: int) -> float:
    def check(numbers: range) -> None:
        for number in numbers:
            if not (verdict := check_lean(proof.format(n=number))):
                raise SkippedError(f"Lean did not prove a true statement: {verdict.reason}")

    check(range(1))
    return seconds(lambda: check(range(1, count + 1))) / count


def _batch(setup: Setup, count: int) -> float:
    file = setup.scratch / "batch.jsonl"
    proofs = enumerate(islice(cycle(_PROOFS.values()), count))
    lines = (json.dumps({"id": number, "code": proof.format(n=number)}) for number, proof in proofs)
    file.write_text("\n".join(lines), "utf-8")
    return seconds(lambda: run_command([*_CHECK, "--batch", file, "--jobs", "1"]))
