"""From two texts to a verdict."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from fourdmem_harness.maths.compare import Comparer, Engine
from fourdmem_harness.maths.prose import Found
from fourdmem_harness.maths.reading import readings
from fourdmem_harness.maths.response import final_answer, is_percentage
from fourdmem_harness.maths.values import (
    Group,
    UndecidedError,
    UnreadableError,
    Value,
    Words,
    show,
)
from fourdmem_harness.verdict import Outcome, Verdict

_SHOWN_CHARACTERS = 200


class AnswerKey(NamedTuple):
    """What counts as right. It travels to a worker as JSON."""

    golds: Sequence[str]
    rel_tol: float = 0
    choices: Mapping[str, str] = {}


def grade(key: AnswerKey, answer: str, engine: Engine) -> Verdict:
    golds = [*key.golds, *(key.choices[gold] for gold in key.golds if gold in key.choices)]
    verdicts = [_grade(gold, answer, Comparer(engine, key.rel_tol)) for gold in golds]
    return max(verdicts, key=lambda each: (each.passed, not each.failed))


def stated_answer(response: str) -> str | None:
    with suppress(UnreadableError, RecursionError):
        return _gold_answer(response)
    return None


def _grade(gold: str, answer: str, comparer: Comparer) -> Verdict:
    parsed: dict[str, str | None] = {"gold": None, "answer": None}
    details = {"parsed": parsed}
    try:
        gold = _gold_answer(gold)
        expected = readings(gold)
        parsed["gold"] = _shown(expected[0])
        found = final_answer(answer, in_percent=is_percentage(gold))
        same = _matches(expected, found, comparer, parsed)
    except (UnreadableError, RecursionError) as error:
        side = "answer" if parsed["gold"] else "gold"
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        reason = f"the {side} cannot be read: {cause}"
        return Verdict(
            Outcome.ERROR, reason, details, bad_input=side == "gold" or not answer.strip()
        )
    except UndecidedError as error:
        return Verdict(Outcome.ERROR, f"undecided: {error}", details)
    if same:
        return Verdict(Outcome.TRUE, "", details)
    return Verdict(Outcome.FALSE, f"{parsed['answer']} is not {parsed['gold']}", details)


def _gold_answer(gold: str) -> str:
    found = final_answer(gold)
    if found.doubt or len(found.candidates) != 1:
        raise UnreadableError(found.doubt or "it ends on no one value; put the answer in a box")
    return found.candidates[0]


def _matches(
    expected: list[Value], found: Found, comparer: Comparer, parsed: dict[str, str | None]
) -> bool:
    if found.doubt and found.unfinished:
        found = found._replace(candidates=())
    elif _among(expected, found.also, comparer):
        found = found._replace(candidates=found.also)
    results = set()
    for candidate in found.candidates:
        try:
            pairs = _comparable(expected, readings(candidate))
        except UnreadableError:
            if not found.unfinished:
                raise
            results.add(False)
            continue
        parsed["gold"], parsed["answer"] = map(_shown, pairs[0])
        outcomes = {comparer.same(*pair) for pair in pairs}
        if len(outcomes) > 1:
            raise UndecidedError("a comma may be part of a number or may part a list")
        results |= outcomes
    if True not in results:
        if _among(expected, found.asides, comparer):
            raise UndecidedError("the answer is unclear: it ends on several values")
        parsed["answer"] = parsed["answer"] or "a response that breaks off"
        return False
    if found.doubt or len(results) > 1:
        raise UndecidedError(f"the answer is unclear: {found.doubt or 'it ends on several values'}")
    for restated in found.restated:
        with suppress(UnreadableError, UndecidedError):
            again = readings(restated)
            if isinstance(again[0], Words) or comparer.same(*_comparable(expected, again)[0]):
                continue
            break
    else:
        return True
    raise UndecidedError("the answer is unclear: another is stated after it")


def _among(expected: list[Value], texts: Sequence[str], comparer: Comparer) -> bool:
    for text in texts:
        with suppress(UnreadableError, UndecidedError):
            if comparer.same(*_comparable(expected, readings(text))[0]):
                return True
    return False


def _comparable(golds: list[Value], answers: list[Value]) -> list[tuple[Value, Value]]:
    """Where a side has several readings, those that have the other side's shape."""
    pairs = [(gold, answer) for gold in golds for answer in answers]
    alike = [pair for pair in pairs if _shape(pair[0]) == _shape(pair[1])]
    return alike[:1] if alike and _shape(alike[0][0]) == "words" else alike or pairs[-1:]


def _shape(value: Value) -> str:
    if isinstance(value, Group) and value.kind != ":":
        return "group"
    return "words" if isinstance(value, Words) else "value"


def _shown(value: Value) -> str:
    text = show(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"
