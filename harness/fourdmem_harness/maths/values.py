"""What an answer is read into."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple


class UnreadableError(Exception):
    """The text has no reading that we can vouch for. The message completes "cannot be read:"."""


class UndecidedError(Exception):
    """Both sides were read, and can be shown neither equal nor different."""


class Formula(NamedTuple):
    """LaTeX in which every product is explicit, and `#n#` stands for the nth atom."""

    template: str
    atoms: tuple["Atom", ...]


class Call(NamedTuple):
    name: str
    arguments: tuple[Formula, ...]


Atom = Fraction | str | Formula | Call
"""A number, a name, a part in brackets, or a function that the engine's parser would misread."""


class Unit(NamedTuple):
    text: str
    factors: tuple[tuple[str, int], ...]
    """Each name with its power."""
    sure: bool = True
    """False if it is neither a usual symbol nor a plural, and so counts only if Pint knows it."""


class Measure(NamedTuple):
    """`n` of a unit are `n * size + zero` of these base units."""

    size: Fraction
    zero: Fraction
    base: frozenset[tuple[str, float]]


class Quantity(NamedTuple):
    text: str
    value: Fraction | Formula
    step: Fraction | None = None
    """The worth of its last digit, if it is a decimal long enough to count as rounded."""
    unit: Unit | None = None
    measured: "Quantity | None" = None
    """The reading of `5m` as metres, for when the other side has a unit."""
    rest: "Quantity | None" = None
    """The 30 minutes of `2 hours 30 minutes`."""
    rel_tol: Fraction = Fraction(0)


class Words(NamedTuple):
    text: str


class Reply(NamedTuple):
    """Yes or no, and the words and values with which it goes on."""

    yes: bool
    content: frozenset[str]


class Unread(NamedTuple):
    """A part that is not understood. It equals the same text, and differs from nothing."""

    text: str
    why: str


class Group(NamedTuple):
    kind: str
    """Its two brackets; `,` `or` `:` `∪` `∩` `∖` `matrix`; a named set such as `ℝ`; `parts` for
    labelled parts; `if` for a value and its conditions; or `=` for the steps of a calculation."""
    items: tuple["Value", ...]


class Relation(NamedTuple):
    sides: tuple["Value", ...]
    signs: tuple[str, ...]


class Named(NamedTuple):
    """`x = 3`, `x ∈ [0, 1]`, or `Minimum: 3`, whose name is in “quotes”."""

    name: str
    value: "Value"
    equation: Relation | None


class Domain(NamedTuple):
    """Of a variable, as in "for all positive integers n". What is not said is empty."""

    numbers: str = ""
    sign: str = ""


class Family(NamedTuple):
    """A value whose variables are declared."""

    value: "Value"
    domains: Mapping[str, Domain]


Value = Quantity | Words | Reply | Unread | Group | Relation | Named | Family

LISTS = (",", "or")
COLLECTIONS = (*LISTS, "{}")
INTERVALS = ("()", "[]", "[)", "(]")
SET_OPERATIONS = ("∖", "∪", "∩")
NUMBER_SETS = ("ℝ", "ℤ", "ℕ", "ℚ", "ℂ")


def is_group(value: Value, *kinds: str) -> bool:
    return isinstance(value, Group) and value.kind in kinds


def parts_of(value: Any) -> Iterator[Any]:
    """The value and all that is nested in it."""
    yield value
    if isinstance(value, tuple):
        for part in value:
            yield from parts_of(part) if isinstance(part, tuple) else ()


def unread_part(value: Value) -> Unread | None:
    return next((part for part in parts_of(value) if isinstance(part, Unread)), None)


def rebuilt(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value with `change` applied to all that is nested in it, from the inside out."""
    if not isinstance(value, tuple):
        return value
    parts = [rebuilt(part, change) for part in value]
    return change(type(value)(*parts) if hasattr(value, "_fields") else tuple(parts))


def show(value: Value) -> str:
    """The reading, for a person to check."""
    match value:
        case Quantity(text, unit=unit, rest=more):
            return (f"{text} [{unit.text}]" if unit else text) + (f" {show(more)}" if more else "")
        case Words(text):
            return f'"{text}"'
        case Reply(yes):
            return '"yes"' if yes else '"no"'
        case Unread(text):
            return text
        case Family(member, domains):
            return f"{show(member)} for {', '.join(domains)}"
        case Named(name, named):
            return f"{name} = {show(named)}"
        case Relation(sides, signs):
            rest = (f"{sign} {show(side)}" for sign, side in zip(signs, sides[1:], strict=True))
            return " ".join([show(sides[0]), *rest])
        case Group(kind, items):
            shown = [show(item) for item in items]
            if kind in (*INTERVALS, "{}", "⟨⟩"):
                return kind[0] + ", ".join(shown) + kind[1]
            if kind == "matrix":
                return f"matrix({', '.join(shown)})"
            return (", " if kind in (",", "parts") else f" {kind} ").join(shown) or kind
