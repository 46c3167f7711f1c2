"""Do two equations, inequalities or sets of real numbers say the same?"""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from fourdmem_harness.maths.algebra import equal
from fourdmem_harness.maths.expressions import Expr, expression
from fourdmem_harness.maths.quantities import scale
from fourdmem_harness.maths.units import measure
from fourdmem_harness.maths.values import (
    INTERVALS,
    LISTS,
    Group,
    Measure,
    Named,
    Quantity,
    Relation,
    UndecidedError,
    Unit,
    Value,
    parts_of,
    rebuilt,
)

_NUMBER_SETS = {
    "ℝ": sympy.Interval(-sympy.oo, sympy.oo),
    "ℤ": sympy.Integers,
    "ℕ": sympy.Naturals,
    "ℚ": sympy.Rationals,
    "ℂ": sympy.Complexes,
}
_OPERATIONS = {"∪": sympy.Union, "∩": sympy.Intersection, "∖": sympy.Complement}
_RELATIONS = {"=": sympy.Eq, "≠": sympy.Ne, "<": sympy.Lt, "≤": sympy.Le}
_FLIPPED = {">": "<", "≥": "≤"}


class _Claim(NamedTuple):
    """`left sign right`, with `>` and `≥` turned round."""

    left: Expr
    sign: str
    right: Expr

    def difference(self) -> Expr:
        return self.left - self.right


def same_condition(one: Value, other: Value) -> bool:
    units = {part for part in parts_of((one, other)) if isinstance(part, Unit)}
    if len({unit.factors for unit in units}) > 1:
        measures = {unit: found for unit in units if (found := measure(unit))}
        if len(measures) < len(units) or len({each.base for each in measures.values()}) > 1:
            raise UndecidedError("relations in these units cannot be compared")
        one, other = rebuilt((one, other), partial(_in_base_units, measures))
    ones, others = _claims(one), _claims(other)
    if ones is not None and others is not None:
        same_joiner = _is_either(one) == _is_either(other)
        if same_joiner and _covers(ones, others) and _covers(others, ones):
            return True
        if len(ones) == len(others) == 1 and "=" in (ones[0].sign, others[0].sign):
            return ones[0].sign == others[0].sign and _same_solutions(ones[0], others[0])
        if _variables(ones) != _variables(others):
            return False
        if len(_variables(ones)) != 1:
            if same_joiner and all(_is_linear(claim) for claim in ones + others):
                return False
            raise UndecidedError("the inequalities differ in form, and could not be solved")
    else:
        claims = ones or others or []
        names = {side.name for side in (one, other) if isinstance(side, Named)}
        if names and claims and names.isdisjoint(map(str, _variables(claims))):
            return False
        if not all(claim.left.is_Symbol or claim.right.is_Symbol for claim in claims):
            raise UndecidedError("an inequality is compared with a set before it is solved")
    return _same_set(_region(one), _region(other))


def _in_base_units(measures: dict[Unit, Measure], part: object) -> object:
    if isinstance(part, Quantity) and part.unit:
        return scale(part, measures[part.unit].size, measures[part.unit].zero)
    return part


def _is_either(value: Value) -> bool:
    return isinstance(value, Group) and value.kind == "or"


def _claims(value: Value) -> list[_Claim] | None:
    """Every comparison in it; None if it is a set."""
    if isinstance(value, Named) and value.equation and isinstance(value.value, Quantity):
        value = value.equation
    if isinstance(value, Group) and value.kind in LISTS:
        parts = [_claims(item) for item in value.items]
        return None if None in parts else [claim for part in parts for claim in part or ()]
    if not isinstance(value, Relation):
        return None
    if not set(value.signs) <= {*_RELATIONS, *_FLIPPED}:
        raise UndecidedError("this kind of relation cannot be compared")
    sides = list(map(expression, value.sides))
    return [
        _Claim(right, _FLIPPED[sign], left) if sign in _FLIPPED else _Claim(left, sign, right)
        for sign, (left, right) in zip(value.signs, pairwise(sides), strict=True)
    ]


def _variables(claims: list[_Claim]) -> set[Expr]:
    return {variable for c in claims for variable in c.left.free_symbols | c.right.free_symbols}


def _is_linear(claim: _Claim) -> bool:
    difference = claim.difference()
    unknowns = difference.free_symbols | difference.atoms(AppliedUndef)
    terms = sympy.expand(difference).as_coefficients_dict(*unknowns)
    return bool(unknowns) and all(term == 1 or term in unknowns for term in terms)


def _covers(ones: list[_Claim], others: list[_Claim]) -> bool:
    return all(any(_same_claim(one, other) for other in others) for one in ones)


