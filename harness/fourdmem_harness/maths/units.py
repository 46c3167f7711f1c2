"""What a unit is worth, as Pint has it. Pint is loaded only when a check needs it."""

from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from fourdmem_harness.maths.values import Measure, Unit

_CURRENCIES = ("dollar", "euro", "sterling", "yen", "yuan", "rupee")


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(non_int_type=Fraction, on_redefinition="ignore")
    for currency in _CURRENCIES:
        registry.define(f"{currency} = [{currency}]")
    registry.define("acre = 43560 * foot ** 2")  # Pint's own is the obsolete survey acre.
    registry.define("cent = dollar / 100")
    return registry


@lru_cache(maxsize=1024)
def measure(unit: Unit) -> Measure | None:
    """The unit in base units, or None if Pint does not know it."""
    registry = _registry()
    for name, _ in unit.factors:
        prefixes = [prefix for prefix, *_ in registry.parse_unit_name(name)]
        # To Pint, "cats" are hundredths of a technical atmosphere.
        plural = len(name) > 3 and name.endswith("s")
        if not (name.isalpha() and any(name.startswith(each) or not plural for each in prefixes)):
            return None
    written = "*".join(f"{name}**({power})" for name, power in unit.factors)
    zero, one = (registry.Quantity(Fraction(n), written).to_root_units() for n in (0, 1))
    # Root units tell hertz from radians a second, which dimensions do not.
    roots = frozenset((name, float(power)) for name, power in one.unit_items())
    return Measure(Fraction(one.magnitude - zero.magnitude), Fraction(zero.magnitude), roots)
