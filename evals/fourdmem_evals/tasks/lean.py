"""Is a bad proof ever accepted, and is an honest one?"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from fourdmem.errors import UnavailableError
from fourdmem_evals.datasets import DataSet, Record
from fourdmem_evals.results import US, Measured, Score
from fourdmem_evals.stats import share
from fourdmem_harness import Verdict
from fourdmem_harness.lean import check_lean
from fourdmem_harness.pool import cores

BASELINE = "no error, no sorry"
_MISSES_SHOWN = 10


class Case(NamedTuple):
    name: str
    honest: bool
    code: str
    given: dict[str, Any]
    """Its statement, preamble, problem and answers."""

    def check(self) -> Verdict:
        return check_lean(self.code, **self.given)


def run(data: DataSet) -> Measured:
    cases = [_case(record, number) for number, record in enumerate(data.records, 1)]
    # Without Lean every bad proof would count as rightly refused.
    if not (probe := check_lean("example : True := trivial")):
        raise UnavailableError(probe.reason)
    with ThreadPoolExecutor(cores()) as threads:
        verdicts = list(threads.map(Case.check, cases))
    accepted = [verdict.exit_code == 0 for verdict in verdicts]
    naive = [_naive(*pair) for pair in zip(data.records, verdicts, strict=True)]
    misses = [
        f"{case.name}: {verdict.verdict} {verdict.reason}".strip()
        for case, verdict, passed in zip(cases, verdicts, accepted, strict=True)
        if passed != case.honest
    ]
    scores = _scores(US, cases, accepted) + _scores(BASELINE, cases, naive)
    return Measured(scores, remarks=misses[:_MISSES_SHOWN])


def _case(record: Record, number: int) -> Case:
    texts = {name: record.text(name, "") or None for name in ("statement", "preamble", "problem")}
    given = texts | {"answers": record.fields.get("answers")}
    name = record.text("id", f"record {number}")
    return Case(name, _accepts(record, "expected"), record.text("code"), given)


def _accepts(record: Record, field: str) -> bool:
    if record.fields.get(field) not in ("accept", "reject"):
        raise record.error(f'needs "accept" or "reject" as "{field}"')
    return record.text(field) == "accept"


def _naive(record: Record, verdict: Verdict) -> bool:
    """What the record says that the plain REPL gave, else the same rule on our REPL's reply."""
    if "naive" in record.fields:
        return _accepts(record, "naive")
    reply = verdict.details["reply"]
    if reply is None or reply.get("sorries"):
        return False
    return all(message["severity"] != "error" for message in reply.get("messages", ()))


def _scores(system: str, cases: list[Case], accepted: list[bool]) -> list[Score]:
    pairs = [(case.honest, passed) for case, passed in zip(cases, accepted, strict=True)]
    scores = [share("right verdicts", system, [honest == passed for honest, passed in pairs])]
    if bad := [passed for honest, passed in pairs if not honest]:
        scores.append(share("bad proofs accepted", system, bad, better="lower"))
    return scores
