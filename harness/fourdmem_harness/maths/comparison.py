"""Compare two readings part by part. What needs algebra or Pint is passed to the engine."""

import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from fourdmem_harness.maths import families
from fourdmem_harness.maths.families import variables
from fourdmem_harness.maths.notation import spelling
from fourdmem_harness.maths.numerals import same_number
from fourdmem_harness.maths.quantities import scale
from fourdmem_harness.maths.values import (
    COLLECTIONS,
    LISTS,
    NUMBER_SETS,
    SET_OPERATIONS,
    Family,
    Formula,
    Group,
    Measure,
    Named,
    Quantity,
    Relation,
    Reply,
    UndecidedError,
    Unit,
    Unread,
    Value,
    Words,
    is_group,
    parts_of,
    show,
)
from fourdmem_harness.maths.words import NEGATIONS, OPERATORS, is_word

_DEGREE, _RADIAN = (("degree", 1),), (("radian", 1),)
_TEMPERATURES = {_DEGREE, (("degC", 1),), (("degF", 1),)}
_RADIANS_IN_A_DEGREE = Formula("#0#/#1#", ("\\pi", Fraction(180)))
_DECIMAL = re.compile(r"-?(\d*\.\d+|\d+(?=e))(?:e-?\d+)?")
_ARITHMETIC = re.compile(r"[\d. ()/-]*\d[ )]*(?:[-+*×·][\d. ()/]+)+")
_UNIT_OR_VARIABLE = re.compile(r"[\d}] ((?:\\mu ?)?[A-Z][A-Za-z]?)$")
_WINS = re.compile(r"(?<=\w) (?:(?:will|can|always) )*(?:wins?|has (?:a|the) winning strategy)$")


class Engine(NamedTuple):
    same_quantity: Callable[[Quantity | Group, Quantity | Group], bool]
    """For formulas and matrices."""
    same_condition: Callable[[Value, Value], bool]
    """For equations, inequalities and sets of real numbers."""
    relative_gap: Callable[[Quantity, Quantity], Fraction | None]
    measure: Callable[[Unit], Measure | None]


def any_of(checks: Iterable[Callable[[], bool]]) -> bool:
    """True if one is; otherwise undecided if one is."""
    undecided = None
    for check in checks:
        try:
            if check():
                return True
        except UndecidedError as error:
            undecided = undecided or error
    if undecided:
        raise undecided
    return False


