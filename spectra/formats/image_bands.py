"""Find an image's wavelengths: in its metadata, in its bands' descriptions, or by a satellite's names."""

import re
from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list
from spectra.bands import axis
from spectra.bands.headers import MANY_BANDS
from spectra.formats.image_source import ImageMetadata
from spectra.formats.satellites import (
    SatelliteBands,
    band_centres,
    band_name,
    satellite_of_centres,
    satellite_of_names,
)

_NUMBER_AND_WORD = re.compile(r"(\d+(?:\.\d+)?)[ _]*([^\W\d_]+)")
_BARE_NUMBER = re.compile(r"(?i)(?:x|wl|wavelength)?[ _]*(\d+\.\d+|\d{3,})")


@dataclass
class ImageBands:
    """The distinct bands by ascending wavelength, in nm, and their `positions` in the file."""

    positions: Array
    bands: Array
    fwhm: Array | None
    satellite: SatelliteBands | None
    notes: tuple[str, ...]


def find_image_bands(stated: ImageMetadata, n_layers: int, file_name: str) -> ImageBands:
    names = stated.names if len(stated.names) == n_layers else [""] * n_layers
    other_text = " ".join([file_name, *stated.tags.values()])
    notes: tuple[str, ...] = ()
    fwhm = None
    if stated.wavelengths is not None:
        in_nm = _in_nm(stated.wavelengths, stated.unit)
        if stated.fwhm is not None and stated.fwhm.any():
            # The widths are listed in the same unit as the centres.
            fwhm = stated.fwhm * in_nm / stated.wavelengths
    else:
        in_nm = _described_wavelengths(names)

    named_satellite = None
    if np.isnan(in_nm).all():
        named_satellite = satellite_of_names(names, other_text)
        if named_satellite is None:
            raise ValueError(
                "it gives no wavelengths. Add a line 'wavelength = {...}' to an ENVI header, or describe the "
                "bands of a GeoTIFF as '665 nm', or by names that show the satellite, such as 'B8A' and "
                "'SR_B6', or 'Landsat 8 B4'."
            )
        centres = band_centres(named_satellite)
        in_nm = np.array([centres.get(band_name(name) or "", np.nan) for name in names])
        notes += (f"The bands are taken for those of {named_satellite.title()}, by their names.",)

    has_wavelength = np.isfinite(in_nm)
    if not has_wavelength.any():
        raise ValueError(f"none of its layers, {format_list(names)}, is a band of reflectance.")
    if not has_wavelength.all():
        others = [names[layer] or f"layer {layer + 1}" for layer in np.flatnonzero(~has_wavelength)]
        notes += (f"Left out, as having no wavelength: {format_list(others)}.",)
    bands, first_places = np.unique(in_nm[has_wavelength], return_index=True)
    positions = np.flatnonzero(has_wavelength)[first_places]

    satellite = None
    if named_satellite is not None:
        satellite = SatelliteBands(named_satellite, [band_name(names[layer]) or "" for layer in positions])
    elif len(bands) < MANY_BANDS:
        satellite = satellite_of_centres(bands, other_text)
    return ImageBands(positions, bands, None if fwhm is None else fwhm[positions], satellite, notes)


def _in_nm(listed: Array, unit: str | None) -> Array:
    """NaN stays NaN."""
    is_listed = np.isfinite(listed)
    in_nm = listed.copy()
    if is_listed.any():
        in_nm[is_listed], unit = axis.resolve_unit(listed[is_listed], unit)
        if unit != "nm":
            raise ValueError("its bands are wavenumbers. Give them in nm or µm in its header.")
    return in_nm


def _described_wavelengths(descriptions: list[str]) -> Array:
    """From descriptions such as "Band 3 (0.665 Micrometers)" or "665"; NaN where there is none."""
    with_units = np.array([_wavelength_with_unit(description) for description in descriptions])
    if np.isfinite(with_units).any():
        return with_units
    matches = [_BARE_NUMBER.fullmatch(description.strip()) for description in descriptions]
    numbers = np.array([float(match[1]) if match else np.nan for match in matches])
    # Layers that are merely counted, as 001, 002 and so on, have no wavelengths.
    is_count = (numbers == np.arange(len(numbers)) + 1).any() and (np.nan_to_num(numbers) % 1 == 0).all()
    return np.full(len(numbers), np.nan) if is_count else _in_nm(numbers, None)


def _wavelength_with_unit(description: str) -> float:
    for number, word in _NUMBER_AND_WORD.findall(description):
        if axis.unit_named(word) in ("nm", "um"):
            return float(_in_nm(np.array([float(number)]), word)[0])
    return np.nan
