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
# Instruments that count in nm end by the first; those that count in cm-1 reach past the second.
_LAST_NM, _FIRST_WAVENUMBER = 2700, 3700
_LAST_MICROMETRE = 30
_GAP_IN_STEPS = 2.5
_NEIGHBOURS = 21


def unit_named(name: str) -> str | None:
    """ "nm", "um" or "cm-1" for any usual spelling."""
    return next((unit for unit, names in UNIT_SPELLINGS.items() if name.strip().casefold() in names), None)


def resolve_unit(bands: Array, stated: str | None) -> tuple[Array, str]:
    """Bands in nm or cm-1, from the stated unit or else from their range."""
    top = float(np.max(bands))
    if stated is not None:
        unit = unit_named(stated)
        if unit is None:
            raise ValueError(f"unit={stated!r} is not known. Choose from 'nm', 'um' and 'cm-1'.")
    elif _LAST_NM < top <= _FIRST_WAVENUMBER:
        raise ValueError(
            f"Bands from {np.min(bands):g} to {top:g} could be in nm or in cm-1. "
            "Say which: read(..., unit='nm') or unit='cm-1'."
        )
    else:
        unit = "um" if top <= _LAST_MICROMETRE else "nm" if top <= _LAST_NM else "cm-1"
    return (np.round(bands * 1000, 8), "nm") if unit == "um" else (bands, unit)


def in_other_unit(bands: Array) -> Array:
    """nm as cm-1, or cm-1 as nm."""
    return 1e7 / bands


def band_label(band: float) -> str:
    return f"{band:.10g}"


def unbroken_runs(bands: Array, breaks: Iterable[float] = ()) -> list[slice]:
    """Stretches of bands with no gap. `breaks` are places where bands are known to have been removed."""
    cuts = {0, len(bands), *_gaps(bands.tobytes()), *np.searchsorted(bands, list(breaks)).tolist()}
    return [slice(start, stop) for start, stop in pairwise(sorted(cuts))]


@lru_cache(maxsize=64)
def _gaps(bands: bytes) -> list[int]:
    steps = np.diff(np.frombuffer(bands))
    if len(steps) < 3:
        return []
    # A high percentile of the steps nearby, so that an uneven grid is not mistaken for a gapped one.
    usual = ndimage.percentile_filter(steps, 75, size=min(_NEIGHBOURS, len(steps)), mode="mirror")
    return (np.flatnonzero(steps > _GAP_IN_STEPS * usual) + 1).tolist()


def run_numbers(runs: list[slice]) -> Array:
    return np.repeat(np.arange(len(runs)), [run.stop - run.start for run in runs])


def gap_midpoints(bands: Array, runs: list[slice]) -> tuple[float, ...]:
    """The midpoint of each gap between runs."""
    return tuple(float(bands[run.start - 1] + bands[run.start]) / 2 for run in runs[1:])


def local_steps(bands: Array, runs: list[slice]) -> Array:
    """The spacing around each band, evened out over rounded labels; 0 for a band that stands alone."""
    steps = np.zeros(len(bands))
    for run in runs:
        if run.stop - run.start > 1:
            steps[run] = ndimage.uniform_filter1d(np.gradient(bands[run]), 9, mode="nearest")
    return steps


def breaks_after_keeping(bands: Array, runs: list[slice], keep: Array) -> tuple[float, ...]:
    """Where the axis is broken once only the positions `keep` remain."""
    broken = (np.diff(keep) > 1) | (np.diff(run_numbers(runs)[keep]) > 0)
    return tuple(((bands[keep][:-1] + bands[keep][1:]) / 2)[broken].tolist())


def within(bands: Array, ranges: Iterable[tuple[float, float]]) -> Array:
    """Mask of the bands inside any of the ranges, ends included."""
    mask = np.zeros(len(bands), bool)
    for ends in ranges:
        mask |= (bands >= min(ends)) & (bands <= max(ends))
    return mask


def ranges_of(bands: Array, mask: Array) -> list[tuple[float, float]]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [(float(bands[start]), float(bands[stop - 1])) for start, stop in edges.reshape(-1, 2)]


def describe_mask(bands: Array, mask: Array, unit: str) -> str:
    return describe_ranges(ranges_of(bands, mask), unit)


def describe_runs(bands: Array, runs: list[slice], unit: str) -> str:
    return describe_ranges([(bands[run.start], bands[run.stop - 1]) for run in runs], unit)


def describe_ranges(ranges: Iterable[tuple[float, float]], unit: str) -> str:
    words = (f"{low:g}" if low == high else f"{low:g}–{high:g}" for low, high in ranges)
    return f"{format_list(words, quote=False)} {unit}"


def as_ranges(ranges: Any, name: str) -> list[tuple[float, float]]:
    """Pairs of ends, from one pair or several."""
    try:
        ends = np.array(ranges, float)
        if ends.size and ends.shape[-1] != 2:
            raise ValueError
        return [(low, high) for low, high in np.sort(ends.reshape(-1, 2)).tolist()]
    except (TypeError, ValueError, IndexError):
        raise ValueError(
            f"{name} must be pairs of ends, such as [(1350, 1450)], but is {ranges!r}."
        ) from None
