"""From an answer key and a response to a verdict."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

from fourdmem_harness.maths.comparison import Comparer, Engine, any_of
from fourdmem_harness.maths.notation import is_blank, normalize, spelling
from fourdmem_harness.maths.response import find_answer, last_box
from fourdmem_harness.maths.sentences import Found
from fourdmem_harness.maths.structure import MAX_ANSWER_CHARACTERS, is_readable, readings
from fourdmem_harness.maths.values import (
    Group,
    Named,
    Quantity,
    UndecidedError,
    UnreadableError,
    Value,
    Words,
    rebuilt,
    show,
    unread_part,
)
from fourdmem_harness.verdict import Outcome, Verdict

_SHOWN_CHARACTERS = 200
_PERCENTAGE = re.compile(r"(?:[^,=]*= ?)?([1-9]\d*(?:\.\d+)?) ?(%?)")


class AnswerKey(NamedTuple):
    """What counts as right. It travels to a worker as JSON."""

    golds: Sequence[str]
    rel_tol: float = 0
    choices: Mapping[str, str] = {}


class _UnclearError(UndecidedError):
    def __init__(self, doubt: str) -> None:
        super().__init__(f"the answer is unclear: {doubt}")


def grade(key: AnswerKey, response: str, engine: Engine) -> Verdict:
    """`true` if one gold is matched, and `false` only if each is shown to differ."""
    verdicts = []
    for gold in key.golds:
        if verdict := _Check(key, Comparer(engine)).verdict(gold, response):
            return verdict
        verdicts.append(verdict)
    return min(verdicts, key=lambda each: each.failed)


def stated_answer(response: str) -> str | None:
    """The answer that a response commits to, if it does."""
    with suppress(UnreadableError, RecursionError):
        found = find_answer(response)
        return None if found.doubt else found.answer or None
    return None


@lru_cache(maxsize=256)
def _gold_answer(gold: str) -> str:
    """A gold may be a worked solution. Unless it has a box, its words may all be the answer."""
    found = find_answer(gold)
    if not found.whole:
        # A gold does not hedge, so its box stands whatever it says around it.
        return found.answer or last_box(gold) or gold
    unclear = found.doubt or found.restated or found.rivals or not found.answer
    return found.whole if unclear or is_readable(found.whole, in_words=True) else found.answer


class _Check:
    """Of one response against one gold."""

    def __init__(self, key: AnswerKey, comparer: Comparer) -> None:
        self._key, self._comparer = key, comparer
        self._parsed: dict[str, str | None] = {"gold": None, "answer": None}
        self._unread: dict[str, str] = {}
        """Why a side is not understood in full."""

    def verdict(self, gold: str, response: str) -> Verdict:
        details = {"parsed": self._parsed}
        try:
            gold_answer = _gold_answer(gold)
            try:
                self._expected = self._read("gold", gold_answer)
            except UnreadableError as error:
                self._expected, self._unread["gold"] = [], str(error)
            found = find_answer(response)
            if self._is_copy([gold_answer, gold], found) or self._matches(gold_answer, found):
                return Verdict(Outcome.TRUE, "", details)
            if not self._unread:
                answer = self._parsed["answer"] or "a response that breaks off"
                reason = f"{answer} is not {self._parsed['gold']}"
                cause = "different" if self._parsed["answer"] else "no_answer"
                return Verdict(Outcome.FALSE, reason, details, cause=cause)
        except UndecidedError as error:
            if not self._unread:
                cause = "unclear_answer" if isinstance(error, _UnclearError) else "undecided"
                return Verdict(Outcome.ERROR, f"undecided: {error}", details, cause=cause)
        except (UnreadableError, RecursionError) as error:
            why = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
            self._unread.setdefault("answer" if self._parsed["gold"] else "gold", why)
        side, why = next(iter(self._unread.items()))
        self._parsed[side] = None
        bad_input = side == "gold" or not response.strip()
        reason = f"the {side} cannot be read: {why}"
        return Verdict(Outcome.ERROR, reason, details, bad_input, f"unreadable_{side}")

    def _read(self, side: str, text: str) -> list[Value]:
        values = readings(text)
        self._parsed[side] = _cut(show(values[0]))
        if part := unread_part(values[0]):
            self._unread.setdefault(side, part.why)
        return values

    def _is_copy(self, golds: Sequence[str], found: Found) -> bool:
        """A gold equals itself, whether or not it is understood."""
        if not (found.whole or "gold" in self._unread) and isinstance(self._expected[0], Quantity):
            return False
        texts = [found.whole, "" if found.doubt or found.restated else found.answer]
        if copied := {*map(_spelling, texts)} & {*map(_spelling, golds)} - {()}:
            self._parsed["gold"] = self._parsed["answer"] = self._parsed["gold"] or _cut(golds[0])
        return bool(copied)

    def _matches(self, gold: str, found: Found) -> bool:
        if not self._expected:
            return False
        if (
            found.whole not in ("", found.answer)
            and _spelling(found.whole)
            and self._any([found.whole])
        ):
            return bool(self._read("answer", found.whole))
        if found.answer:
            self._read("answer", found.answer)
        elif found.doubt:
            raise _UnclearError(found.doubt)
        # After its value, a response may name the option that has it.
        options = [text for text in found.restated if re.fullmatch(r"\W*[A-J]\W*", text)][-1:]
        by_value = self._any([*found.also, *_percent_readings(gold, found)])
        if not (by_value or self._any(options) or (found.answer and self._equals(found.answer))):
            if self._any([*found.rivals, *found.restated]):
                raise _UnclearError("it ends on several values")
            return False
        if found.doubt:
            raise _UnclearError(found.doubt)
        for again in found.restated:
            both = self._any([again]) and (by_value or self._any([found.answer]))
            if not (both or self._agrees(found.answer, again)):
                raise _UnclearError("another is stated beside it")
        return True

    def _agrees(self, answer: str, again: str) -> bool:
        """Whether a restatement rounds the answer, or gives an option for its value."""
        with suppress(UnreadableError, UndecidedError):
            one, other = readings(answer)[0], readings(again)[0]
            if bool(_letter(one)) != bool(_letter(other)):
                return not self._key.choices
            return self._comparer.agree(one, other)
        return False

    def _any(self, texts: Sequence[str]) -> bool:
        shown = dict(self._parsed)
        for text in texts[:20]:
            with suppress(UnreadableError, UndecidedError):
                if self._equals(text):
                    return True
        self._parsed.update(shown)
        return False

    def _equals(self, text: str) -> bool:
        golds, answers = self._expected, readings(text)
        if self._key.choices and (right := self._options(golds)):
            given = self._options(answers)
            if given & right and not given <= right:
                raise UndecidedError("the answer fits more than one option")
            if not given and not isinstance(answers[0], Quantity | Group | Named):
                raise UndecidedError("the answer is none of the options")
            return bool(given & right)
        pairs = _comparable(golds, answers)
        self._parsed["gold"], self._parsed["answer"] = (_cut(show(each)) for each in pairs[0])
        outcomes = {self._same(*pair) for pair in pairs}
        if len(outcomes) > 1:
            raise UndecidedError("a comma may be part of a number or may part a list")
        letter_alone = _letter(golds[0]) and show(golds[-1]).strip('"“”') == _letter(golds[0])
        if outcomes == {False} and letter_alone and not re.search(r"\b[A-Ja]\b", text):
            raise UndecidedError("the gold is an option and the answer a value; give the choices")
        return outcomes.pop()

    def _options(self, values: list[Value]) -> set[str]:
        """The options that a side names, by letter or by value."""
        letters = {_letter(values[0])} & set(self._key.choices)
        if letters:
            values = [each for each in values[1:] if show(each).strip("“”").upper() not in letters]
        by_value = set()
        for letter, choice in self._key.choices.items():
            with suppress(UnreadableError, UndecidedError):
                if any_of(partial(self._same, *p) for p in _comparable(readings(choice), values)):
                    by_value.add(letter)
        return letters if letters & by_value else letters | by_value

    def _same(self, gold: Value, answer: Value) -> bool:
        if self._key.rel_tol:
            gold = rebuilt(gold, partial(_with_tolerance, Fraction(str(self._key.rel_tol))))
        return self._comparer.whole(gold, answer)


def _with_tolerance(rel_tol: Fraction, part: object) -> object:
    return part._replace(rel_tol=rel_tol) if isinstance(part, Quantity) else part


def _spelling(text: str) -> tuple[str, ...]:
    """Empty for what is no answer at all, such as brackets that never close."""
    if len(text) <= MAX_ANSWER_CHARACTERS:
        with suppress(UnreadableError):
            plain = normalize(re.sub(r"(?<!\\)\$", " ", text))[0]
            if not is_blank(plain):
                return spelling(plain)
    return ()


def _percent_readings(gold: str, found: Found) -> list[str]:
    """Asked "what percentage", a model says 20% where the gold says 20, or boxes 20 for 20%."""
    if not re.search("%|per ?cent|pct", gold + found.answer):
        return []
    expected, given = (_PERCENTAGE.fullmatch(normalize(text)[0]) for text in (gold, found.answer))
    if not (expected and given) or found.bare:
        return []
    return [given[1]] if given[2] else [f"{given[1]}%"] if float(given[1]) > 1 else []


def _letter(value: Value) -> str:
    """The option that it is, if it is one."""
    is_option = isinstance(value, Words) and re.fullmatch("[A-Za-z]", value.text)
    return is_option[0].upper() if is_option else ""


def _comparable(golds: list[Value], answers: list[Value]) -> list[tuple[Value, Value]]:
    """Where a side has several readings, those that have the other side's shape."""
    pairs = [(gold, answer) for gold in golds for answer in answers]
    alike = [pair for pair in pairs if _shape(pair[0]) == _shape(pair[1])]
    return alike[:1] if alike and isinstance(alike[0][0], Words) else alike or pairs[-1:]


def _shape(value: Value) -> str:
    if isinstance(value, Group) and value.kind not in (":", "="):
        return "group"
    return "option" if _letter(value) else "words" if isinstance(value, Words) else "value"


def _cut(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"
