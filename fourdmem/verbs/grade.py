"""Grading a model's run."""

from collections.abc import Sequence
from typing import Annotated, Any

from fourdmem.errors import BadInputError
from fourdmem.verbs import Arg, Reply, verb
from fourdmem.verbs.batch import Jobs, Scheduler, harness_errors


def _counts(words: str) -> list[int]:
    if not all(each.strip().isdecimal() for each in words.split(",")):
        raise BadInputError(f"--k takes numbers of samples, such as 1,8, and not {words!r}")
    return [int(each) for each in words.split(",")]


@verb("grade")
def grade(
    file: Annotated[
        str, Arg("JSON Lines, JSON, CSV or Parquet, or gzip of one; - is stdin", "FILE")
    ],
    *,
    gold_field: Annotated[str | None, Arg("holds the right answer; a.b is inside a", "F")] = None,
    response_field: Annotated[str | None, Arg("holds the response, or a list", "F")] = None,
    problem_field: Annotated[
        str | None, Arg("holds a Lean problem file, so proofs are graded; a+b joins two", "F")
    ] = None,
    group_field: Annotated[str | None, Arg("is the same in all rows of a problem", "F")] = None,
    k: Annotated[
        Sequence[list[int]], Arg("for pass@k and majority@k (1 and all)", "1,8", parse=_counts)
    ] = (),
    against: Annotated[str | None, Arg("compare with this run, problem by problem", "FILE")] = None,
    out: Annotated[str | None, Arg("write verdicts.jsonl, grade.json, grade.html", "DIR")] = None,
    rel_tol: Annotated[float | None, Arg("a number may be off by this share", "R")] = None,
    project: Annotated[str | None, Arg("check proofs inside this Lake project", "DIR")] = None,
    native_decide: Annotated[bool, Arg("admit native_decide and bv_decide in proofs")] = False,
    timeout: Annotated[float | None, Arg("for each check (5, or 60 for Lean)", "SECONDS")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> Reply:
    """Grade a model's run: accuracy, pass@k and majority@k.

    Fields are found by their usual names. After a kill, the same command goes on where it was.
    """
    from fourdmem_harness import grading
    from fourdmem_harness.grading.summary import text

    for_lean: dict[str, Any] = {"project": project, "native_decide": native_decide or None}
    if problem_field is None and any(for_lean.values()):
        raise BadInputError("--project and --native-decide go with --problem-field")
    if problem_field is not None and rel_tol is not None:
        raise BadInputError("--rel-tol is for maths answers, and not for --problem-field")
    options = for_lean | {"rel_tol": rel_tol, "timeout": timeout}
    with harness_errors():
        grades = grading.grade(
            file,
            gold_field=gold_field,
            response_field=response_field,
            problem_field=problem_field,
            group_field=group_field,
            k=[count for counts in k for count in counts],
            against=against,
            out=out,
            jobs=jobs,
            scheduler=scheduler,
            progress=True,
            **{name: value for name, value in options.items() if value is not None},
        )
    complaint = "; ".join(
        f"rows left out of {run.file}: {run.bad_rows:,}, first where {run.bad_row_reasons[0]}"
        for run in grades.runs
        if run.bad_rows
    )
    return Reply(text(grades), grades.to_json(), grades.exit_code, complaint=complaint)
