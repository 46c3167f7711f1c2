"""Rewards for TRL and verl, and a scorer for lm-eval. Only what is shown right earns 1.0."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from fourdmem_harness.batch import check_many
from fourdmem_harness.checkers import Claim, lean_checker, math_checker
from fourdmem_harness.completions import responses_in
from fourdmem_harness.maths import check_math, gold_error
from fourdmem_harness.verdict import Outcome

__all__ = ["compute_score", "lean_reward", "lm_eval_score", "math_reward"]


def math_reward(
    completions: Sequence[Any],
    solution: Sequence[Any],
    *,
    rel_tol: float | Sequence[float | None] | None = None,
    choices: Sequence[Any] | None = None,
    timeout: float | None = None,
    **_: Any,
) -> list[float | None]:
    """For TRL: 1.0 or 0.0 for each completion, and None where its gold cannot be read.

    A completion is text or chat messages. `solution` and `choices` are columns of the data set,
    and `rel_tol` is a column or one number. The checks run in parallel. A bad option raises a
    ValueError.
    """
    count = len(completions)
    columns = (
        completions,
        _column(solution, count),
        _column(rel_tol, count),
        _column(choices, count),
    )
    claims = [
        {"gold": gold, "answer": _text(said), "rel_tol": tolerance, "choices": _filled(options)}
        for said, gold, tolerance, options in zip(*columns, strict=True)
    ]
    checker = math_checker(timeout)
    rewards: list[float | None] = []
    for claim, verdict in zip(claims, check_many(claims, checker), strict=True):
        # The gold alone decides on None, or a policy could write something to escape its 0.
        if verdict.bad_input and gold_error(claim["gold"]):
            rewards.append(None)
        elif verdict.bad_input and (probe := checker.check(**claim | {"answer": "0"})).bad_input:
            raise ValueError(probe.reason)
        else:
            rewards.append(float(verdict))
    return rewards


def lean_reward(
    completions: Sequence[Any],
    problem: Sequence[str],
    *,
    answers: Sequence[Mapping[str, str | None] | None] | None = None,
    lean_options: Mapping[str, Any] = {},
    **_: Any,
) -> list[float | None]:
    """For TRL: 1.0 for each completion that solves its problem file, and 0.0 for any other.

    None where the problem itself is not valid Lean. `answers` is a column of gold terms, and
    `lean_options` are further keywords of `check_lean`. Raises a RuntimeError without Lean.
    """
    from fourdmem_harness.lean import check_lean

    check = partial(check_lean, **lean_options)
    count = len(completions)
    rows = zip(completions, _column(problem, count), _column(answers, count), strict=True)
    claims: list[Claim] = [
        {"code": _text(said), "problem": text, "answers": _filled(golds)}
        for said, text, golds in rows
    ]
    rewards: list[float | None] = []
    for claim, verdict in zip(claims, check_many(claims, lean_checker(check)), strict=True):
        if verdict.verdict == Outcome.ERROR:
            # The problem, handed in as its own solution, shows whether the fault is the policy's.
            verdict = check(**claim | {"code": claim["problem"]})
            if verdict.cause == "unavailable":
                raise RuntimeError(f"Lean cannot check anything: {verdict.reason}")
            rewards.append(None if verdict.bad_input else 0.0)
        else:
            rewards.append(float(verdict))
    return rewards


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    *,
    rel_tol: float | None = None,
    **_: Any,
) -> float:
    """For verl: 1.0 if the response is right. `extra_info` may hold `rel_tol` and `choices`."""
    extra = extra_info or {}
    tolerance = rel_tol if extra.get("rel_tol") is None else extra["rel_tol"]
    options = [extra.get("choices")]
    return math_reward([solution_str], [ground_truth], rel_tol=tolerance, choices=options)[0] or 0.0


def lm_eval_score(doc: Mapping[str, Any], results: Sequence[Any]) -> dict[str, float]:
    """For `process_results` of lm-eval's maths tasks, under their own metric's name.

    The gold is the box of the document's `solution`, since some tasks strip units and more from
    their `answer`; without one, it is the `answer` or the `target`.
    """
    boxed = [doc["solution"]] if "\\boxed" in str(doc.get("solution")) else []
    golds = boxed + [doc[name] for name in ("answer", "Answer", "target") if name in doc]
    if not golds:
        raise ValueError(f"the document has no answer, target or boxed solution: {list(doc)}")
    gold = next((each for each in golds[:-1] if not gold_error(each)), golds[-1])
    passed = [float(check_math(gold, text)) for text in responses_in(results[0])]
    return {"exact_match": sum(passed) / len(passed)}


def _text(completion: object) -> str:
    """A shape that holds no text raises, since a silent 0 would train on nothing."""
    texts = responses_in(completion)
    if len(texts) > 1:
        raise ValueError("a completion must be one text or one list of chat messages")
    return "".join(texts)


def _column(value: Any, count: int) -> list[Any]:
    """One value stands for all the rows."""
    value = _plain(value)
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else [value] * count


def _plain(value: Any) -> Any:
    """NumPy's arrays and scalars, which Parquet gives, as Python's."""
    with suppress(AttributeError):
        return value.tolist()
    return value


def _filled(value: Any) -> Any:
    """A data set gives every row all the names of a mapping, with None under those it lacks."""
    if isinstance(value, Mapping):
        return {name: each for name, each in value.items() if each is not None} or None
    return _plain(value)
