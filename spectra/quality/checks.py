"""What a careful analyst looks for in spectra before modelling."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage

from spectra._utils.arrays import (
    Array,
    chunks,
    evenly_spaced,
    safe_divide,
    sum_squares,
)
from spectra._utils.messages import format_count, format_list, quoted
from spectra._utils.results import Summary
from spectra._utils.seed import SEED
from spectra.bands import axis
from spectra.bands.quantities import FRACTIONS
from spectra.numerics.subspace import Subspace
from spectra.quality.joins import find_joins, stated_joins, steps_at
from spectra.quality.replicate_spread import ReplicateSpread

# As shares of the spectra's level: a step, and the noise, that are worth a mention.
_STEP, _NOISE = 0.005, 0.001
# As multiples of what is usual in the set.
_NOISY, _OFF_COMPONENTS, _ALONG_COMPONENTS = 8, 8, 6


@dataclass(frozen=True)
class CheckedScans:
    """The arrays of a set of spectra."""

    values: Array
    bands: Array
    runs: list[slice]
    unit: str
    quantity: str
    samples: pd.DataFrame


class Finding(NamedTuple):
    check: str
    rows: Array
    finding: str
    advice: str


class Findings(pd.DataFrame):
    """A DataFrame that shows its sentences whole."""

    def _shown(self) -> Summary:
        table = pd.DataFrame(self).map(lambda cell: format_list(cell) if isinstance(cell, tuple) else cell)
        return Summary(format_count(len(self), "finding"), {"": table} if len(self) else {})

    def __repr__(self) -> str:
        return repr(self._shown())

    def _repr_html_(self) -> str:
        return self._shown()._repr_html_()


def check_spectra(spectra: CheckedScans) -> pd.DataFrame:
    """A row for each finding, and none for a clean set."""
    if not len(spectra.values):
        raise ValueError("There are no spectra to check.")
    found = list(_bad_values(spectra))
    if not np.isfinite(spectra.values).all():
        typical = (
            pd.DataFrame(spectra.values[evenly_spaced(len(spectra.values), 500)])
            .replace([np.inf, -np.inf], np.nan)
            .median()
        )
        spectra = replace(
            spectra, values=np.where(np.isfinite(spectra.values), spectra.values, typical.fillna(0))
        )
    level = float(np.median(np.abs(spectra.values[evenly_spaced(len(spectra.values), 500)])))
    noisy = _noisy_ends(spectra, level)
    found += [*_steps(spectra, level), *_noise(spectra, noisy), *_duplicates(spectra)]
    quiet = spectra.values.take(np.flatnonzero(~noisy)[evenly_spaced(int(np.sum(~noisy)), 300)], axis=1)
    found += [*_replicates(quiet, spectra.samples.index), *_outliers(quiet)]
    ids = spectra.samples.index
    rows = [
        (one.check, one.finding, one.advice, len(one.rows), tuple(ids[one.rows].unique())) for one in found
    ]
    return Findings(rows, columns=["check", "finding", "advice", "n_spectra", "samples"])


def _where(spectra: CheckedScans, mask: Array) -> str:
    return axis.describe_mask(spectra.bands, mask, spectra.unit)


def _bad_values(spectra: CheckedScans) -> Iterator[Finding]:
    values, advice = spectra.values, "Remove those bands with Trim or DropBands, or leave the samples out."
    tests: list[tuple[str, str, Any]] = [("missing values", "No number", ~np.isfinite(values))]
    if spectra.quantity in FRACTIONS:
        tests += [
            ("out of range", "Values of 0 or below", values <= 0),
            ("out of range", "Values above 1", values > 1),
        ]
    elif spectra.quantity == "absorbance":
        tests += [("out of range", "Values below 0", values < 0)]
    for check, what, mask in tests:
        if len(rows := np.flatnonzero(mask.any(axis=1))):
            yield Finding(check, rows, f"{what} at {_where(spectra, mask.any(axis=0))}.", advice)


def _steps(spectra: CheckedScans, level: float) -> Iterator[Finding]:
    stated = [float(join) for text in stated_joins(spectra.samples).unique() for join in text.split()]
    cuts, steps = steps_at(
        spectra.values,
        spectra.bands,
        spectra.runs,
        stated + find_joins(spectra.values, spectra.bands, spectra.runs),
    )
    for cut, sizes in zip(cuts, np.abs(steps).T, strict=True):
        if len(rows := np.flatnonzero(sizes > _STEP * level)):
            finding = f"A step of up to {sizes.max():.2g} after {spectra.bands[cut - 1]:g} {spectra.unit}."
            yield Finding("detector step", rows, finding, "Apply SpliceCorrection.")


def _noisy_ends(spectra: CheckedScans, level: float) -> Array:
    """Mask of the bands at either end where fourth differences, which smooth features barely reach, are
    large.
    """
    count = len(spectra.bands)
    if count < 40:
        return np.zeros(count, bool)
    rough = np.abs(np.diff(spectra.values[evenly_spaced(len(spectra.values), 300)], 4, axis=1)) / np.sqrt(70)
    noise = ndimage.median_filter(
        np.pad(np.median(rough, axis=0), 2, "edge"), max(11, count // 100), mode="mirror"
    )
    quiet = np.flatnonzero(noise <= max(_NOISY * np.median(noise), _NOISE * level))
    return (np.arange(count) < quiet[0]) | (np.arange(count) > quiet[-1])


def _noise(spectra: CheckedScans, noisy: Array) -> Iterator[Finding]:
    if noisy.any():
        low, high = spectra.bands[~noisy][[0, -1]]
        finding = f"Noise at {_where(spectra, noisy)} is over {_NOISY} times that of the rest."
        yield Finding(
            "noisy ends", np.arange(len(spectra.values)), finding, f"Apply Trim({low:g}, {high:g})."
        )


def _duplicates(spectra: CheckedScans) -> Iterator[Finding]:
    # Integer sums wrap around but never round, so equal rows get equal keys.
    weights = np.random.default_rng(SEED).integers(2**62, size=2 * len(spectra.bands), dtype=np.uint64)
    parts = (
        np.ascontiguousarray(spectra.values[rows]).view(np.uint32) @ weights
        for rows in chunks(*spectra.values.shape)
    )
    keys = pd.Series(np.concatenate(list(parts)))
    if len(rows := np.flatnonzero(keys.duplicated(keep=False))):
        ids = spectra.samples.index[rows]
        sets = pd.Series(map(quoted, ids)).groupby(keys.to_numpy()[rows], sort=False).agg(" = ".join)
        advice = "Keep one of each: a copy under another id makes held-out errors too small."
        yield Finding("duplicates", rows, f"The same values: {format_list(sets, quote=False)}.", advice)


def _replicates(values: Array, ids: pd.Index) -> Iterator[Finding]:
    scans = ReplicateSpread(values, ids)
    if (odd := scans.disagreeing()).any():
        finding = f"Scans of one sample have a standard deviation of up to {scans.spread[odd].max():.2g}."
        advice = "Look for a wrong label, or scan them again."
        yield Finding("replicates disagree", np.flatnonzero(odd[scans.codes]), finding, advice)


def _outliers(values: Array) -> Iterator[Finding]:
    if len(values) < 10:
        return
    # The components come from the central spectra, so that several outliers cannot hide one another.
    remote = sum_squares(values - np.median(values, axis=0))
    central = np.argsort(remote, kind="stable")[: int(0.9 * len(values))]
    subspace = Subspace.learn(
        values[central[evenly_spaced(len(central), 3000)]], int(np.clip(len(values) // 15, 1, 4))
    )
    distances = np.sqrt(subspace.distances(values))
    ratios = safe_divide(distances, np.median(distances, axis=1, keepdims=True))
    if len(rows := np.flatnonzero((ratios[0] > _OFF_COMPONENTS) | (ratios[1] > _ALONG_COMPONENTS))):
        finding = f"Up to {ratios[:, rows].max():.0f} times as far from the others as is usual."
        yield Finding("outliers", rows, finding, "Plot them. Leave out faulty scans, but keep unusual soils.")
