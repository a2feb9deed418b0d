"""A library as a sensor would see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.messages import warn
from spectra.bands import axis
from spectra.core.conversion import convert
from spectra.core.preparation import measured_spectra
from spectra.core.spectra import Spectra
from spectra.formats.image import Image
from spectra.formats.satellites import band_responses, mean_wavelength
from spectra.transforms.resample import MIN_COVER, cell_edges, gaussian_weights

_CALLER = "to_sensor"
# The responses are listed at every nm.
_HALF_RESPONSE_STEP = 0.5


@dataclass
class _SensorBands:
    """`weights` is the share of each response that falls on each band of the library."""

    centres: Array
    breaks: tuple[float, ...]
    weights: Array  # (library's bands, sensor's bands)


def to_sensor(spectra: Any, sensor: str | Path, *, bands: Sequence[str] | None = None) -> Spectra:
    """Give reflectance at the bands of an image or of a satellite, to fit a model for it.

    Parameters
    ----------
    spectra : Spectra or DataFrame
        The library, in nm. Absorbance is first converted to reflectance.
    sensor : str or Path
        "sentinel-2a", "sentinel-2b", "landsat-8", "landsat-9", or an ENVI or GeoTIFF image. An image's
        bands are Gaussians of its `fwhm`; or else those satellites' own, if they are theirs; or else as wide
        as their spacing. Its bad bands are left out.
    bands : list of str, optional
        For a satellite, names such as "B8A". By default Sentinel-2's ten land bands, or Landsat's B1 to B7.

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
    if name.startswith(("sentinel", "landsat")) and not Path(sensor).suffix:
        return _resample(spectra, _satellite_bands(spectra, name, bands))
    if bands is not None:
        raise ValueError("bands names a satellite's bands. For an image, use Trim or DropBands afterwards.")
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
    if image.fwhm is None and image.satellite is not None:
        return _satellite_bands(spectra, image.satellite.satellite, image.satellite.names)
    widths = image.fwhm
    if widths is None:
        widths = axis.local_steps(image.bands, axis.unbroken_runs(image.bands, image.breaks))
    if not (widths > 0).all():
        raise ValueError(
            f"The header of '{path}' does not give the width of every band. Add a line 'fwhm = {{...}}' or, "
            "for a satellite, use a name such as sensor='sentinel-2a'."
        )
    return _SensorBands(image.bands, image.breaks, gaussian_weights(spectra, image.bands, widths))


def _satellite_bands(spectra: Spectra, satellite: str, band_names: Sequence[str] | None) -> _SensorBands:
    responses = band_responses(satellite, band_names)
    lower_edges, upper_edges = cell_edges(spectra)
    weights = []
    for response in responses:
        wavelengths = response["nm"].to_numpy()
        shares = response["response"].to_numpy()
        shares = shares / shares.sum()

        # A band of the library gets the part of the response that lies between its two edges.
        edges = np.append(wavelengths[0] - _HALF_RESPONSE_STEP, wavelengths + _HALF_RESPONSE_STEP)
        cumulative = np.append(0, shares.cumsum())
        below_upper = np.interp(upper_edges, edges, cumulative)
        below_lower = np.interp(lower_edges, edges, cumulative)
        weights.append(below_upper - below_lower)

    centres = np.array([mean_wavelength(response) for response in responses])
    # Nothing may be interpolated between broad bands.
    midpoints = (centres[1:] + centres[:-1]) / 2
    return _SensorBands(centres, tuple(midpoints.tolist()), np.column_stack(weights))
