"""Are two expressions equal? `False` needs a point where they differ, and `True` an argument."""

from collections.abc import Iterator
from fractions import Fraction

import sympy
from math_verify import verify
from math_verify.grader import sympy_symbolic_eq
from sympy.core.function import AppliedUndef
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from fourdmem_harness.maths.expressions import Expr, expression
from fourdmem_harness.maths.values import Group, Quantity, UndecidedError

DIGITS = 1000
"""Constants that no algebra shows equal must agree to this many digits."""
WHOLE_NUMBERS = range(1, 121)
_POINTS = ((1, 1, 1), (1, -1, -1), (3, 1, -1), (3, -1, 1), (40, 1, 1), (40, -1, -1))
"""A size, and the signs of every other variable."""


def same_quantity(one: Quantity | Group, other: Quantity | Group) -> bool:
    a, b = expression(one), expression(other)
    for side, exact in ((one, b), (other, a)):
        if isinstance(side, Quantity) and side.step and _is_endless(exact):
            half_step = sympy.Rational(side.step.numerator, 2 * side.step.denominator)
            return bool(abs(a - b).evalf(30, maxn=DIGITS) <= half_step)
    return equal(a, b)


def relative_gap(one: Quantity, other: Quantity) -> Fraction | None:
    """By what share of `one` the other differs; None unless their ratio is a constant."""
    gap = abs(expression(other) / expression(one) - 1).evalf(30)
    return Fraction(str(gap)) if gap.is_Float or gap == 0 else None


def _is_endless(number: Expr) -> bool:
    """Whether it is a constant with no finite decimal."""
    if number.is_Matrix or not number.is_number:
        return False
    return not number.is_Rational or bool(pow(10, number.q.bit_length(), number.q))


def equal(a: Expr, b: Expr) -> bool:
    if a == b:
        return True
    if a.is_Matrix or b.is_Matrix:
        return bool(a.is_Matrix and b.is_Matrix and a.shape == b.shape) and all(map(equal, a, b))
    if a.is_infinite or b.is_infinite:
        return False
    difference = a - b
    if difference.is_Rational:
        return bool(difference == 0)
    if _is_about_integers(difference):
        return _cancels(difference) or _agree_on_integers(difference)
    values = _samples(difference)
    # One point is enough to refute most wrong answers, and costs less than any algebra.
    if _is_nonzero(next(values), 50):
        return False
    if _cancels(difference):
        return True
    if any(_is_nonzero(value, DIGITS if difference.is_number else 100) for value in values):
        return False
    if _math_verify_agrees(a, b):
        return True
    raise UndecidedError("the two agree wherever they were tried, but no proof was found")


def _is_about_integers(difference: Expr) -> bool:
    """As in ⌈n/2⌉ or (-1)^k, which say nothing of what lies between the whole numbers."""
    names = {variable.name for variable in difference.free_symbols}
    signs = any(
        power.base == -1 and power.exp.free_symbols for power in difference.atoms(sympy.Pow)
    )
    stepped = signs or difference.has(sympy.floor, sympy.ceiling, sympy.Mod)
    return stepped and len(names) == 1 and names <= set("nmkN") and not difference.has(AppliedUndef)


def _agree_on_integers(difference: Expr) -> bool:
    (variable,) = difference.free_symbols
    # With a large constant in it, as in ⌊n/2000⌋, a difference may start further on.
    shown = all(max(abs(n.p), n.q) <= 12 for n in difference.atoms(sympy.Rational))
    for n in WHOLE_NUMBERS:
        if _is_nonzero(value := difference.xreplace({variable: sympy.Integer(n)}), 50):
            return False
        shown = shown and value == 0
    if not shown:
        raise UndecidedError("the two agree wherever they were tried, but no proof was found")
    return True


def _cancels(difference: Expr) -> bool:
    """The quick proofs, which settle most right answers before the slow search for one."""
    expanded = sympy.expand(difference, trig=difference.has(TrigonometricFunction))
    if expanded.has(sympy.log):
        expanded = sympy.expand(sympy.expand_log(expanded, factor=True))
    return bool(expanded == 0 or sympy.expand(expanded.as_numer_denom()[0]) == 0)


def _math_verify_agrees(a: Expr, b: Expr) -> bool:
    if a.is_number and b.is_number:
        # Shifted, since against a bare number the library only compares the spelling.
        shift = sympy.EulerGamma
        return bool(verify(a + shift, b + shift, numeric_precision=DIGITS, timeout_seconds=None))
    return bool(sympy_symbolic_eq(a, b))


def _samples(difference: Expr) -> Iterator[Expr]:
    """Its value at fixed points of every sign, with a stand-in for each unknown function."""
    for number, name in enumerate(sorted({f.name for f in difference.atoms(AppliedUndef)})):
        difference = difference.replace(sympy.Function(name), _stand_in(number))
    variables = sorted(difference.free_symbols, key=str)
    if not variables:
        yield from (difference, difference)
        return
    for size, even, odd in _POINTS:
        point = {
            variable: sympy.Rational(size * (odd if n % 2 else even) * (5 + 6 * n + n * n), 7 + n)
            + (sympy.I / 3 if even < 0 and not variable.is_real else 0)
            for n, variable in enumerate(variables)
        }
        try:
            first = (size, even, odd) == _POINTS[0]
            if first or not _leaves_the_reals(difference, point):
                yield difference.xreplace(point)
        except (ValueError, TypeError, ZeroDivisionError):
            yield sympy.nan


def _leaves_the_reals(difference: Expr, point: dict[Expr, Expr]) -> bool:
    """That √x√y is not √(xy) for negative x and y does not make it a wrong answer."""
    roots = [power for power in difference.atoms(sympy.Pow) if not power.exp.is_integer]
    arguments = (each.args[0] for each in (*roots, *difference.atoms(sympy.log)))
    return any(argument.xreplace(point).is_negative for argument in arguments)


def _stand_in(number: int) -> Expr:
    def function(*arguments: Expr) -> Expr:
        mixed = sum((n + 2) * argument for n, argument in enumerate(arguments)) + number
        return mixed**3 / 11 + 1 / (mixed**2 + 13)

    return function


def _is_nonzero(number: Expr, digits: int) -> bool:
    """Rounding noise changes with the precision; a true difference does not."""
    if number.is_Rational:
        return bool(number != 0)
    coarse, fine = (number.evalf(n, maxn=digits + n) for n in (15, 30))
    parts = [*coarse.as_real_imag(), *fine.as_real_imag()]
    if not all(part.is_Float or part == 0 for part in parts):
        return False
    return bool(fine != 0 and abs(coarse - fine) < abs(fine) / 10**10)
