"""A library as a sensor would see it."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from spectra.transforms.resample import MIN_COVER, cell_edges, gaussian_weights

_CALLER = "to_sensor"
_SATELLITES = ("sentinel-2a", "sentinel-2b")
# The other three bands are there to measure the atmosphere.
_LAND_BANDS = ("B2", "B3", "B4", "B5", "B6", "B7", "B8", "B8A", "B11", "B12")
# The responses are listed at every nm.
_HALF_RESPONSE_STEP = 0.5


@dataclass
class _SensorBands:
    """`weights` is the share of each response that falls on each band of the library."""

    centres: Array
    breaks: tuple[float, ...]
    weights: Array  # (library's bands, sensor's bands)


def to_sensor(spectra: Any, sensor: str | Path, *, bands: Sequence[str] | None = None) -> Spectra:
    """Give reflectance at the bands of an image or of Sentinel-2, to fit a model for it.

    Parameters
    ----------
    spectra : Spectra or DataFrame
        The library, in nm. Absorbance is first converted to reflectance.
    sensor : str or Path
        "sentinel-2a", "sentinel-2b", or an ENVI image. An image's bands are Gaussians of its header's
        `fwhm`, or else as wide as their spacing. Its bad bands are left out.
    bands : list of str, optional
        For Sentinel-2, names such as "B8A". By default the ten land bands.

    Returns
    -------
    Spectra
        The same samples at the sensor's bands. Bands that the library does not cover are left out, with a
        warning that names them.

    See Also
    --------
    map_image : Apply the model to the image.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.to_sensor(sp.example(), "sentinel-2a", bands=["B4", "B8A"]).bands
    array([664.6, 864.7])
    """
    spectra, _ = measured_spectra(spectra, _CALLER)
    spectra = convert(spectra, "reflectance", _CALLER)
    if spectra.unit != "nm":
        raise ValueError(f"{_CALLER} needs spectra in nm, but these are in {spectra.unit}.")
    spectra._require_finite(_CALLER)

    name = str(sensor).casefold()
    if name.startswith("sentinel") and not Path(sensor).is_file():
        band_names = _LAND_BANDS if bands is None else bands
        return _resample(spectra, _satellite_bands(spectra, name, band_names))
    if bands is not None:
        raise ValueError("bands names Sentinel-2's bands. For an image, use Trim or DropBands afterwards.")
    return _resample(spectra, _image_bands(spectra, sensor))


def _resample(spectra: Spectra, sensor: _SensorBands) -> Spectra:
    """The mean reflectance under each response that the spectra cover."""
    centres = sensor.centres
    covered_share = sensor.weights.sum(axis=0)
    is_covered = covered_share >= MIN_COVER
    if not is_covered.any():
        raise ValueError(
            f"These spectra cover none of the sensor's bands, which lie at {centres[0]:g}–{centres[-1]:g} nm."
        )
    weights = sensor.weights / np.where(is_covered, covered_share, np.inf)
    result = spectra.replace(values=spectra.values @ weights, bands=centres, breaks=sensor.breaks)
    result = result.keep_bands(is_covered)
    if not is_covered.all():
        lacking = axis.describe_mask(centres, ~is_covered, "nm")
        result.notes += (warn(f"Left out the sensor's bands at {lacking}: these spectra do not cover them."),)
    return result


def _image_bands(spectra: Spectra, path: str | Path) -> _SensorBands:
    image = Image.open(path)
    widths = image.fwhm
    if widths is None:
        widths = axis.local_steps(image.bands, axis.unbroken_runs(image.bands, image.breaks))
    if not (widths > 0).all():
        raise ValueError(
            f"The header of '{path}' does not give the width of every band. Add a line 'fwhm = {{...}}' or, "
            "for Sentinel-2, use sensor='sentinel-2a' or 'sentinel-2b'."
        )
    return _SensorBands(image.bands, image.breaks, gaussian_weights(spectra, image.bands, widths))


def _satellite_bands(spectra: Spectra, satellite: str, band_names: Sequence[str]) -> _SensorBands:
    responses = _read_responses(satellite, band_names)
    lower_edges, upper_edges = cell_edges(spectra)
    mean_wavelengths = []
    weights = []
    for response in responses:
        wavelengths = response["nm"].to_numpy()
        shares = response["response"].to_numpy()
        shares = shares / shares.sum()
        mean_wavelengths.append(round(wavelengths @ shares, 1))

        # A band of the library gets the part of the response that lies between its two edges.
        edges = np.append(wavelengths[0] - _HALF_RESPONSE_STEP, wavelengths + _HALF_RESPONSE_STEP)
        cumulative = np.append(0, shares.cumsum())
        below_upper = np.interp(upper_edges, edges, cumulative)
        below_lower = np.interp(lower_edges, edges, cumulative)
        weights.append(below_upper - below_lower)

    centres = np.array(mean_wavelengths)
    # Nothing may be interpolated between broad bands.
    midpoints = (centres[1:] + centres[:-1]) / 2
    return _SensorBands(centres, tuple(midpoints.tolist()), np.column_stack(weights))


def _read_responses(satellite: str, band_names: Sequence[str]) -> list[pd.DataFrame]:
    """The spectral response of each named band, in the satellite's own order."""
    check_choice("sensor", satellite, _SATELLITES)
    table = pd.read_csv(DATA / "sentinel2.csv.gz")
    table = table[table["sensor"] == satellite]
    responses = dict(list(table.groupby("band", sort=False)))
    # "b04" is "B4".
    wanted = {str(name).upper().replace("B0", "B") for name in np.atleast_1d(band_names)}
    unknown = sorted(wanted - set(responses))
    if unknown:
        choices = format_list(responses, len(responses))
        raise ValueError(f"Sentinel-2 has no band {format_list(unknown)}. Choose from {choices}.")
    return [response for name, response in responses.items() if name in wanted]