def _same_claim(one: _Claim, other: _Claim) -> bool:
    """Whether one is the other with terms moved and both sides scaled."""
    if one.sign != other.sign:
        return False
    a, b = sympy.expand(one.difference()), sympy.expand(other.difference())
    if a.is_number or b.is_number:
        return equal(one.left, other.left) and equal(one.right, other.right)
    # If there is a scale, any term with a variable in it shows it.
    unknowns = a.free_symbols | a.atoms(AppliedUndef)
    mine, theirs = (side.as_coefficients_dict(*unknowns) for side in (a, b))
    term = min((t for t in mine if t != 1), key=sympy.default_sort_key)
    scales = [mine[term] / theirs[term]] if theirs.get(term) else [sympy.S.One, sympy.S.NegativeOne]
    allowed = (s for s in scales if s.is_number and (s.is_positive or one.sign in "=≠"))
    return any(equal(a, scale * b) for scale in allowed)


def _same_solutions(one: _Claim, other: _Claim) -> bool:
    a, b = one.difference(), other.difference()
    if a.is_number or b.is_number or a.free_symbols != b.free_symbols:
        return False
    if _is_linear(one) and _is_linear(other):
        return False
    # Solving for one variable loses the solutions of a factor without it: xy = x gives only y = 1.
    agreed = False
    for variable in sorted(a.free_symbols, key=str):
        unknown = sympy.Dummy()
        try:
            ones, others = (sympy.solve(d.xreplace({variable: unknown}), unknown) for d in (a, b))
        except NotImplementedError:
            agreed = False
            break
        if not _same_members(ones, others):
            return False
        agreed = bool(ones) and a.is_rational_function() and b.is_rational_function()
    if agreed:
        return True
    raise UndecidedError("the equations differ in form, and could not be solved")


def _same_members(ones: list[Expr], others: list[Expr]) -> bool:
    return all(
        any(equal(item, partner) for partner in partners)
        for items, partners in ((ones, others), (others, ones))
        for item in items
    )


def _region(value: Value) -> Expr:
    """The set of real numbers that it describes."""
    if isinstance(value, Named):
        return _region(value.value)
    if isinstance(value, Relation):
        claims = _claims(value) or []
        if len(_variables(claims)) != 1:
            raise UndecidedError("an inequality in several variables cannot be compared with a set")
        return sympy.Intersection(*(_solved(claim) for claim in claims))
    if not isinstance(value, Group):
        return sympy.FiniteSet(expression(value))
    if value.kind in _NUMBER_SETS:
        return _NUMBER_SETS[value.kind]
    if value.kind in INTERVALS and len(value.items) == 2:
        start, end = map(expression, value.items)
        interval = sympy.Interval(start, end, value.kind[0] == "(", value.kind[1] == ")")
        if interval is not sympy.EmptySet:
            return interval
    parts = [_region(item) for item in value.items]
    if value.kind in _OPERATIONS:
        return _OPERATIONS[value.kind](*parts)
    if value.kind == "," and all(isinstance(item, Relation) for item in value.items):
        # In "x < 1, x > 2" the comma means or; in "x > 1, x < 2" it means and.
        both = sympy.Intersection(*parts)
        return sympy.Union(*parts) if both is sympy.EmptySet else both
    if value.kind in (*LISTS, "{}"):
        return sympy.Union(*parts)
    raise UndecidedError("a tuple cannot be compared with a set of numbers")


def _solved(claim: _Claim) -> Expr:
    if not (variables := _variables([claim])):
        raise UndecidedError("an inequality has no variable")
    x = sympy.Dummy(real=True)
    left, right = (side.xreplace({min(variables): x}) for side in (claim.left, claim.right))
    # Beyond these SymPy's answer cannot be trusted: of sin x > 0 it gives one period only.
    without_bars = (left - right).replace(sympy.Abs, sympy.Id)
    if not (left.is_infinite or right.is_infinite or without_bars.is_rational_function(x)):
        raise UndecidedError("the inequalities differ in form, and could not be solved")
    return sympy.solveset(_RELATIONS[claim.sign](left, right), x, sympy.Reals)


def _same_set(one: Expr, other: Expr) -> bool:
    if one == other:
        return True
    (shape, ends), (other_shape, other_ends) = _pieces(one), _pieces(other)
    return shape == other_shape and all(map(equal, ends, other_ends))


def _pieces(region: Expr) -> tuple[list[tuple[bool, ...]], list[Expr]]:
    """A union of intervals and points from left to right: which ends are open, and where."""
    pieces: list[tuple[tuple[bool, ...], list[Expr]]] = []
    for part in region.args if isinstance(region, sympy.Union) else [region]:
        if isinstance(part, sympy.Interval):
            pieces.append(((bool(part.left_open), bool(part.right_open)), [part.start, part.end]))
        elif isinstance(part, sympy.FiniteSet) or part is sympy.EmptySet:
            pieces += [((), [point]) for point in part]
        elif part in _NUMBER_SETS.values() and part is region:
            return [(True,) * (3 + list(_NUMBER_SETS.values()).index(part))], []
        else:
            raise UndecidedError("the sets could not be brought to one form")
    if not all(end.is_comparable for _, ends in pieces for end in ends):
        raise UndecidedError("the sets could not be brought to one form")
    pieces.sort(key=lambda piece: piece[1][0].evalf(30))
    return [shape for shape, _ in pieces], [end for _, ends in pieces for end in ends]
