"""Answers with bound variables and free constants, which another answer may name otherwise."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import permutations
from typing import Any

from fourdmem_harness.maths.values import (
    Family,
    Formula,
    Named,
    UndecidedError,
    Unread,
    Value,
    is_group,
    parts_of,
    rebuilt,
)

_DEFINITION = re.compile(r"\w+\(([a-z](?:,[a-z])*)\)|[a-z]_([a-z])")
_GENERIC_CONSTANTS = set("cCkK")


def variables(value: Value) -> set[str]:
    formulas = (part for part in parts_of(value) if isinstance(part, Formula))
    names = {atom for formula in formulas for atom in formula.atoms if isinstance(atom, str)}
    return names - {"\\pi", "e", "i", "∞"}


def _names(family: Family) -> list[str]:
    return [part.name for part in parts_of(family.value) if isinstance(part, Named)]


def _arguments(family: Family) -> list[str]:
    """The x of `f(x) = …`, or the n of `a_n = …`."""
    call = next(filter(None, map(_DEFINITION.fullmatch, _names(family))), None)
    return (call[1] or call[2]).split(",") if call else []


def _constants(family: Family) -> list[str]:
    return sorted(variables(family.value) - {*_arguments(family), *_names(family)})


def may_be_reparametrized(one: Family, other: Family) -> bool:
    """x + c and x - c differ as formulas, and are one family."""
    return bool(_constants(one) and _constants(other)) and bool(
        one.domains or other.domains or _arguments(one)
    )


def renamings(one: Family, other: Family) -> Iterator[dict[str, str]]:
    """The ways to give the other's variables the names that `one` has for them."""
    mine, theirs = _arguments(one), _arguments(other)
    bound = dict(zip(theirs, mine, strict=True)) if len(mine) == len(theirs) else {}
    # The names are swapped, or f(t) = x would become f(x) = x.
    bound = {new: old for old, new in bound.items()} | bound
    yield bound
    # An undeclared letter may be one that the question gave, except in a function or a tuple.
    ours, others = _constants(one), _constants(other)
    declared = [set(ours) <= set(one.domains), set(others) <= set(other.domains)]
    free = mine or theirs or any(is_group(part, "()") for part in parts_of((one, other)))
    generic = mine and set(ours + others) <= _GENERIC_CONSTANTS
    if len(ours) == len(others) <= 4 and (all(declared) or (any(declared) and free) or generic):
        orders = (order for order in permutations(ours) if list(order) != others)
        yield from (bound | dict(zip(others, order, strict=True)) for order in orders)


def renamed(value: Value, names: dict[str, str]) -> Value:
    changed: Value = rebuilt(value, partial(_rename, names)) if names else value
    return changed


def _rename(names: dict[str, str], part: Any) -> Any:
    if isinstance(part, Formula):
        atoms = (names.get(atom, atom) if isinstance(atom, str) else atom for atom in part.atoms)
        return part._replace(atoms=tuple(atoms))
    if isinstance(part, Named | Unread):
        text = re.sub(r"(?<![A-Za-z\\])[A-Za-z]\b(?!\()", lambda m: names.get(m[0], m[0]), part[0])
        return part._replace(name=text) if isinstance(part, Named) else part._replace(text=text)
    return part


def check_domains(one: Family, other: Family, names: dict[str, str]) -> None:
    """A domain that only one side states is taken to be the question's."""
    for name, theirs in other.domains.items():
        mine = one.domains.get(names.get(name, name), theirs)
        silent = not (any(mine) and any(theirs)) and name in ("", *_arguments(other))
        if not silent and (mine.sign != theirs.sign or len({mine.numbers, theirs.numbers, ""}) > 2):
            raise UndecidedError("the two give a variable different domains")
