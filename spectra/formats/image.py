"""A cube of reflectance, ENVI or GeoTIFF, read in blocks of lines."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.file_kinds import TIFF_SIGNATURES, read_start
from spectra.bands import axis
from spectra.bands.headers import MANY_BANDS
from spectra.formats import envi
from spectra.formats.envi_header import EnviHeader
from spectra.formats.errors import reading
from spectra.formats.geotiff import GeoTiff
from spectra.formats.image_bands import find_image_bands
from spectra.formats.image_source import ImageMetadata, ImageSource
from spectra.formats.satellites import SatelliteBands

# About a thousand pixels show an image's scale and its empty bands.
_SAMPLED_LINES = 20
_SAMPLED_COLUMNS = 50


@dataclass
class Image:
    """An image and its usable bands.

    Attributes
    ----------
    stated
        What its file says of it.
    satellite
        Whose bands these are, if they are Sentinel-2's or Landsat's.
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

    source: ImageSource
    stated: ImageMetadata
    satellite: SatelliteBands | None
    positions: Array
    bands: Array
    fwhm: Array | None
    breaks: tuple[float, ...]
    gains: Array
    offsets: Array
    no_data: float
    sample: Array
    notes: tuple[str, ...] = ()

    @classmethod
    def open(cls, path: str | Path) -> "Image":
        if not Path(path).is_file():
            raise ValueError(f"There is no image '{path}'. Give a GeoTIFF, an ENVI cube or its .hdr file.")
        with reading(path):
            source = _open_source(Path(path).resolve())
            stated = source.metadata()
            found = find_image_bands(stated, source.shape[2], source.data.name)
            no_data = stated.no_data
            if found.satellite and np.isnan(no_data) and np.dtype(source.dtype).kind == "u":
                # Both agencies keep 0 for that.
                no_data = 0
            stored_sample = _sample_pixels(source, no_data)[:, found.positions]
            is_usable = ~_is_empty_band(stored_sample)
            if stated.is_good is not None:
                is_usable &= stated.is_good[found.positions]
            if not is_usable.any():
                raise ValueError("its header marks every band as bad.")

        notes = stated.notes + found.notes
        if not is_usable.all():
            notes += (f"Bad or empty in the image: {axis.describe_mask(found.bands, ~is_usable, 'nm')}.",)
        positions = found.positions[is_usable]
        gains = np.ones(source.shape[2]) if stated.gains is None else stated.gains
        offsets = np.zeros(source.shape[2]) if stated.offsets is None else stated.offsets
        stored_sample = stored_sample[:, is_usable]
        return cls(
            source=source,
            stated=stated,
            satellite=found.satellite.keep(is_usable) if found.satellite else None,
            positions=positions,
            bands=found.bands[is_usable],
            fwhm=None if found.fwhm is None else found.fwhm[is_usable],
            breaks=_breaks(found.bands, is_usable),
            gains=gains,
            offsets=offsets,
            no_data=no_data,
            sample=stored_sample[holds_data(stored_sample)] * gains[positions] + offsets[positions],
            notes=notes,
        )

    @property
    def shape(self) -> tuple[int, int]:
        """Lines and samples."""
        return self.source.shape[:2]

    @property
    def stored_sample(self) -> Array:
        """`sample` as the file holds it."""
        return (self.sample - self.offsets[self.positions]) / self.gains[self.positions]

    def with_offsets(self, offsets: Array) -> "Image":
        """The same image, with other offsets for the bands of its file."""
        change = (offsets - self.offsets)[self.positions]
        return replace(self, offsets=offsets, sample=self.sample + change)

    def pixels(self, block: Array, columns: Array, scale: float) -> Array:
        """A row for each pixel of a block of the source, at some of `bands`. Missing values are NaN."""
        positions = self.positions[columns]
        values = _copy_bands(block, positions, self.no_data).reshape(-1, len(positions))
        if (self.gains != 1).any() or self.offsets.any():
            values *= self.gains[positions]
            values += self.offsets[positions]
        if scale != 1:
            values *= 1 / scale
        return values


def _open_source(path: Path) -> ImageSource:
    """A TIFF is known by its content, even under an ENVI header, which then describes its bands."""
    header = None
    data = path
    if envi.find_header(path):
        header_path, data = envi.find_files(path)
        header = EnviHeader.read(header_path)

    if read_start(data).startswith(TIFF_SIGNATURES):
        # A header of the same name may be that of a copy in ENVI's own format.
        is_its_header = header is not None and (
            "tiff" in header.text("file type").lower() or envi.find_data(header_path) == data
        )
        return GeoTiff.open(data, header if is_its_header else None)
    if header is None:
        raise ValueError("it is no GeoTIFF, and no ENVI header (.hdr) is beside it. Save it as either.")
    if header.is_library:
        raise ValueError("it is a spectral library, not an image. Use read for it.")
    return envi.EnviFile.open(header, data)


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


def _sample_pixels(source: ImageSource, no_data: float) -> Array:
    """The stored values of a regular grid of pixels, as (pixels, bands)."""
    n_lines, n_samples, n_bands = source.shape
    line_step = max(1, n_lines // _SAMPLED_LINES)
    column_step = max(1, n_samples // _SAMPLED_COLUMNS)
    lines = source.read(slice(line_step // 2, None, line_step))
    values = lines[:, column_step // 2 :: column_step].astype(float).reshape(-1, n_bands)
    return np.where((values == no_data) | np.isinf(values), np.nan, values)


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
