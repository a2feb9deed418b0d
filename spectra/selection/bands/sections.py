"""The sections of a spectrum in which extrema are sought."""

from itertools import pairwise
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands.axis import as_ranges, describe_ranges, in_other_unit, within
from spectra.core.spectra import Spectra

# Moves an end just enough to leave out the band that lies on it.
_NUDGE = 1e-6
# In nm, cut at the two water bands.
_VIS_NIR = (
    (400, 1350 - _NUDGE),
    (1450 + _NUDGE, 1800 - _NUDGE),
    (1950 + _NUDGE, 2450),
)
# In nm, which is 1e7 over cm⁻¹. Cut at CO₂ and where the fingerprint region begins.
_MID_INFRARED = (
    (1e7 / 4000, 1e7 / 2400),
    (1e7 / 2280, 1e7 / 1500),
    (1e7 / 1500 + _NUDGE, 1e7 / 600),
)
# A strip from 2500 nm to here is the noisy end of a near-infrared instrument, not mid-infrared.
_MAX_NEAR_INFRARED_NM = 2800
# An extremum needs a band on either side.
_MIN_BANDS = 3
# On a sensor with up to so many bands, even a section of one band is worth keeping.
_MAX_SENSOR_BANDS = 40
_USUAL_N_SECTIONS = 3


def find_sections(spectra: Spectra, sections: Any, distance: float) -> list[tuple[float, float]]:
    """The first and last band of each section: the user's, or else those that suit this axis."""
    if sections is None:
        standard = _standard_sections(spectra.bands, spectra.unit)
        bands_by_section = _divide_widest(standard, distance)
    else:
        bands_by_section = _given_sections(spectra, sections)
    return [(float(bands[0]), float(bands[-1])) for bands in bands_by_section]


def _given_sections(spectra: Spectra, sections: Any) -> list[Array]:
    """The bands in each of the user's sections."""
    bands = spectra.bands
    ranges = sorted(as_ranges(sections, "sections"))
    empty = [ends for ends in ranges if not within(bands, [ends]).any()]
    if empty:
        raise ValueError(
            f"The section {describe_ranges(empty, spectra.unit)} holds no band: these spectra run from "
            f"{bands[0]:g} to {bands[-1]:g} {spectra.unit}."
        )
    overlap = any(high > next_low for (_, high), (next_low, _) in pairwise(ranges))
    if not ranges or overlap:
        raise ValueError(f"sections must be one or more ranges that do not overlap, but are {sections!r}.")
    return [bands[within(bands, [ends])] for ends in ranges]


def _standard_sections(bands: Array, unit: str) -> list[Array]:
    """The bands in each standard section that this axis reaches. If it reaches none, it is one section."""
    nm = bands if unit == "nm" else in_other_unit(bands)
    ranges = list(_VIS_NIR)
    if nm.max() > _MAX_NEAR_INFRARED_NM:
        ranges += _MID_INFRARED
    sections = [bands[within(nm, [ends])] for ends in ranges]

    long_enough = [section for section in sections if len(section) >= _MIN_BANDS]
    if long_enough and len(bands) > _MAX_SENSOR_BANDS:
        return long_enough
    not_empty = [section for section in sections if len(section)]
    return not_empty or [bands]


def _divide_widest(sections: list[Array], distance: float) -> list[Array]:
    """Make up the usual number of sections, unless the pieces would be too small. They come ascending."""
    sections = list(sections)
    while len(sections) < _USUAL_N_SECTIONS:
        widest = int(np.argmax([np.ptp(section) for section in sections]))
        n_pieces = _USUAL_N_SECTIONS if len(sections) == 1 else 2
        pieces = np.array_split(sections[widest], n_pieces)
        if any(len(piece) < _MIN_BANDS or np.ptp(piece) < distance for piece in pieces):
            break
        sections[widest : widest + 1] = pieces
    return sorted(sections, key=lambda section: section[0])
