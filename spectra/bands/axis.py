"""The spectral axis: its unit, its gaps and its spacing."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import ndimage

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list

UNIT_SPELLINGS = {
    "nm": ("nm", "nanometer", "nanometers", "nanometre", "nanometres"),
    "um": ("um", "μm", "micrometer", "micrometers", "micrometre", "micrometres", "micron", "microns"),
    "cm-1": ("cm-1", "cm⁻¹", "cm^-1", "1/cm", "wavenumber", "wavenumbers", "wn"),
}
_NM_PER_UM = 1000
_NM_PER_CM = 1e7

# The highest band tells the unit: instruments that count in µm or nm end by these, and those that count in
# cm-1 reach past the last.
_MAX_END_UM = 30
_MAX_END_NM = 2700
_MIN_END_WAVENUMBER = 3700

# A gap is a step this many times the usual one nearby.
_GAP_IN_STEPS = 2.5
_NEARBY_STEPS = 21
# A high percentile counts as usual, so that an uneven grid is not mistaken for a gapped one.
_USUAL_STEP_PERCENTILE = 75
# Rounded labels make the spacing jitter; it is averaged over this many bands.
_SPACING_WINDOW = 9


def unit_named(name: str) -> str | None:
    """The unit "nm", "um" or "cm-1" for any usual spelling, and None for other words."""
    spelling = name.strip().casefold()
    for unit, spellings in UNIT_SPELLINGS.items():
        if spelling in spellings:
            return unit
    return None


def resolve_unit(bands: Array, stated: str | None) -> tuple[Array, str]:
    """Bands in nm or cm-1, from the stated unit or else from their range."""
    unit = _unit_from_range(bands) if stated is None else unit_named(stated)
    if unit is None:
        raise ValueError(f"unit={stated!r} is not known. Choose from 'nm', 'um' and 'cm-1'.")
    if unit == "um":
        # Without rounding, 1.001 µm would be 1000.9999999999999 nm.
        return np.round(bands * _NM_PER_UM, 8), "nm"
    return bands, unit


def _unit_from_range(bands: Array) -> str:
    highest = float(np.max(bands))
    if highest <= _MAX_END_UM:
        return "um"
    if highest <= _MAX_END_NM:
        return "nm"
    if highest <= _MIN_END_WAVENUMBER:
        raise ValueError(
            f"Bands from {np.min(bands):g} to {highest:g} could be in nm or in cm-1. "
            "Say which: read(..., unit='nm') or unit='cm-1'."
        )
    return "cm-1"


def in_other_unit(bands: Array) -> Array:
    """nm as cm-1, or cm-1 as nm."""
    return _NM_PER_CM / bands


def band_label(band: float) -> str:
    """A band as a header: "400", not "400.0"."""
    return f"{band:.10g}"


def unbroken_runs(bands: Array, breaks: Iterable[float] = ()) -> list[slice]:
    """Stretches of bands with no gap. `breaks` are places where bands are known to have been removed."""
    after_gaps = _positions_after_gaps(bands.tobytes())
    after_breaks = np.searchsorted(bands, list(breaks)).tolist()
    edges = sorted({0, *after_gaps, *after_breaks, len(bands)})
    return [slice(start, stop) for start, stop in pairwise(edges)]


@lru_cache(maxsize=64)
def _positions_after_gaps(band_bytes: bytes) -> list[int]:
    """The first band after each gap. The bands come as bytes, since an array cannot be a cache's key."""
    steps = np.diff(np.frombuffer(band_bytes))
    if len(steps) < 3:  # too few to say what is usual
        return []
    window = min(_NEARBY_STEPS, len(steps))
    usual_steps = ndimage.percentile_filter(steps, _USUAL_STEP_PERCENTILE, size=window, mode="mirror")
    before_gaps = np.flatnonzero(steps > _GAP_IN_STEPS * usual_steps)
    return (before_gaps + 1).tolist()


def run_numbers(runs: list[slice]) -> Array:
    """For each band, the number of its run, from 0."""
    lengths = [run.stop - run.start for run in runs]
    return np.repeat(np.arange(len(runs)), lengths)


def gap_midpoints(bands: Array, runs: list[slice]) -> tuple[float, ...]:
    """The midpoint of each gap between runs."""
    return tuple(float(bands[run.start - 1] + bands[run.start]) / 2 for run in runs[1:])


def local_steps(bands: Array, runs: list[slice]) -> Array:
    """The spacing around each band, evened out over rounded labels; 0 for a band that stands alone."""
    steps = np.zeros(len(bands))
    for run in runs:
        if run.stop - run.start > 1:
            spacing = np.gradient(bands[run])
            steps[run] = ndimage.uniform_filter1d(spacing, _SPACING_WINDOW, mode="nearest")
    return steps


def breaks_after_keeping(bands: Array, runs: list[slice], keep: Array) -> tuple[float, ...]:
    """Where the axis is broken once only the positions `keep` remain."""
    skips_bands = np.diff(keep) > 1
    crosses_gap = np.diff(run_numbers(runs)[keep]) > 0
    kept_bands = bands[keep]
    midpoints = (kept_bands[:-1] + kept_bands[1:]) / 2
    return tuple(midpoints[skips_bands | crosses_gap].tolist())


def within(bands: Array, ranges: Iterable[tuple[float, float]]) -> Array:
    """Mask of the bands inside any of the ranges, ends included."""
    mask = np.zeros(len(bands), bool)
    for ends in ranges:
        mask |= (bands >= min(ends)) & (bands <= max(ends))
    return mask


def ranges_of(bands: Array, mask: Array) -> list[tuple[float, float]]:
    """The first and the last band of each stretch that `mask` marks."""
    # The mask changes where a stretch starts, and again just after its end.
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [(float(bands[start]), float(bands[stop - 1])) for start, stop in changes.reshape(-1, 2)]


def describe_mask(bands: Array, mask: Array, unit: str) -> str:
    return describe_ranges(ranges_of(bands, mask), unit)


def describe_runs(bands: Array, runs: list[slice], unit: str) -> str:
    return describe_ranges([(bands[run.start], bands[run.stop - 1]) for run in runs], unit)


def describe_ranges(ranges: Iterable[tuple[float, float]], unit: str) -> str:
    """Ranges in words for a message, each as "1350–1450" or "451", and then the unit."""
    words = []
    for low, high in ranges:
        if low == high:
            words.append(f"{low:g}")
        else:
            words.append(f"{low:g}–{high:g}")
    return f"{format_list(words, quote=False)} {unit}"


def as_ranges(ranges: Any, name: str) -> list[tuple[float, float]]:
    """Pairs of ends, the lower first, from one pair or several."""
    ends = _as_pairs(ranges)
    if ends is None:
        raise ValueError(f"{name} must be pairs of ends, such as [(1350, 1450)], but is {ranges!r}.")
    return [(low, high) for low, high in np.sort(ends, axis=1).tolist()]


def _as_pairs(ranges: Any) -> Array | None:
    try:
        ends = np.array(ranges, float)
    except (TypeError, ValueError):
        return None
    if ends.size == 0 or ends.shape[-1:] == (2,):
        return ends.reshape(-1, 2)
    return None
