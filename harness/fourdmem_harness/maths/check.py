"""Settle a check in this process where exact arithmetic is enough, and in a worker otherwise."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Number, Real
from string import ascii_uppercase
from typing import NoReturn

from fourdmem_harness.maths.comparison import Engine
from fourdmem_harness.maths.verdicts import AnswerKey, grade, stated_answer
from fourdmem_harness.verdict import Outcome, Verdict

DEFAULT_TIMEOUT = 5.0
MAX_TIMEOUT = 86_400
MAX_CHARACTERS = 1_000_000
SHORT = 20_000
"""Longer text is not even read in this process, where nothing could stop a slow reading."""

Answer = str | int | float | Decimal | Fraction
Golds = Answer | Sequence[Answer]
Choices = Sequence[Answer] | Mapping[str, Answer]


class _NeedsWorkerError(Exception):
    pass


class _BadInputError(Exception):
    pass


def _needs_worker(*_: object) -> NoReturn:
    raise _NeedsWorkerError


_NO_ENGINE = Engine(*[_needs_worker] * 4)


def check_math(
    gold: Golds,
    answer: Answer,
    *,
    rel_tol: float | None = None,
    choices: Choices | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """`true`, `false`, `timeout` or `error`. Either side may be a whole model response.

    `gold` may be a list of golds, any one of which is right. With `rel_tol`, a number may be off
    by that share of the gold. `choices` are the values of the options A, B, ..., as a list or by
    letter. `timeout` is in seconds, and excludes the start of a worker. Safe in any thread.
    """
    if not 0 < timeout <= MAX_TIMEOUT:
        return _refuse(f"the time limit must be above 0 and at most {MAX_TIMEOUT:,} seconds")
    verdict = check_without_worker(gold, answer, rel_tol=rel_tol, choices=choices)
    if verdict is not None:
        return verdict
    from fourdmem_harness.maths.process import check_in_worker

    return check_in_worker(_key(gold, rel_tol, choices), _text("answer", answer), timeout)


def check_without_worker(
    gold: Golds, answer: Answer, *, rel_tol: float | None = None, choices: Choices | None = None
) -> Verdict | None:
    """The verdict that `check_math` would give, or None if it may take algebra."""
    try:
        key, answer = _key(gold, rel_tol, choices), _text("answer", answer)
        if sum(map(len, [answer, *key.golds, *key.choices.values()])) > SHORT:
            return None
        return grade(key, answer, _NO_ENGINE)
    except _BadInputError as error:
        return _refuse(str(error))
    except _NeedsWorkerError:
        return None


def gold_error(gold: Golds) -> str | None:
    """Why no answer can be checked against this gold, or None if it can be read."""
    verdict = check_math(gold, "0")
    return verdict.reason if verdict.bad_input else None


def final_answer(response: str) -> str | None:
    """The answer that a response commits to, as a gold that `check_math` takes; None if none.

    Two responses give the same answer if `check_math(final_answer(one), other)` is `true`.
    """
    return stated_answer(response) if len(response) <= MAX_CHARACTERS else None


def _key(gold: Golds, rel_tol: float | None, choices: Choices | None) -> AnswerKey:
    golds = [_text("gold", each) for each in (gold if isinstance(gold, list | tuple) else [gold])]
    if not golds:
        raise _BadInputError("the list of golds is empty")
    if rel_tol is not None and not (
        isinstance(rel_tol, Real | Decimal) and 0 <= float(rel_tol) < 1
    ):
        raise _BadInputError("rel_tol must be a number from 0 to below 1, such as 0.01 for 1%")
    return AnswerKey(golds, float(rel_tol or 0), {} if choices is None else _options(choices))


def _options(choices: Choices) -> dict[str, str]:
    if isinstance(choices, list | tuple) and len(choices) <= len(ascii_uppercase):
        choices = dict(zip(ascii_uppercase, choices, strict=False))
    if not (
        isinstance(choices, Mapping) and all(re.fullmatch("[A-Za-z]", str(c)) for c in choices)
    ):
        raise _BadInputError("choices must be a list of up to 26 values, or map letters to values")
    return {letter.upper(): _text("choice", value) for letter, value in choices.items()}


def _text(name: str, side: object) -> str:
    if not isinstance(side, str | int | Number):
        raise _BadInputError(f"the {name} must be text or a number, not {type(side).__name__}")
    if side != side:
        raise _BadInputError(f"the {name} must be text or a number, not nan")
    text = str(Decimal(side) if isinstance(side, int) and not isinstance(side, bool) else side)
    if len(text) > MAX_CHARACTERS:
        raise _BadInputError(f"the {name} is over the limit of {MAX_CHARACTERS:,} characters")
    return text


def _refuse(reason: str) -> Verdict:
    return Verdict(Outcome.ERROR, reason, bad_input=True, cause="bad_input")
