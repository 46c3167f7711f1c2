"""Compare two readings part by part. What needs algebra is passed to the engine."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from fourdmem_harness.maths.english import EMPTY_WORDS, QUANTITY_WORDS
from fourdmem_harness.maths.numerals import same_number
from fourdmem_harness.maths.quantities import scale
from fourdmem_harness.maths.values import (
    COLLECTIONS,
    LISTS,
    NUMBER_SETS,
    SET_OPERATIONS,
    Formula,
    Group,
    Named,
    Quantity,
    Relation,
    UndecidedError,
    Unit,
    Value,
    Words,
    is_group,
    show,
)

_DEGREE, _RADIAN = frozenset({("degree", 1)}), frozenset({("radian", 1)})
_TEMPERATURES = (_DEGREE, frozenset({("celsius", 1)}), frozenset({("fahrenheit", 1)}))
_RADIANS_IN_A_DEGREE = Formula("#0#/#1#", ("\\pi", Fraction(180)))


class Engine(NamedTuple):
    same_quantity: Callable[[Quantity | Group, Quantity | Group], bool]
    """For formulas and matrices."""
    same_condition: Callable[[Value, Value], bool]
    """For equations, inequalities and sets of real numbers."""


class Comparer:
    """Each method is symmetric, and raises UndecidedError when it cannot tell."""

    def __init__(self, engine: Engine, rel_tol: float = 0) -> None:
        self._rel_tol = Fraction(str(rel_tol))
        self._engine = engine

    def same(self, one: Value, other: Value) -> bool:
        if isinstance(one, Quantity) and isinstance(other, Quantity):
            return self._quantities(one, other)
        for rule in (self._named, self._conditions, self._words, self._groups):
            for a, b in ((one, other), (other, one)):
                if (result := rule(a, b)) is not None:
                    return result
        return False

    def _quantities(self, one: Quantity, other: Quantity) -> bool:
        if one.unit and other.measured:
            other = other.measured
        elif other.unit and one.measured:
            one = one.measured
        for a, b in ((one, other), (other, one)):
            if _measures(a, _DEGREE) and (_measures(b, _RADIAN) or _may_be_radians(b)):
                as_written = not b.unit and self._numbers(a, b)
                return as_written or self._numbers(scale(a, _RADIANS_IN_A_DEGREE), b)
        if not (one.unit and other.unit):
            return self._numbers(one, other)
        if one.unit.dimensions == other.unit.dimensions:
            return self._numbers(scale(one, one.unit.size), scale(other, other.unit.size))
        dimensions = (one.unit.dimensions, other.unit.dimensions)
        if _DEGREE in dimensions and all(each in _TEMPERATURES for each in dimensions):
            return self._numbers(one, other)
        if (_is_unknown(one.unit) or _is_unknown(other.unit)) and self._numbers(one, other):
            raise UndecidedError(
                f"{one.unit.text} and {other.unit.text} may or may not be one unit"
            )
        return False

    def _numbers(self, one: Quantity, other: Quantity) -> bool:
        if isinstance(one.value, Fraction) and isinstance(other.value, Fraction):
            close = abs(one.value - other.value) <= self._rel_tol * abs(one.value)
            return close or same_number(one, other)
        return self._engine.same_quantity(one, other)

    def _named(self, one: Value, other: Value) -> bool | None:
        if not isinstance(one, Named):
            return None
        if isinstance(other, Named) and one.name == other.name:
            return self.same(one.value, other.value)
        if isinstance(other, Named):
            if not (one.equation and other.equation and _is_formula(one.value)):
                return False
            if "(" in one.name + other.name and self.same(one.value, other.value):
                if "y" in (one.name, other.name):
                    return True
                raise UndecidedError(f"{one.name} and {other.name} may or may not be one thing")
            return _is_formula(other.value) and self.same(one.equation, other.equation)
        if _is_equation(other) and isinstance(one.value, Quantity):
            return one.equation is not None and self.same(one.equation, other)
        if _is_condition(other) and not isinstance(one.value, Quantity):
            return self._engine.same_condition(one, other)
        return self.same(one.value, other)

    def _conditions(self, one: Value, other: Value) -> bool | None:
        if isinstance(one, Relation) and _is_equation(one) and not isinstance(other, Relation):
            return self._worked_sum(one, other)
        if not (_is_condition(one) or _is_equation(one)):
            return None
        if isinstance(other, Quantity | Words):
            return False
        return self._engine.same_condition(one, other)

    def _worked_sum(self, equation: Relation, other: Value) -> bool:
        """`2+3=5` gives the answer 5; `x+20=6` does not give 6."""
        left, right = equation.sides
        if not self.same(right, other):
            return False
        if self.same(left, other):
            return True
        text = show(left)
        if re.search(r"\d", text) and re.search(r"(?<![A-Za-z\\])[A-Za-z]{1,2}\b", text):
            return False
        raise UndecidedError(f"the answer may be {text[:50]} or {show(right)[:50]}")

    def _words(self, one: Value, other: Value) -> bool | None:
        if not isinstance(one, Words):
            return None
        if isinstance(other, Quantity) and other.text.replace(" ", "") == one.text:
            return True
        if not isinstance(other, Words):
            telling = EMPTY_WORDS if other == Group("{}", ()) else QUANTITY_WORDS
            if telling.intersection(re.split("[ -]", one.text.lower())):
                raise UndecidedError("words cannot be compared with a formula")
            return None
        a, b = (re.sub("^(?:the|an?) ", "", side.text.casefold()) for side in (one, other))
        if a.replace("-", " ") == b.replace("-", " "):
            return True
        reordered = sorted(a) == sorted(b) and one.text.isupper()
        if reordered or set(a.split()) <= set(b.split()) or set(b.split()) <= set(a.split()):
            raise UndecidedError("the words overlap, and may or may not mean the same")
        return False

    def _groups(self, one: Value, other: Value) -> bool | None:
        if not isinstance(one, Group):
            return None
        if one.kind == ":":
            return self._ratio(one.items, other)
        if not isinstance(other, Group):
            if one.kind == "matrix" and isinstance(other, Quantity):
                return self._engine.same_quantity(one, other)
            return one.kind in ("{}", "or") and self._in_any_order(one.items, [other], as_sets=True)
        if (values := _coordinates(one)) and not _coordinates(other):
            return is_group(other, ",", "()", "⟨⟩") and self._in_order(values, other.items)
        if one.kind in COLLECTIONS and other.kind in COLLECTIONS:
            if _coordinates(other) and not values:
                return None
            return self._in_any_order(one.items, other.items, "{}" in (one.kind, other.kind))
        if one.kind == other.kind:
            return self._in_order(one.items, other.items)
        if one.kind == "matrix" and other.kind in ("()", "⟨⟩"):
            rows = [row.items for row in one.items if isinstance(row, Group)]
            cells = [cell for row in rows for cell in row]
            return len(rows) in (1, len(cells)) and self._in_order(cells, other.items)
        alike = (",", "⟨⟩", "[]") if len(one.items) > 2 else (",", "⟨⟩")
        if one.kind == "()" and other.kind in alike and not _coordinates(other):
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
                any(self.same(item, partner) for partner in partners)
                for items, partners in ((ones, others), (others, ones))
                for item in items
            )
        unmatched = list(others)
        for item in ones:
            partner = next((n for n, b in enumerate(unmatched) if self.same(item, b)), None)
            if partner is None:
                return False
            del unmatched[partner]
        return not unmatched


def _measures(quantity: Quantity, dimensions: frozenset[tuple[str, int]]) -> bool:
    return quantity.unit is not None and quantity.unit.dimensions == dimensions


def _may_be_radians(quantity: Quantity) -> bool:
    return quantity.unit is None and isinstance(quantity.value, Formula)


def _is_unknown(unit: Unit) -> bool:
    return any(name.startswith("?") for name, _ in unit.dimensions)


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
