"""The values that a soil property can take."""

import re

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.results import with_unit
from spectra.base.assessment import UNBOUNDED

# A unit, or else the name of a property, with the largest value that it allows.
_CEILINGS = {
    r".*(%|\bpercent|\bpct)\W*": 100.0,
    r".*(?<![a-zµμ])g\W?(/\W?kg|kg\W?(-1|⁻¹))\W*": 1000.0,
    r"ph([\W_].*)?": 14.0,
    r"(clay|silt|sand)": 100.0,
}


def possible_range(y: Array, name: str, unit: str | None) -> tuple[float, float]:
    """From 0 if no lab value is negative, and up to the whole where the unit or the name gives one."""
    if y.min() < 0:
        return UNBOUNDED
    label = with_unit(name, unit).casefold()
    for pattern, ceiling in _CEILINGS.items():
        if re.fullmatch(pattern, label) and y.max() <= ceiling:
            return 0.0, ceiling
    return 0.0, np.inf
