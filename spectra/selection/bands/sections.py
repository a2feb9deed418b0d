"""The sections of a spectrum in which extrema are sought."""

from itertools import pairwise
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands.axis import as_ranges, describe_ranges, in_other_unit, within
from spectra.core.spectra import Spectra

# In nm. Vis-NIR is cut at the two water bands; the mid-infrared at CO₂ and where the fingerprint region
# begins.
_VIS_NIR = ((400, 1350 - 1e-6), (1450 + 1e-6, 1800 - 1e-6), (1950 + 1e-6, 2450))
_MID_INFRARED = ((1e7 / 4000, 1e7 / 2400), (1e7 / 2280, 1e7 / 1500), (1e7 / 1500 + 1e-6, 1e7 / 600))
_LEAST_BANDS = 3
_USUAL_COUNT = 3


def find_sections(spectra: Spectra, sections: Any, distance: float) -> list[tuple[float, float]]:
    """The first and last band of each section: the user's, or else those that suit this axis."""
    bands = spectra.bands
    if sections is None:
        parts = _default_sections(bands, spectra.unit, distance)
    else:
        ranges = sorted(as_ranges(sections, "sections"))
        parts = [bands[within(bands, [ends])] for ends in ranges]
        if empty := [ends for ends, part in zip(ranges, parts, strict=True) if not len(part)]:
            raise ValueError(
                f"The section {describe_ranges(empty, spectra.unit)} holds no band: these spectra run from "
                f"{bands[0]:g} to {bands[-1]:g} {spectra.unit}."
            )
        if not ranges or any(first[1] > second[0] for first, second in pairwise(ranges)):
            raise ValueError(
                f"sections must be one or more ranges that do not overlap, but are {sections!r}."
            )
    return [(float(part[0]), float(part[-1])) for part in parts]


def _default_sections(bands: Array, unit: str, distance: float) -> list[Array]:
    nm = bands if unit == "nm" else in_other_unit(bands)
    # A strip beyond 2500 nm is the noisy end of a near-infrared instrument, not mid-infrared.
    ranges = _VIS_NIR + (_MID_INFRARED if nm.max() > 2800 else ())
    parts = [part for ends in ranges if len(part := bands[within(nm, [ends])])]
    if sum(len(part) >= _LEAST_BANDS for part in parts) and len(bands) > 40:
        parts = [part for part in parts if len(part) >= _LEAST_BANDS]
    parts = parts or [bands]
    while len(parts) < _USUAL_COUNT:
        widest = max(range(len(parts)), key=lambda number: np.ptp(parts[number]))
        pieces = np.array_split(parts[widest], _USUAL_COUNT if len(parts) == 1 else 2)
        if min(map(len, pieces)) < _LEAST_BANDS or min(map(np.ptp, pieces)) < distance:
            break
        parts[widest : widest + 1] = pieces
    return sorted(parts, key=lambda part: part[0])
