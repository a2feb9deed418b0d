"""What a careful analyst looks for in spectra before modelling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage

from spectra._utils.arrays import (
    Array,
    spaced_rows,
)
from spectra._utils.messages import format_count, format_list, quoted
from spectra._utils.results import Summary
from spectra.bands import axis
from spectra.bands.quantities import FRACTIONS
from spectra.quality.joins import find_joins, stated_joins, steps_at
from spectra.quality.lab_checks import suspect_lab_values
from spectra.quality.outliers import find_outliers
from spectra.quality.replicate_spread import ReplicateSpread
from spectra.quality.twins import copy_codes

# Typical values come from so many spectra, and samples are compared on so many bands: more add only time.
_MAX_SPECTRA = 500
_MAX_COMPARED_BANDS = 300

# A step is worth a mention from this share of the spectra's level.
_MIN_STEP = 0.005

# An end is noisy from this share of the spectra's level, and this many times the median noise.
_MIN_NOISE = 0.001
_TIMES_THE_USUAL_NOISE = 8
_MIN_BANDS_FOR_NOISE = 40
_MAX_SPECTRA_FOR_NOISE = 300
# The noise is smoothed over a hundredth of the bands, and over no fewer than this.
_MIN_NOISE_WINDOW = 11
# A fourth difference has the weights 1, −4, 6, −4, 1, so it multiplies the variance of white noise by 70.
_FOURTH_DIFFERENCE_GAIN = np.sqrt(70)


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
    """What one check found, in which rows, and what to do about it."""

    check: str
    rows: Array
    finding: str
    advice: str


class Findings(pd.DataFrame):
    """A DataFrame that shows its sentences whole."""

    def _shown(self) -> Summary:
        table = pd.DataFrame(self).map(_ids_as_text)
        tables = {"": table} if len(self) else {}
        return Summary(format_count(len(self), "finding"), tables)

    def __repr__(self) -> str:
        return repr(self._shown())

    def _repr_html_(self) -> str:
        return self._shown()._repr_html_()


def _ids_as_text(cell: Any) -> Any:
    return format_list(cell) if isinstance(cell, tuple) else cell


def check_spectra(spectra: CheckedScans) -> pd.DataFrame:
    """A row for each finding, and none for a clean set."""
    if not len(spectra.values):
        raise ValueError("There are no spectra to check.")
    findings = list(_bad_values(spectra))
    findings.extend(_saturated_scans(spectra.samples))

    # The other checks need a number everywhere.
    spectra = _with_missing_values_filled(spectra)
    level = float(np.median(np.abs(spaced_rows(spectra.values, _MAX_SPECTRA))))
    is_noisy = _noisy_end_bands(spectra.values, level)
    findings.extend(_detector_steps(spectra, level))
    findings.extend(_noisy_ends(spectra, is_noisy))
    findings.extend(_duplicates(spectra))

    # Noisy bands would drown the differences between scans.
    quiet_bands = spaced_rows(np.flatnonzero(~is_noisy), _MAX_COMPARED_BANDS)
    quiet_values = spectra.values.take(quiet_bands, axis=1)
    findings.extend(_disagreeing_replicates(quiet_values, spectra.samples.index))
    findings.extend(_outliers(quiet_values))
    findings.extend(_lab_values(spectra))
    return _as_table(findings, spectra.samples.index)


def _as_table(findings: list[Finding], ids: pd.Index) -> Findings:
    records = []
    for found in findings:
        samples = tuple(ids[found.rows].unique())
        records.append((found.check, found.finding, found.advice, len(found.rows), samples))
    return Findings(records, columns=["check", "finding", "advice", "n_spectra", "samples"])


def _with_missing_values_filled(spectra: CheckedScans) -> CheckedScans:
    """A copy in which the band's median, or else 0, stands for each value that is not finite."""
    is_finite = np.isfinite(spectra.values)
    if is_finite.all():
        return spectra
    some_spectra = pd.DataFrame(spaced_rows(spectra.values, _MAX_SPECTRA))
    medians = some_spectra.replace([np.inf, -np.inf], np.nan).median()
    return replace(spectra, values=np.where(is_finite, spectra.values, medians.fillna(0)))


def _bad_values(spectra: CheckedScans) -> Iterator[Finding]:
    values = spectra.values
    faults: list[tuple[str, str, Array]] = [("missing values", "No number", ~np.isfinite(values))]
    if spectra.quantity in FRACTIONS:
        faults.append(("out of range", "Values of 0 or below", values <= 0))
        faults.append(("out of range", "Values above 1", values > 1))
    elif spectra.quantity == "absorbance":
        faults.append(("out of range", "Values below 0", values < 0))

    advice = "Remove those bands with Trim or DropBands, or leave the samples out."
    for check, description, is_bad in faults:
        rows = np.flatnonzero(is_bad.any(axis=1))
        if len(rows):
            bad_bands = np.asarray(is_bad.any(axis=0))
            where = axis.describe_mask(spectra.bands, bad_bands, spectra.unit)
            yield Finding(check, rows, f"{description} at {where}.", advice)


