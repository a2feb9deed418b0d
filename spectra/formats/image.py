"""An ENVI cube of reflectance, read in blocks of lines."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands import axis
from spectra.bands.headers import MANY_BANDS
from spectra.formats.envi import EnviFile
from spectra.formats.errors import reading

# About a thousand pixels show an image's scale and its empty bands.
_SAMPLED_LINES = 20
_SAMPLED_COLUMNS = 50


@dataclass
class Image:
    """An image and its usable bands.

    Attributes
    ----------
    positions
        Where the usable bands are in the file, by ascending wavelength.
    bands, fwhm
        Their centres and widths, in nm.
    breaks
        The wavelengths across which nothing may be interpolated.
    gains, offsets
        For each band of the file: a value is ``stored * gain + offset``.
    sample
        Pixels from all over the image that hold data, at the usable bands, before any division by a scale.
    """

    file: EnviFile
    positions: Array
    bands: Array
    fwhm: Array | None
    breaks: tuple[float, ...]
    gains: Array
    offsets: Array
    sample: Array
    notes: tuple[str, ...] = ()

    @classmethod
    def open(cls, path: str | Path) -> "Image":
        if not Path(path).is_file():
            raise ValueError(f"There is no image '{path}'. Give the ENVI cube or its .hdr file.")
        with reading(path):
            file = EnviFile.open(Path(path).resolve())
            if file.is_library:
                raise ValueError("it is a spectral library, not an image. Use read for it.")
            positions, bands, fwhm = _sorted_bands_in_nm(file)
            gains, offsets = _gains_and_offsets(file)
            is_listed_as_good = file.good_bands()
            stored_sample = _sample_pixels(file)
            is_usable = (is_listed_as_good & ~_is_empty_band(stored_sample))[positions]
            if not is_usable.any():
                raise ValueError("its header marks every band as bad.")

        positions = positions[is_usable]
        has_data = holds_data(stored_sample[:, positions])
        sample = stored_sample * gains + offsets
        image = cls(
            file=file,
            positions=positions,
            bands=bands[is_usable],
            fwhm=None if fwhm is None else fwhm[is_usable],
            breaks=_breaks(bands, is_usable),
            gains=gains,
            offsets=offsets,
            sample=sample[np.ix_(has_data, positions)],
        )
        if not is_usable.all():
            image.notes = (f"Bad or empty in the image: {axis.describe_mask(bands, ~is_usable, 'nm')}.",)
        return image

    @property
    def shape(self) -> tuple[int, int]:
        """Lines and samples."""
        return self.file.shape[:2]

    def pixels(self, block: Array, columns: Array, scale: float) -> Array:
        """A row for each pixel of a block of the cube, at some of `bands`. Missing values are NaN."""
        positions = self.positions[columns]
        values = _copy_bands(block, positions, self.file.no_data).reshape(-1, len(positions))
        if (self.gains != 1).any() or self.offsets.any():
            values *= self.gains[positions]
            values += self.offsets[positions]
        if scale != 1:
            values *= 1 / scale
        return values


def _sorted_bands_in_nm(file: EnviFile) -> tuple[Array, Array, Array | None]:
    """The positions, centres and widths of the file's distinct bands, by ascending wavelength."""
    listed = file.bands()
    listed_fwhm = file.per_band("fwhm")
    bands, unit = axis.resolve_unit(listed, file.unit)
    if unit != "nm":
        raise ValueError("its bands are wavenumbers. Give them in nm or µm in its header.")
    bands, positions = np.unique(bands, return_index=True)
    if listed_fwhm is None or not listed_fwhm.any():
        return positions, bands, None
    # The widths are listed in the same unit as the centres.
    return positions, bands, listed_fwhm[positions] * bands / listed[positions]


def _gains_and_offsets(file: EnviFile) -> tuple[Array, Array]:
    n_bands = file.shape[2]
    gains = file.per_band("data gain values")
    if gains is None:
        gains = np.ones(n_bands)
    offsets = file.per_band("data offset values")
    if offsets is None:
        offsets = np.zeros(n_bands)
    return gains, offsets


def _breaks(bands: Array, is_usable: Array) -> tuple[float, ...]:
    if len(bands) < MANY_BANDS:
        # Nothing may be interpolated between the few broad bands of a satellite.
        midpoints = (bands[1:] + bands[:-1]) / 2
        runs = axis.unbroken_runs(bands, midpoints)
    else:
        runs = axis.unbroken_runs(bands)
    return axis.breaks_after_keeping(bands, runs, np.flatnonzero(is_usable))


def _copy_bands(block: Array, positions: Array, no_data: float) -> Array:
    """`block[..., positions]` as floats, with NaN for `no_data`."""
    n_lines, n_samples, _ = block.shape
    n_bands = len(positions)
    # The result keeps the file's own order in memory, which saves a transposition.
    is_interleaved_by_pixel = block.strides[2] <= block.strides[1]
    if is_interleaved_by_pixel:
        values: Array = np.empty((n_lines, n_samples, n_bands))
    else:
        values = np.empty((n_bands, n_lines, n_samples)).transpose(1, 2, 0)

    # Each run of adjacent bands is one slice, which is far quicker to copy than a list of positions.
    jumps = np.flatnonzero(np.diff(positions) != 1) + 1
    for start, stop in pairwise([0, *jumps, n_bands]):
        stored = block[..., positions[start] : positions[stop - 1] + 1]
        copied = values[..., start:stop]
        copied[...] = stored
        if not np.isnan(no_data):
            is_missing = stored == no_data
            if is_missing.any():
                copied[is_missing] = np.nan
    return values


def _sample_pixels(file: EnviFile) -> Array:
    """The stored values of a regular grid of pixels, as (pixels, bands)."""
    n_lines, n_samples, n_bands = file.shape
    line_step = max(1, n_lines // _SAMPLED_LINES)
    column_step = max(1, n_samples // _SAMPLED_COLUMNS)
    pixels = file.cube()[line_step // 2 :: line_step, column_step // 2 :: column_step]
    values = pixels.astype(float).reshape(-1, n_bands)
    return np.where((values == file.no_data) | np.isinf(values), np.nan, values)


def holds_data(pixels: Array) -> Array:
    """A pixel that is the same in every band is a fill, whether or not the header says so."""
    highest = np.fmax.reduce(pixels, axis=1)
    if pixels.shape[1] == 1:
        return highest > 0
    lowest = np.fmin.reduce(pixels, axis=1)
    return (highest > lowest) & (highest > 0)


def _is_empty_band(pixels: Array) -> Array:
    """Processors blank the water bands, often without listing them as bad."""
    pixels = pixels[holds_data(pixels)]
    if len(pixels) < 2:
        return np.zeros(pixels.shape[1], bool)
    is_missing = np.isnan(pixels).all(axis=0)
    is_constant = (pixels == pixels[0]).all(axis=0)
    return is_missing | (is_constant & (pixels[0] <= 0))
