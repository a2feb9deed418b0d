"""The first steps of the one-call workflows."""

from typing import Any

import numpy as np

from spectra.core import axis, quantities
from spectra.core.containers import as_spectra, is_unlabelled_frame
from spectra.core.inference import interpret
from spectra.core.messages import listing, warn
from spectra.core.spectra import Spectra


def as_measured(X: Any, who: str, *, needs_quantity: bool = True) -> tuple[Spectra, float]:
    """Spectra, and what a DataFrame in percent was divided by to give fractions."""
    spectra = as_spectra(X, who)
    if (
        needs_quantity
        and spectra.quantity == "unknown"
        and is_unlabelled_frame(X)
        and 0 < quantities.set_level(spectra.values) < 1
    ):
        spectra.quantity = "reflectance"
        warn(
            f"{who} takes this table for reflectance, as Spectra does. If it is not, pass read(table, "
            "quantity=...)."
        )
    if not is_unlabelled_frame(X) or spectra.quantity not in quantities.FRACTIONS:
        return spectra, 1.0
    scale = interpret(spectra.values, spectra.bands, spectra.unit, spectra.quantity, None).scale
    return spectra.replace(values=spectra.values / scale), scale


def usable_bands(spectra: Spectra, who: str, least_run: int = 3) -> tuple[Spectra, tuple[str, ...]]:
    """Go on without the bands where reflectance is 0 or below, and without the scraps that this leaves."""
    spectra.require_finite(who)
    good = np.ones(len(spectra.bands), bool)
    if spectra.quantity != "absorbance":
        good = spectra.values.min(axis=0) > 0
    if good.mean() < 0.5:
        bad = spectra.values <= 0
        worst = spectra.samples.index[bad.mean(axis=1) > 0.25]
        remedy = (
            f"Leave out {listing(worst)}."
            if 0 < len(worst) < len(spectra) / 2
            else "Pass the spectra as measured."
        )
        raise ValueError(f"{who} needs values above 0 in most bands, but {spectra.place(bad)}. {remedy}")
    if good.all() and all(run.stop - run.start >= least_run for run in spectra.runs):
        return spectra, ()
    keep = np.flatnonzero(good)
    runs = [run for run in spectra.keep_bands(keep).runs if run.stop - run.start >= least_run]
    if not runs:
        raise ValueError(
            f"{who} needs at least {least_run} bands in a row, but these spectra have only {len(keep)} "
            "feature(s) left."
        )
    used = np.isin(np.arange(len(good)), np.concatenate([keep[run] for run in runs]))
    reason = "some values there are 0 or below" if not good.all() else "they stand alone between gaps"
    note = f"Left out {axis.describe_mask(spectra.bands, ~used, spectra.unit)}: {reason}."
    return spectra.keep_bands(used), (warn(note),)
