"""Checking an answer against the gold answer."""

from collections.abc import Sequence
from typing import Annotated

from fourdmem.caller import Caller
from fourdmem.errors import BadInputError
from fourdmem.verbs import READS, Arg, Reply, Tool, verb
from fourdmem.verbs.batch import Jobs, Scheduler, run_batch, wants_batch
from fourdmem_harness.maths.check import DEFAULT_TIMEOUT, MAX_TIMEOUT, check_math


@verb("harness math-verify", Tool(READS, "Check a maths answer."))
def math_verify(
    caller: Caller,
    *,
    gold: Annotated[
        str | None,
        Arg("the right answer; - reads stdin", "G", "text", for_model="the right one", needed=True),
    ] = None,
    answer: Annotated[
        str | None,
        Arg(
            "an answer or a whole response; - is stdin",
            "A",
            "text",
            for_model="to check",
            needed=True,
        ),
    ] = None,
    or_gold: Annotated[
        Sequence[str], Arg("another answer that is right; may be repeated", "G", only="cli")
    ] = (),
    rel_tol: Annotated[
        float | None,
        Arg("by what share of the gold a number may be off: 0.01 is 1%", "R", only="cli"),
    ] = None,
    choice: Annotated[
        Sequence[str], Arg("the value of option A; repeat it for B, C and so on", "V", only="cli")
    ] = (),
    timeout: Annotated[
        float, Arg(f"for each check ({DEFAULT_TIMEOUT:g})", "SECONDS", only="cli")
    ] = DEFAULT_TIMEOUT,
    batch: Annotated[
        str | None, Arg("check JSON Lines of {id, gold, answer}; - is stdin", "FILE", only="cli")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> Reply | int:
    """Check an answer against the gold answer."""
    if not 0 < timeout <= MAX_TIMEOUT:
        raise BadInputError(f"--timeout must be above 0 and at most {MAX_TIMEOUT:,} seconds")
    if rel_tol is not None and not 0 <= rel_tol < 1:
        raise BadInputError("--rel-tol must be from 0 to below 1, such as 0.01 for 1%")
    choices = list(choice) or None
    if wants_batch(batch, jobs, scheduler):
        if (gold, answer) != (None, None) or or_gold:
            raise BadInputError("--batch takes the place of --gold and --answer")
        from fourdmem_harness.checkers import math_checker

        checker = math_checker(timeout, rel_tol=rel_tol, choices=choices)
        return run_batch(str(batch), checker, jobs, scheduler)
    if gold is None or answer is None:
        raise BadInputError("give both --gold and --answer, or --batch FILE")
    verdict = check_math(
        [gold, *or_gold], answer, rel_tol=rel_tol, choices=choices, timeout=timeout
    )
    undecided = "" if verdict.passed or verdict.failed else verdict.reason
    if caller.interface == "mcp":
        text = ": ".join(filter(None, [verdict.verdict.value, undecided]))
        return Reply(text, None, verdict.exit_code)
    return Reply(verdict.verdict.value, verdict.to_json(), verdict.exit_code, complaint=undecided)
