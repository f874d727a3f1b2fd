"""Taking astropy's quantities apart, and building them again. No unit is parsed from text."""

import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

LOGARITHMIC = ("MagUnit", "DexUnit", "DecibelUnit")
MOST_BASES = 30


def taken_apart(value: Any) -> Sequence[object] | None:
    if not (units := sys.modules.get("astropy.units")):
        return None
    if isinstance(value, units.Quantity):
        return "astropy quantity", np.asarray(value), value.unit
    if isinstance(value, units.FunctionUnitBase):
        return "astropy logarithm", type(value).__name__, value.physical_unit, value.function_unit
    if isinstance(value, units.UnitBase):
        # A unit that the student has defined travels as what it is made of.
        for unit in (value, value.decompose()):
            names = [base.name for base in unit.bases]
            if [*map(_named, names)] == unit.bases:
                return "astropy unit", float(unit.scale), names, [*unit.powers]
    return None


def built(parts: list[Any]) -> object:
    if not parts[0].startswith("astropy "):
        return None
    from astropy import units

    match parts:
        case ["astropy quantity", np.ndarray() as numbers, unit] if numbers.dtype.kind in "iufc":
            if isinstance(unit, units.UnitBase | units.FunctionUnitBase):
                return units.Quantity(numbers, unit, dtype=numbers.dtype, subok=True)
        case ["astropy logarithm", name, units.UnitBase() as physical, units.UnitBase() as unit]:
            return getattr(units, name)(physical, unit) if name in LOGARITHMIC else None
        case ["astropy unit", float(scale), list(names), list(powers)]:
            bases = [_named(name) for name in names[:MOST_BASES]]
            are_small = all(
                isinstance(p, int | float | Fraction) and -100 < p < 100 for p in powers
            )
            if are_small and len(bases) == len(powers) and all(b is not None for b in bases):
                is_single = scale == 1 and powers == [1]
                return bases[0] if is_single else units.CompositeUnit(scale, bases, powers)
    return None


def _named(name: str) -> Any:
    from astropy import units
    from astropy.units import imperial

    found = vars(units).get(name, vars(imperial).get(name))
    if found is None:  # such as "%", which is no name in Python
        named = (u for u in vars(units).values() if isinstance(u, units.NamedUnit))
        found = next((unit for unit in named if unit.name == name), None)
    return found if isinstance(found, units.NamedUnit) else None
