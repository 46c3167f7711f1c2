"""Claims that a checker can decide, and checking one."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING

from fourdmem.engine import Engine
from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.notes import get_evidence
from fourdmem.results import Evidence
from fourdmem.storage import objects, ties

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
    uses: Sequence[str] = ()
    """The ids of verified notes whose theorems and definitions the code may use."""
    lemmas: Sequence[tuple[str, str | None]] = ()
    """More such code, each with its preamble. Storing puts the code of `uses` here."""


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
    fields = {name: value for name, value in asdict(claim).items() if value not in ((), [])}
    if isinstance(claim, LeanClaim) and claim.lemmas:
        fields["lemmas"] = [[*lemma] for lemma in claim.lemmas]
    return Evidence(checker, fields, verdict, reason, checked)


def claim_in(evidence: Evidence) -> Claim:
    fields = dict(evidence.claim)
    lemmas = [(code, preamble) for code, preamble in fields.pop("lemmas", ())]
    texts = [*fields.values(), *(text for lemma in lemmas for text in lemma)]
    if not all(isinstance(value, str) for value in filter(None, texts)):
        raise ValueError("evidence holds only text")
    if lemmas:
        fields["lemmas"] = lemmas
    return _CLAIMS[evidence.checker](**fields)


def resolved(engine: Engine, claim: Claim) -> Claim:
    """With the code of the notes that it uses, so that it can be checked again without them."""
    if not (isinstance(claim, LeanClaim) and claim.uses):
        return claim
    return replace(claim, uses=(), lemmas=[*lemmas_of(engine, claim.uses), *claim.lemmas])


def lemmas_of(engine: Engine, oids: Sequence[str]) -> list[tuple[str, str | None]]:
    """The code and preamble of each verified note, after those that it builds on itself."""
    lemmas: list[tuple[str, str | None]] = []
    for oid in [oids] if isinstance(oids, str) else oids:
        try:
            claim, verified = _lean_claim(engine, oid)
        except NotFoundError as error:
            # Its exit code would read as "rejected".
            raise BadInputError(str(error)) from None
        if not verified:
            raise BadInputError(f"note {oid} is not verified, so nothing can build on it")
        lemmas += [*claim.lemmas, (claim.code, claim.preamble)]
    return [*dict.fromkeys(lemmas)]


def lean_text(engine: Engine, oid: str) -> str:
    """The code that was checked for a note, after its preamble."""
    claim, _ = _lean_claim(engine, oid)
    return "\n".join(filter(None, [claim.preamble, claim.code]))


def _lean_claim(engine: Engine, oid: str) -> tuple[LeanClaim, bool]:
    """A verified one if any plan has that, and whether it is."""
    with engine.database.reading() as db:
        found = [
            (claim, tie.standing == ties.Standing.VERIFIED)
            for tie in ties.of_note(db, objects.resolve(db, oid, objects.NOTE))
            if tie.evidence
            and isinstance(claim := claim_in(get_evidence(db, tie.evidence)), LeanClaim)
        ]
    if not found:
        raise BadInputError(f"note {oid} has no Lean code")
    return max(found, key=lambda pair: pair[1])


def claim_of(
    lean: str | None,
    statement: str | None,
    preamble: str | None,
    project: str | None,
    gold: str | None,
    answer: str | None,
    uses: Sequence[str] = (),
) -> Claim | None:
    """The one claim that a front end's arguments make, if any."""
    if lean is not None:
        if gold is not None or answer is not None:
            raise BadInputError("give lean, or gold and answer, not both")
        return LeanClaim(lean, statement, preamble, project, uses)
    if uses:
        raise BadInputError("only lean code can use other notes")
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
            return _check_lean(claim)
        case MathClaim():
            verdict, checked = _check_math(claim)
        case CommandClaim():
            from fourdmem.memory.commands import run_command

            verdict, checked = run_command(claim.command, claim.folder)
        case _:
            raise BadInputError(
                f"{type(claim).__name__} is no LeanClaim, MathClaim or CommandClaim"
            )
    return _evidence(claim, verdict, checked)


def _evidence(claim: Claim, verdict: "Verdict", checked: str) -> Evidence:
    if verdict.bad_input:
        raise BadInputError(verdict.reason)
    return evidence_for(claim, verdict.verdict.value, verdict.reason, checked)


def _check_lean(claim: LeanClaim) -> Evidence:
    from fourdmem_harness import check_lean
    from fourdmem_harness.lean import Lemma

    verdict = check_lean(
        claim.code,
        statement=claim.statement,
        preamble=claim.preamble,
        lemmas=[Lemma(*lemma) for lemma in claim.lemmas],
        project=claim.project,
    )
    details = verdict.details
    # The last theorem is usually the result, and a slice may have room for no more.
    theorems = details["theorems"][::-1]
    shown = [details["stated"]] if "stated" in details else theorems
    proved = "; ".join(each["statement"] for each in shown) or claim.statement or ""
    # A name such as `Goldbach` promises only what its definition holds. This goes first, uncut.
    sources = {
        "the code or its lemmas" if claim.lemmas else "the code": any(e["uses"] for e in shown),
        "a preamble": claim.preamble,
        "a project": claim.project,
    }
    definers = " and ".join(source for source, used in sources.items() if used)
    checked = f"with definitions from {definers}, {proved}" if definers else proved
    return replace(
        _evidence(claim, verdict, checked),
        cause=verdict.cause,
        version=details.get("lean", ""),
        lemma=", ".join(each["name"] for each in theorems if each["name"] != "example"),
    )


def _check_math(claim: MathClaim) -> tuple["Verdict", str]:
    from fourdmem_harness import check_math

    verdict = check_math(claim.gold, claim.answer)
    # The answer may be a whole response, of which only the final value was compared.
    parsed = verdict.details.get("parsed", {})
    answer, gold = parsed.get("answer") or claim.answer, parsed.get("gold") or claim.gold
    return verdict, f"answer {answer} equals gold {gold}"