def _saturated_scans(samples: pd.DataFrame) -> Iterator[Finding]:
    """An ASD file names its saturated detectors. A user's own column of that name may be about water."""
    if "saturated" not in samples:
        return
    detectors = [re.findall(r"VNIR|SWIR[12]", str(cell)) for cell in samples["saturated"]]
    rows = np.flatnonzero([len(names) for names in detectors])
    if len(rows):
        names = format_list(sorted(set().union(*detectors)), quote=False)
        advice = "Optimise the instrument, take a new white reference, and scan them again."
        yield Finding("saturated", rows, f"The instrument flagged saturation in {names}.", advice)


def _detector_steps(spectra: CheckedScans, level: float) -> Iterator[Finding]:
    joins = find_joins(spectra.values, spectra.bands, spectra.runs)
    for text in stated_joins(spectra.samples).unique():
        joins.extend(float(join) for join in text.split())

    cuts, steps = steps_at(spectra.values, spectra.bands, spectra.runs, joins)
    for cut, sizes in zip(cuts, np.abs(steps).T, strict=True):
        rows = np.flatnonzero(sizes > _MIN_STEP * level)
        if len(rows):
            finding = f"A step of up to {sizes.max():.2g} after {spectra.bands[cut - 1]:g} {spectra.unit}."
            yield Finding("detector step", rows, finding, "Apply SpliceCorrection.")


def _noisy_end_bands(values: Array, level: float) -> Array:
    """Mask of the bands before the first quiet one and after the last."""
    n_bands = values.shape[1]
    if n_bands < _MIN_BANDS_FOR_NOISE:
        return np.zeros(n_bands, bool)
    noise = _noise_by_band(values)
    max_noise = max(_TIMES_THE_USUAL_NOISE * np.median(noise), _MIN_NOISE * level)
    quiet = np.flatnonzero(noise <= max_noise)
    positions = np.arange(n_bands)
    return (positions < quiet[0]) | (positions > quiet[-1])


def _noise_by_band(values: Array) -> Array:
    """The typical size of the noise, from fourth differences, which smooth features barely reach."""
    differences = np.diff(spaced_rows(values, _MAX_SPECTRA_FOR_NOISE), n=4, axis=1)
    noise = np.median(np.abs(differences) / _FOURTH_DIFFERENCE_GAIN, axis=0)
    # The two bands at each end have no difference of their own.
    noise = np.pad(noise, 2, mode="edge")
    window = max(_MIN_NOISE_WINDOW, len(noise) // 100)
    return ndimage.median_filter(noise, window, mode="mirror")


def _noisy_ends(spectra: CheckedScans, is_noisy: Array) -> Iterator[Finding]:
    if not is_noisy.any():
        return
    where = axis.describe_mask(spectra.bands, is_noisy, spectra.unit)
    finding = f"Noise at {where} is over {_TIMES_THE_USUAL_NOISE} times that of the rest."
    quiet_bands = spectra.bands[~is_noisy]
    advice = f"Apply Trim({quiet_bands[0]:g}, {quiet_bands[-1]:g})."
    every_row = np.arange(len(spectra.values))
    yield Finding("noisy ends", every_row, finding, advice)


def _duplicates(spectra: CheckedScans) -> Iterator[Finding]:
    codes = copy_codes(spectra.values)
    rows = np.flatnonzero(pd.Series(codes).duplicated(keep=False))
    if not len(rows):
        return
    names = pd.Series([quoted(name) for name in spectra.samples.index[rows]])
    equal_sets = names.groupby(codes[rows], sort=False).agg(" = ".join)
    finding = f"The same values: {format_list(equal_sets, quote=False)}."
    advice = "Keep one of each, or correct the wrong label. Until then, copies are held out together."
    yield Finding("duplicates", rows, finding, advice)


def _disagreeing_replicates(values: Array, ids: pd.Index) -> Iterator[Finding]:
    replicates = ReplicateSpread(values, ids)
    disagrees = replicates.disagreeing()  # (samples,)
    if not disagrees.any():
        return
    rows = np.flatnonzero(disagrees[replicates.codes])
    max_spread = replicates.spread[disagrees].max()
    finding = f"Scans of one sample have a standard deviation of up to {max_spread:.2g}."
    yield Finding("replicates disagree", rows, finding, "Look for a wrong label, or scan them again.")


def _outliers(values: Array) -> Iterator[Finding]:
    is_outlier, times_the_usual = find_outliers(values)
    rows = np.flatnonzero(is_outlier)
    if len(rows):
        finding = f"Up to {times_the_usual[rows].max():.0f} times as far from the others as is usual."
        yield Finding("outliers", rows, finding, "Plot them. Leave out faulty scans, but keep unusual soils.")


def _lab_values(spectra: CheckedScans) -> Iterator[Finding]:
    ids = spectra.samples.index
    for name, suspects in suspect_lab_values(spectra.values, spectra.quantity, spectra.samples):
        wrong = [suspect for suspect in suspects if not suspect.used]
        if wrong:
            entries = []
            for suspect in wrong:
                place = f"{suspect.value:g} for {quoted(ids[suspect.row])}"
                entries.append(f"{place} (expected {suspect.expected:.3g}; likely {suspect.reason})")
            finding = f"Column {quoted(name)} has {format_list(entries, quote=False)}."
            advice = "Correct or empty these cells. calibrate leaves them out; other models do not."
            yield Finding("lab values", np.array([suspect.row for suspect in wrong]), finding, advice)