class Comparer:
    """Each method raises UndecidedError when it cannot tell."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def whole(self, gold: Value, answer: Value) -> bool:
        """`False` needs all of both to be understood."""
        if isinstance(gold, Quantity) and isinstance(answer, Quantity):
            return self._quantities(gold, answer)
        if isinstance(gold, Reply) and isinstance(answer, Reply):
            missing = "".join(gold.content - answer.content)
            if gold.yes == answer.yes and re.search(r"\d", missing):
                raise UndecidedError("the gold gives a value with its yes or no")
        a, b = (side if isinstance(side, Family) else Family(side, {}) for side in (gold, answer))
        if any_of(partial(self._renamed, a, b, names) for names in families.renamings(a, b)):
            return True
        for part in parts_of((a.value, b.value)):
            sentence = isinstance(part, Words) and " " in part.text and part not in (gold, answer)
            if sentence or isinstance(part, Unread) or is_group(part, "if"):
                raise UndecidedError("the two differ in conditions or in words")
        if families.may_be_reparametrized(a, b):
            raise UndecidedError("the two may be one family with other constants")
        return False

    def _renamed(self, one: Family, other: Family, names: dict[str, str]) -> bool:
        if same := self.same(one.value, families.renamed(other.value, names)):
            families.check_domains(one, other, names)
        return same

    def same(self, one: Value, other: Value) -> bool:
        """The first rule that applies, to the two in either order, decides."""
        if isinstance(one, Quantity) and isinstance(other, Quantity):
            return self._quantities(one, other)
        if one == other:
            return True
        for rule in (_unread, self._steps, self._named, _words, self._conditions, self._groups):
            for a, b in ((one, other), (other, one)):
                if (result := rule(a, b)) is not None:
                    return result
        return False

    def agree(self, one: Value, other: Value) -> bool:
        """Whether two values of one response are the same, or one is the other rounded."""
        if isinstance(one, Quantity) and isinstance(other, Quantity):
            for a, b in ((one, other), (other, one)):
                decimal = _DECIMAL.fullmatch(a.text[:99])
                digits = int(decimal[1].replace(".", "")) if decimal else 0
                if digits and self._within(a, b, Fraction(1, max(digits, 20))):
                    return True
        return self.same(one, other)

    def _quantities(self, one: Quantity, other: Quantity) -> bool:
        one, other = self._total(one), self._total(other)
        if one.unit and other.measured:
            other = other.measured
        elif other.unit and one.measured:
            one = one.measured
        for a, b in ((one, other), (other, one)):
            if _factors(a) == _DEGREE and (
                _factors(b) == _RADIAN or (not b.unit and _is_formula(b))
            ):
                as_written = not b.unit and self._numbers(a, b)
                return as_written or self._numbers(scale(a, _RADIANS_IN_A_DEGREE), b)
        units = {_factors(one), _factors(other)}
        if len(units) == 1 or (_DEGREE in units and units <= _TEMPERATURES):
            return self._numbers(one, other)
        if one.unit and other.unit:
            return self._converted(one, one.unit, other, other.unit)
        unit = one.unit or other.unit
        if unit and not unit.sure and not self._engine.measure(unit):
            raise UndecidedError(f"{unit.text!r} may be a unit, or may change the number")
        if self._numbers(one, other):
            return True
        if unit and (letters := _UNIT_OR_VARIABLE.search((other if one.unit else one).text)):
            raise UndecidedError(f"{letters[1]!r} may be a unit, or a variable")
        return False

    def _converted(self, one: Quantity, mine: Unit, other: Quantity, theirs: Unit) -> bool:
        a, b = self._engine.measure(mine), self._engine.measure(theirs)
        if a and b:
            converted = scale(other, b.size / a.size, (b.zero - a.zero) / a.size)
            if a.base != b.base or self._numbers(one, converted):
                return a.base == b.base
            if a.size != b.size and not a.zero and self._within(one, converted, Fraction(1, 1000)):
                raise UndecidedError("the two differ by a rounded conversion; give rel_tol")
            return False
        if mine.text.startswith("mod ") and theirs.text.startswith("mod "):
            return False
        if self._numbers(one, other) or a or b:
            raise UndecidedError(f"{mine.text} and {theirs.text} may or may not be one unit")
        return False

    def _total(self, quantity: Quantity) -> Quantity:
        """`2 hours 30 minutes`, in the first unit."""
        if not (quantity.unit and (rest := quantity.rest) and rest.unit):
            return quantity
        large, small = self._engine.measure(quantity.unit), self._engine.measure(rest.unit)
        if not (large and small and large.base == small.base and large.size > small.size):
            raise UndecidedError(f"{quantity.unit.text} and {rest.unit.text} do not add up")
        assert isinstance(rest.value, Fraction)
        return scale(quantity, Fraction(1), rest.value * small.size / large.size)

    def _numbers(self, one: Quantity, other: Quantity) -> bool:
        for gold, answer in ((one, other), (other, one)):
            if gold.rel_tol and self._within(gold, answer, gold.rel_tol):
                return True
        if isinstance(one.value, Fraction) and isinstance(other.value, Fraction):
            return same_number(one, other)
        return one.value == other.value or self._engine.same_quantity(one, other)

    def _within(self, one: Quantity, other: Quantity, share: Fraction) -> bool:
        if isinstance(one.value, Fraction) and isinstance(other.value, Fraction):
            return abs(one.value - other.value) <= share * abs(one.value)
        gap = self._engine.relative_gap(one, other)
        return gap is not None and gap <= share

    def _steps(self, one: Value, other: Value) -> bool | None:
        """`2+3=5` and `√2≈1.41` give each of their values, if these agree; `x+20=6` gives none."""
        if isinstance(one, Group) and one.kind == "=":
            # A step with other variables, as in πr² = 25π, is the formula that was filled in.
            steps = [step for step in one.items if variables(step) <= variables(one.items[-1])]
        elif (
            isinstance(one, Relation) and _is_equation(one) and isinstance(other, Quantity | Group)
        ):
            steps, left = list(one.sides), show(one.sides[0])
            unsolved = variables(steps[0]) and not variables(steps[1]) and re.search(r"\d", left)
            if _is_condition(other):
                return None
            if is_group(other, "or") and variables(one):
                raise UndecidedError("an equation cannot be compared with its solutions")
            if unsolved and not re.search(r"\\(?:sum|prod|int|lim)", left):
                return False
        else:
            return None
        if not any_of(partial(self.same, step, other) for step in steps):
            return False
        if all(self.agree(step, steps[-1]) for step in steps[:-1]):
            return True
        # A bare equation that is wrong, as 2+2=5 is, asserts the slip itself.
        result = isinstance(one, Group) and _result_despite_a_slip(steps)
        if result and self.same(result, other):
            return True
        raise UndecidedError(f"the answer may be {show(steps[0])[:50]} or {show(steps[-1])[:50]}")

    def _named(self, one: Value, other: Value) -> bool | None:
        if not isinstance(one, Named):
            return None
        if isinstance(other, Named):
            return self._two_names(one, other)
        if _is_equation(other) and isinstance(one.value, Quantity):
            return one.equation is not None and self.same(one.equation, other)
        if _is_condition(other) and one.equation and not isinstance(one.value, Quantity):
            return self._engine.same_condition(one, other)
        if isinstance(other, Group) and _coordinates(other) and not is_group(one.value, "()"):
            return None
        return self.same(one.value, other)

    def _two_names(self, one: Named, other: Named) -> bool:
        labels = [set(side.name.strip("“”").split()) for side in (one, other) if "“" in side.name]
        if one.name == other.name or (labels and set.intersection(*labels) in labels):
            chained = is_group(one.value, "=") or is_group(other.value, "=")
            if chained and variables(one.value) != variables(other.value):
                raise UndecidedError("one of the two says more than the other")
            return self.same(one.value, other.value)
        if (labels or "(" in one.name + other.name) and self.same(one.value, other.value):
            if "y" in (one.name, other.name) and _is_formula(one.value):
                return True
            raise UndecidedError(f"{one.name} and {other.name} may or may not be one thing")
        if not (one.equation and other.equation and _is_formula(one.value)):
            return False
        return _is_formula(other.value) and self.same(one.equation, other.equation)

    def _conditions(self, one: Value, other: Value) -> bool | None:
        if isinstance(one, Relation) and isinstance(other, Group):
            # "b < a < c" answers "put these in order".
            ranks = len(one.signs) > 1 and set(one.signs) in ({"<"}, {">"}) and other.kind == ","
            if ranks and self._in_order(one.sides, other.items):
                return True
        if is_group(other, "if") or not (_is_condition(one) or _is_equation(one)):
            return None
        return not isinstance(other, Quantity) and self._engine.same_condition(one, other)

    def _groups(self, one: Value, other: Value) -> bool | None:
        if not isinstance(one, Group):
            return None
        if one.kind == ":":
            return self._ratio(one.items, other)
        values = _coordinates(one)
        if not isinstance(other, Group):
            if one.kind == "matrix" and isinstance(other, Quantity):
                return self._engine.same_quantity(one, other)
            # A set of one is its member, and so is `x = y = z = 2`.
            alike = values and len(set(map(show, values))) == 1 and isinstance(other, Quantity)
            single = one.kind in ("{}", "or") or alike
            return bool(single) and self._in_any_order(values or one.items, [other], as_sets=True)
        if values and not _coordinates(other):
            if other.kind in (",", "()", "⟨⟩", "[]", "parts") and self._in_order(
                values, other.items
            ):
                return True
            ordered = other.kind != "," or "x =" in show(one)
            if not ordered and self._in_any_order(values, other.items, as_sets=False):
                raise UndecidedError("the values are the same, but which is which is not said")
            return False
        if one.kind in COLLECTIONS and other.kind in COLLECTIONS and "…" not in show(one):
            if _coordinates(other) and not values:
                return None
            return self._in_any_order(one.items, other.items, "{}" in (one.kind, other.kind))
        if one.kind == "matrix" and other.kind in ("()", "⟨⟩"):
            rows = [row.items for row in one.items if isinstance(row, Group)]
            cells = [cell for row in rows for cell in row]
            return len(rows) in (1, len(cells)) and self._in_order(cells, other.items)
        akin = {"parts": (",", "()"), "{}": LISTS, "()": (",", "⟨⟩", "[]")[: len(one.items)]}
        if other.kind == one.kind or (
            other.kind in akin.get(one.kind, ()) and not _coordinates(other)
        ):
            return self._in_order(one.items, other.items)
        return None

    def _ratio(self, terms: Sequence[Value], other: Value) -> bool:
        if isinstance(other, Quantity):
            other = Group(":", (other, Quantity("1", Fraction(1))))
        if not (isinstance(other, Group) and other.kind == ":" and len(other.items) == len(terms)):
            return False
        mine = [term for term in terms if isinstance(term, Quantity) and not term.unit]
        theirs = [term for term in other.items if isinstance(term, Quantity) and not term.unit]
        if len(mine + theirs) < 2 * len(terms) or not (mine[0].value and theirs[0].value):
            return self._in_order(terms, other.items)
        return self._in_order(
            [scale(term, theirs[0].value) for term in mine],
            [scale(term, mine[0].value) for term in theirs],
        )

    def _in_order(self, ones: Sequence[Value], others: Sequence[Value]) -> bool:
        return len(ones) == len(others) and all(map(self.same, ones, others))

    def _in_any_order(self, ones: Sequence[Value], others: Sequence[Value], as_sets: bool) -> bool:
        if as_sets:
            return all(
                any_of(partial(self.same, item, partner) for partner in partners)
                for items, partners in ((ones, others), (others, ones))
                for item in items
            )
        unmatched = list(others)

        def take(item: Value, n: int) -> bool:
            return self.same(item, unmatched[n]) and unmatched.pop(n) is not None

        return len(ones) == len(others) and all(
            any_of(partial(take, item, n) for n in range(len(unmatched))) for item in ones
        )


def _unread(one: Value, other: Value) -> bool | None:
    if not isinstance(one, Unread) or isinstance(other, Named):
        return None
    if isinstance(other, Unread) and spelling(one.text) == spelling(other.text):
        return True
    raise UndecidedError(one.why)


def _words(one: Value, other: Value) -> bool | None:
    """Words differ only from what they plainly are not: a short name from another, or a number."""
    if isinstance(one, Reply):
        return _same_reply(one, other)
    if not isinstance(one, Words) or isinstance(other, Reply):
        return None
    a = _plain_words(one.text)
    if isinstance(other, Words):
        b = _plain_words(other.text)
        if a == b or one.text[0].isdigit():
            return a == b
        reordered = one.text.isupper() and sorted(one.text) == sorted(other.text)
        overlap = reordered or set(a) <= set(b) or set(b) <= set(a)
        differ = (
            not overlap and len(a) < 3 > len(b) and (len(one.text) == 1) == (len(other.text) == 1)
        )
    elif isinstance(other, Quantity):
        if other.text.replace(" ", "") == one.text:
            return True
        plain = not is_word(a[0]) or not (variables(other) or other.value == 0)
        named = (
            len(a) == 1 and plain and a[0] not in {*OPERATORS, "first", "second"}
        ) or one.text == "does not exist"
        differ = named and "∞" not in other.text
    elif isinstance(other, Group) and other.kind == "," and one.text.isupper():
        return sorted(one.text) == sorted(show(item).strip('"') for item in other.items)
    else:
        differ = other == Group("{}", ()) and {*NEGATIONS, "null", "empty"}.isdisjoint(a)
    if differ:
        return False
    raise UndecidedError("the words may or may not mean the same as the other side")


def _same_reply(one: Reply, other: Value) -> bool:
    if isinstance(other, Reply):
        if one.yes != other.yes or one.content <= other.content or other.content <= one.content:
            return one.yes == other.yes
    elif other == Group("{}", ()):
        if not one.yes and "".join(one.content).isalpha():
            return True
    elif isinstance(other, Quantity) and not one.content and other.value not in (0, 1):
        return False
    raise UndecidedError("a yes or no cannot be compared with what the other side says")


def _plain_words(text: str) -> list[str]:
    said = re.split("[ -]+", _WINS.sub("", text).casefold())
    return said[1:] if len(said) > 1 and said[0] in ("the", "a", "an") else said


def _factors(quantity: Quantity) -> tuple[tuple[str, int], ...]:
    """Its unit, with each name in the singular."""
    factors = quantity.unit.factors if quantity.unit else ()
    return tuple((name.removesuffix("s") if len(name) > 3 else name, n) for name, n in factors)


def _is_formula(value: Value) -> bool:
    return isinstance(value, Quantity) and isinstance(value.value, Formula)


def _is_equation(value: Value) -> bool:
    return isinstance(value, Relation) and value.signs == ("=",)


def _is_condition(value: Value) -> bool:
    """An inequality, a list with one in it, or a set that is not written out."""
    if isinstance(value, Group) and value.kind in LISTS:
        return any(isinstance(item, Relation) and _is_condition(item) for item in value.items)
    if isinstance(value, Relation):
        return not _is_equation(value)
    return is_group(value, *SET_OPERATIONS, *NUMBER_SETS)


def _coordinates(group: Group) -> list[Value] | None:
    """The values of `x = 5, y = 8`, which have an order, unlike those of `x = 5, x = 8`."""
    named = [item for item in group.items if isinstance(item, Named)]
    names = [item.name for item in named]
    if len(named) < len(group.items) or len({name.split("_")[0] for name in names}) < 2:
        return None
    if set(names) <= set("xyz"):
        named.sort(key=lambda item: item.name)
    return [item.value for item in named]


def _result_despite_a_slip(steps: Sequence[Value]) -> Value | None:
    """What steps that disagree give as the answer, unless they are rivals, as in `7 = 11`.

    Arithmetic such as `3+3` is only working, and a decimal after an exact value only a gloss.
    """
    first, last = show(steps[0]), show(steps[-1])
    if _ARITHMETIC.fullmatch(first):
        return steps[-1]
    is_exact = not re.fullmatch(r"[-\d.]+", first)
    return steps[0] if is_exact and len(steps) == 2 and _DECIMAL.fullmatch(last) else None
