"""A library as a sensor would see it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, warn
from spectra.bands import axis
from spectra.core.conversion import convert
from spectra.core.preparation import measured_spectra
from spectra.core.spectra import Spectra
from spectra.datasets.example import DATA
from spectra.formats.image import Image
from spectra.transforms.resample import LEAST_COVER, cell_edges, gaussian_weights

_WHO = "to_sensor"
_SATELLITES = ("sentinel-2a", "sentinel-2b")
# The other three bands are there to measure the atmosphere.
_LAND_BANDS = ("B2", "B3", "B4", "B5", "B6", "B7", "B8", "B8A", "B11", "B12")


def to_sensor(spectra: Any, sensor: str | Path, *, bands: Sequence[str] | None = None) -> Spectra:
    """Reflectance at the bands of an ENVI image, or of "sentinel-2a" or "sentinel-2b", to fit a model for it.

    An image's bands are Gaussians of its header's `fwhm`, or else as wide as their spacing; its bad bands are
    left out. For Sentinel-2, `bands` are names such as "B8A", by default the ten land bands. Bands that the
    spectra do not cover are left out, with a warning that names them.

    >>> from spectra import example
    >>> to_sensor(example(), "sentinel-2a", bands=["B4", "B8A"]).bands
    array([664.6, 864.7])
    """
    spectra = convert(measured_spectra(spectra, _WHO)[0], "reflectance", _WHO)
    if spectra.unit != "nm":
        raise ValueError(f"{_WHO} needs spectra in nm, but these are in {spectra.unit}.")
    spectra._require_finite(_WHO)
    if (name := str(sensor).casefold()).startswith("sentinel") and not Path(sensor).is_file():
        centres, weights = _satellite(spectra, name, _LAND_BANDS if bands is None else bands)
        breaks = tuple(((centres[1:] + centres[:-1]) / 2).tolist())
    elif bands is not None:
        raise ValueError("bands names Sentinel-2's bands. For an image, use Trim or DropBands afterwards.")
    else:
        image = Image.open(sensor)
        centres, breaks = image.bands, image.breaks
        widths = (
            axis.local_steps(centres, axis.unbroken_runs(centres, breaks))
            if image.fwhm is None
            else image.fwhm
        )
        if not (widths > 0).all():
            raise ValueError(
                f"The header of '{sensor}' does not give the width of every band. Add a line 'fwhm = "
                f"{{...}}' or, for Sentinel-2, use sensor='sentinel-2a' or 'sentinel-2b'."
            )
        weights = gaussian_weights(spectra, centres, widths)
    covered = (cover := weights.sum(axis=0)) >= LEAST_COVER
    if not covered.any():
        raise ValueError(
            f"These spectra cover none of the sensor's bands, which lie at {centres[0]:g}–{centres[-1]:g} nm."
        )
    values = spectra.values @ (weights / np.where(covered, cover, np.inf))
    result = spectra.replace(values=values, bands=centres, breaks=breaks).keep_bands(covered)
    if not covered.all():
        lacking = axis.describe_mask(centres, ~covered, "nm")
        result.notes += (warn(f"Left out the sensor's bands at {lacking}: these spectra do not cover them."),)
    return result


def _satellite(spectra: Spectra, name: str, bands: Sequence[str]) -> tuple[Array, Array]:
    """Band centres, and the share of each response that falls on each of the spectra's bands."""
    check_choice("sensor", name, _SATELLITES)
    table = pd.read_csv(DATA / "sentinel2.csv.gz")
    responses = dict(list(table[table["sensor"] == name].groupby("band", sort=False)))
    names = {str(band).upper().replace("B0", "B") for band in np.atleast_1d(bands)}
    if unknown := names - set(responses):
        raise ValueError(
            f"Sentinel-2 has no band {format_list(sorted(unknown))}. Choose from {format_list(responses, 20)}."
        )
    (low, high), centres, weights = cell_edges(spectra), [], []
    for band in (band for band in responses if band in names):
        nm, shares = responses[band]["nm"].to_numpy(), responses[band]["response"].to_numpy()
        shares = shares / shares.sum()
        edges, below = np.append(nm[0] - 0.5, nm + 0.5), np.append(0, shares.cumsum())
        centres.append(round(nm @ shares, 1))
        weights.append(np.interp(high, edges, below) - np.interp(low, edges, below))
    return np.array(centres), np.column_stack(weights)
