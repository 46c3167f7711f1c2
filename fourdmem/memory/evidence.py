"""Claims that a checker can decide, and checking one."""

import os
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from fourdmem.errors import BadInputError
from fourdmem.results import Evidence

if TYPE_CHECKING:
    from fourdmem_harness import Verdict


@dataclass(frozen=True)
class LeanClaim:
    """Lean 4 code that is to prove a note."""

    code: str
    """The source text."""
    statement: str | None = None
    """The proposition that the code must prove."""
    preamble: str | None = None
    """Imports and definitions that the statement may use."""
    project: str | None = None
    """The folder of the Lake project to check in."""


@dataclass(frozen=True)
class MathClaim:
    """An answer that is to equal a gold answer."""

    gold: str
    """The right answer."""
    answer: str
    """The answer to check, or a whole response that ends in one."""


@dataclass(frozen=True)
class CommandClaim:
    """A shell command that is to exit 0. It runs as you, unconfined."""

    command: str
    """The command line."""
    folder: str = field(default_factory=os.getcwd)
    """Where it runs."""


Claim = LeanClaim | MathClaim | CommandClaim
_CLAIMS: dict[str, type[Claim]] = {"lean": LeanClaim, "math": MathClaim, "command": CommandClaim}


def evidence_for(claim: Claim, verdict: str, reason: str, checked: str) -> Evidence:
    checker = next(name for name, type_ in _CLAIMS.items() if isinstance(claim, type_))
    return Evidence(checker, asdict(claim), verdict, reason, checked)


def claim_in(evidence: Evidence) -> Claim:
    claim = _CLAIMS[evidence.checker](**evidence.claim)
    if not all(isinstance(value, str) for value in filter(None, evidence.claim.values())):
        raise ValueError("evidence holds only text")
    return claim


def claim_of(
    lean: str | None,
    statement: str | None,
    preamble: str | None,
    project: str | None,
    gold: str | None,
    answer: str | None,
) -> Claim | None:
    """The one claim that a front end's arguments make, if any."""
    if lean is not None:
        if gold is not None or answer is not None:
            raise BadInputError("give lean, or gold and answer, not both")
        return LeanClaim(lean, statement, preamble, project)
    if any(value is not None for value in (statement, preamble, project)):
        raise BadInputError("a statement, a preamble and a project need lean code")
    if gold is not None and answer is not None:
        return MathClaim(gold, answer)
    if gold is not None or answer is not None:
        raise BadInputError("gold and answer go together")
    return None


def check(claim: Claim) -> Evidence:
    match claim:
        case LeanClaim():
            verdict, checked = _check_lean(claim)
        case MathClaim():
            verdict, checked = _check_math(claim)
        case CommandClaim():
            from fourdmem.memory.commands import run_command

            verdict, checked = run_command(claim.command, claim.folder)
        case _:
            raise BadInputError(
                f"{type(claim).__name__} is no LeanClaim, MathClaim or CommandClaim"
            )
    if verdict.bad_input:
        raise BadInputError(verdict.reason)
    return evidence_for(claim, verdict.verdict.value, verdict.reason, checked)


def _check_lean(claim: LeanClaim) -> tuple["Verdict", str]:
    from fourdmem_harness import check_lean

    verdict = check_lean(
        claim.code, statement=claim.statement, preamble=claim.preamble, project=claim.project
    )
    # The last theorem is usually the result, and a slice may have room for no more.
    theorems = [] if claim.statement else verdict.details["theorems"][::-1]
    proved = claim.statement or "; ".join(theorem["statement"] for theorem in theorems)
    # A name such as `Goldbach` promises only what its definition holds. This goes first, uncut.
    sources = {
        "the code": any(theorem["uses"] for theorem in theorems),
        "a preamble": claim.preamble,
        "a project": claim.project,
    }
    definers = " and ".join(source for source, used in sources.items() if used)
    return verdict, f"with definitions from {definers}, {proved}" if definers else proved


def _check_math(claim: MathClaim) -> tuple["Verdict", str]:
    from fourdmem_harness import check_math

    verdict = check_math(claim.gold, claim.answer)
    # The answer may be a whole response, of which only the final value was compared.
    parsed = verdict.details.get("parsed", {})
    answer, gold = parsed.get("answer") or claim.answer, parsed.get("gold") or claim.gold
    return verdict, f"answer {answer} equals gold {gold}"
