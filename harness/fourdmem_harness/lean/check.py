"""`check_lean`: borrow a worker, and turn its answer into a verdict."""

import os
from collections.abc import Callable, Iterable, Mapping

from fourdmem_harness.lean.errors import LeanInputError, LeanTimeoutError, LeanUnavailableError
from fourdmem_harness.lean.process import Json
from fourdmem_harness.lean.request import Lemma, make_request
from fourdmem_harness.lean.worker import Worker
from fourdmem_harness.lean.workspace import project_folder
from fourdmem_harness.pool import Pool
from fourdmem_harness.verdict import Outcome, Verdict

DEFAULT_TIMEOUT = 60.0
MAX_TIMEOUT = 86_400
MAX_REASON = 300

_DETAILS = ("lean", "stated", "answers", "expected", "found", "tried")
_WORKERS = Pool(Worker)


def check_lean(
    code: str,
    *,
    statement: str | None = None,
    preamble: str | None = None,
    problem: str | None = None,
    answers: Mapping[str, str] | None = None,
    lemmas: Iterable[Lemma | str] = (),
    tactics: Iterable[str] = (),
    project: str | os.PathLike[str] | None = None,
    allow_axioms: Iterable[str] = (),
    native_decide: bool = False,
    infotree: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """`proved`, `checked`, `rejected`, `timeout` or `error`. Safe to call from any thread.

    The code must prove the `statement`, which may use the `preamble`, or else fill each `sorry`
    of the `problem`, with the gold term where `answers` has one. It may use what the `lemmas`
    declare. The `tactics` are each tried on its first `sorry`. `timeout` is in seconds, and
    excludes starting Lean and importing. `infotree` adds Lean's info trees to the reply.

    The details hold the REPL's `reply`, the `theorems` that were proved and the version of
    `lean`; where they apply, also `stated`, `answers`, `expected` and `found`, and `tried`.
    """

    def decide() -> Verdict:
        check_timeout(timeout)
        request = make_request(
            code,
            statement,
            preamble,
            problem,
            answers,
            lemmas,
            tactics,
            allow_axioms,
            native_decide,
            infotree,
        )
        folder = project_folder(project)
        answer = _WORKERS.run(lambda worker: worker.check(request, folder, timeout))
        return verdict(Outcome(answer["verdict"]), answer["cause"], answer["reason"], answer)

    return or_undecided(decide, timeout)


def or_undecided(decide: Callable[[], Verdict], timeout: float) -> Verdict:
    """The verdict, or the one that says why there is none."""
    try:
        return decide()
    except LeanTimeoutError:
        return verdict(Outcome.TIMEOUT, "timeout", f"Lean gave no answer in {timeout:g} s", {})
    except LeanInputError as error:
        return verdict(Outcome.ERROR, "bad_input", str(error), {})
    except (LeanUnavailableError, OSError) as error:
        return verdict(Outcome.ERROR, "unavailable", str(error), {})


def verdict(outcome: Outcome, cause: str, reason: str, seen: Json) -> Verdict:
    """A verdict whose reason is one short line."""
    line = " ".join(reason.encode(errors="replace").decode().split())
    details = {"reply": seen.get("reply"), "theorems": seen.get("theorems", [])}
    details |= {name: seen[name] for name in _DETAILS if name in seen}
    short = line if len(line) <= MAX_REASON else f"{line[: MAX_REASON - 1]}…"
    return Verdict(outcome, short, details, cause == "bad_input", cause)


def check_timeout(timeout: float) -> None:
    """Raises LeanInputError for a time limit that cannot be kept."""
    if not 0 < timeout <= MAX_TIMEOUT:
        raise LeanInputError(f"the time limit must be above 0 and at most {MAX_TIMEOUT:,} seconds")
