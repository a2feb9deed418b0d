"""The first steps of the one-call workflows."""

from typing import Any

import numpy as np

from spectra._utils.messages import format_list, warn
from spectra.bands import axis, quantities
from spectra.bands.inference import interpret
from spectra.core.frames import as_spectra, is_unlabelled_frame
from spectra.core.spectra import Spectra


def measured_spectra(X: Any, caller: str) -> tuple[Spectra, float]:
    """Spectra, and what a DataFrame in percent was divided by to give fractions."""
    spectra = as_spectra(X, caller)
    if not is_unlabelled_frame(X) or spectra.quantity not in quantities.FRACTIONS:
        return spectra, 1.0
    scale = interpret(spectra.values, spectra.bands, spectra.unit, spectra.quantity, None).scale
    return spectra.replace(values=spectra.values / scale), scale


def usable_bands(spectra: Spectra, caller: str, min_run: int = 3) -> tuple[Spectra, tuple[str, ...]]:
    """Go on without the bands where reflectance is 0 or below, and without the scraps that this leaves."""
    spectra._require_finite(caller)
    is_positive = np.ones(len(spectra.bands), bool)
    if spectra.quantity != "absorbance":
        is_positive = spectra.values.min(axis=0) > 0
    if is_positive.mean() < 0.5:
        raise _mostly_not_positive(spectra, caller)
    if is_positive.all() and all(run.stop - run.start >= min_run for run in spectra.runs):
        return spectra, ()

    positive_bands = np.flatnonzero(is_positive)
    used = np.zeros(len(spectra.bands), bool)
    for run in spectra[:0].keep_bands(positive_bands).runs:
        used[positive_bands[run]] = run.stop - run.start >= min_run
    if not used.any():
        raise ValueError(
            f"{caller} needs at least {min_run} bands in a row, but these spectra have only "
            f"{len(positive_bands)} feature(s) left."
        )
    reason = "they stand alone between gaps" if is_positive.all() else "some values there are 0 or below"
    note = f"Left out {axis.describe_mask(spectra.bands, ~used, spectra.unit)}: {reason}."
    return spectra.keep_bands(used), (warn(note),)


def _mostly_not_positive(spectra: Spectra, caller: str) -> ValueError:
    not_positive = spectra.values <= 0
    worst = spectra.samples.index[not_positive.mean(axis=1) > 0.25]
    is_down_to_a_few = 0 < len(worst) < len(spectra) / 2
    remedy = f"Leave out {format_list(worst)}." if is_down_to_a_few else "Pass the spectra as measured."
    return ValueError(
        f"{caller} needs values above 0 in most bands, but {spectra._describe_first(not_positive)}. {remedy}"
    )
