"""`check_lean`: refuse bad input, borrow a worker, and turn its answer into a verdict."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fourdmem_harness.lean.errors import LeanInputError, LeanTimeoutError, LeanUnavailableError
from fourdmem_harness.lean.worker import Worker
from fourdmem_harness.lean.workspace import project_folder
from fourdmem_harness.pool import Pool
from fourdmem_harness.verdict import Outcome, Verdict

DEFAULT_TIMEOUT = 60.0
MAX_TIMEOUT = 86_400
MAX_BYTES = 16 << 20
MAX_REASON = 300

_HEADER = re.compile(r"(?:\s+|--[^\n]*|/-[^-!](?:(?!/-).)*?-/|import +\S+)*+", re.DOTALL)
"""Imports and plain comments, which end where the first command begins."""
_LINE = re.compile(r"\S(?:.*\S)?")

_WORKERS = Pool(Worker)


def check_lean(
    code: str,
    *,
    statement: str | None = None,
    preamble: str | None = None,
    problem: str | None = None,
    answers: Mapping[str, str] | None = None,
    project: str | os.PathLike[str] | None = None,
    allow_axioms: Iterable[str] = (),
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """`proved`, `checked`, `rejected`, `timeout` or `error`. Safe to call from any thread.

    The details hold the REPL's `reply`, and the `theorems` that were proved. `timeout` is in
    seconds, and excludes starting Lean and importing.
    """

    def decide() -> Verdict:
        check_timeout(timeout)
        if problem is not None or answers:
            raise LeanInputError("problem files cannot be checked yet")
        trusted = source_text(preamble or "", "preamble", may_be_empty=True)
        request = {
            "code": _without(trusted, source_text(code, "code")),
            "statement": None if statement is None else source_text(statement, "statement"),
            "preamble": trusted,
            "allowAxioms": [allow_axioms] if isinstance(allow_axioms, str) else [*allow_axioms],
        }
        folder = project_folder(project)
        answer = _WORKERS.run(lambda worker: worker.check(request, folder, timeout))
        outcome = Outcome(answer["verdict"])
        return verdict(outcome, answer["reason"], answer, bad_input=outcome == Outcome.ERROR)

    return or_undecided(decide, timeout)


def _without(preamble: str, code: str) -> str:
    """A whole file may repeat the preamble after its own header. Its line numbers are kept."""
    start = end = _header_length(code)
    lines = _LINE.finditer(code, start)
    for expected in _LINE.findall(preamble, _header_length(preamble)):
        if not (line := next(lines, None)) or line[0] != expected:
            return code
        end = line.end()
    return code[:start] + "\n" * code.count("\n", start, end) + code[end:]


def _header_length(text: str) -> int:
    return next(_HEADER.finditer(text)).end()


def or_undecided(decide: Callable[[], Verdict], timeout: float) -> Verdict:
    try:
        return decide()
    except LeanTimeoutError:
        return verdict(Outcome.TIMEOUT, f"Lean gave no answer in {timeout:g} s", {})
    except (LeanInputError, LeanUnavailableError, OSError) as error:
        return verdict(Outcome.ERROR, str(error), {}, bad_input=isinstance(error, LeanInputError))


def verdict(
    outcome: Outcome, reason: str, seen: dict[str, Any], *, bad_input: bool = False
) -> Verdict:
    line = " ".join(reason.encode(errors="replace").decode().split())
    details = {"reply": seen.get("reply"), "theorems": seen.get("theorems", [])}
    short = line if len(line) <= MAX_REASON else f"{line[: MAX_REASON - 1]}…"
    return Verdict(outcome, short, details, bad_input)


def check_timeout(timeout: float) -> None:
    if not 0 < timeout <= MAX_TIMEOUT:
        raise LeanInputError(f"the time limit must be above 0 and at most {MAX_TIMEOUT:,} seconds")


def source_text(text: object, role: str, *, may_be_empty: bool = False) -> str:
    """The text without a byte-order mark, which Lean would take for a token."""
    if not isinstance(text, str):
        raise LeanInputError(f"the {role} must be text, not {type(text).__name__}")
    text = text.removeprefix("\ufeff")
    if not (may_be_empty or text.strip()):
        raise LeanInputError(f"the {role} is empty")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise LeanInputError(f"the {role} is not UTF-8 text") from None
    if size > MAX_BYTES:
        raise LeanInputError(f"the {role} is over the limit of 16 MiB")
    return text
