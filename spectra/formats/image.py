"""An ENVI cube of reflectance, read in blocks of lines."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands import axis
from spectra.bands.headers import MANY_BANDS
from spectra.formats.detect import reading
from spectra.formats.envi import EnviFile

_SAMPLED_LINES, _SAMPLED_COLUMNS = 20, 50


@dataclass
class Image:
    """`positions` are the usable bands in ascending order; `bands` and `fwhm` go with them.

    `sample` has pixels from all over the image that hold data, before any division by a scale.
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
            listed, fwhm = file.bands(), file.per_band("fwhm")
            bands, unit = axis.resolve_unit(listed, file.unit)
            if unit != "nm":
                raise ValueError("its bands are wavenumbers. Give them in nm or µm in its header.")
            bands, order = np.unique(bands, return_index=True)
            fwhm = None if fwhm is None or not fwhm.any() else fwhm[order] * bands / listed[order]
            gains, offsets = (file.per_band(f"data {name} values") for name in ("gain", "offset"))
            gains = np.ones(len(listed)) if gains is None else gains
            offsets = np.zeros(len(listed)) if offsets is None else offsets
            good = (file.good_bands() & ~_empty_bands(sample := _sample(file)))[order]
            if not good.any():
                raise ValueError("its header marks every band as bad.")
        # Nothing may be interpolated between the few broad bands of a satellite.
        runs = axis.unbroken_runs(bands, (bands[1:] + bands[:-1]) / 2 if len(bands) < MANY_BANDS else ())
        breaks = axis.breaks_after_keeping(bands, runs, np.flatnonzero(good))
        sample = (sample * gains + offsets)[np.ix_(_hold_data(sample[:, order[good]]), order[good])]
        image = cls(
            file,
            order[good],
            bands[good],
            None if fwhm is None else fwhm[good],
            breaks,
            gains,
            offsets,
            sample,
        )
        if not good.all():
            image.notes = (f"Bad or empty in the image: {axis.describe_mask(bands, ~good, 'nm')}.",)
        return image

    @property
    def shape(self) -> tuple[int, int]:
        return self.file.shape[:2]

    def pixels(self, block: Array, columns: Array, scale: float) -> Array:
        """A row for each pixel of a block of the cube, at some of `bands`. Missing values are NaN."""
        positions = self.positions[columns]
        (lines, samples), count = block.shape[:2], len(positions)
        # The result keeps the file's own order in memory, which saves a transposition.
        if block.strides[2] <= block.strides[1]:
            values: Array = np.empty((lines, samples, count))
        else:
            values = np.empty((count, lines, samples)).transpose(1, 2, 0)
        starts = np.flatnonzero(np.diff(positions, prepend=-2) != 1)
        for start, stop in zip(starts, [*starts[1:], count], strict=True):
            stored, part = block[..., positions[start] : positions[stop - 1] + 1], values[..., start:stop]
            part[...] = stored
            if not np.isnan(self.file.no_data) and (absent := stored == self.file.no_data).any():
                part[absent] = np.nan
        values = values.reshape(-1, count)
        if (self.gains != 1).any() or self.offsets.any():
            values *= self.gains[positions]
            values += self.offsets[positions]
        if scale != 1:
            values *= 1 / scale
        return values


def _sample(file: EnviFile) -> Array:
    cube = file.cube()
    down, across = max(1, len(cube) // _SAMPLED_LINES), max(1, cube.shape[1] // _SAMPLED_COLUMNS)
    values = cube[down // 2 :: down, across // 2 :: across].astype(float).reshape(-1, cube.shape[2])
    return np.where((values == file.no_data) | np.isinf(values), np.nan, values)


def _hold_data(values: Array) -> Array:
    """A pixel that is the same in every band is a fill, whether or not the header says so."""
    highest, lowest = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    return (highest > lowest) & (highest > 0) if values.shape[1] > 1 else highest > 0


def _empty_bands(values: Array) -> Array:
    """Processors blank the water bands, often without listing them as bad."""
    values = values[_hold_data(values)]
    if len(values) < 2:
        return np.zeros(values.shape[1], bool)
    return np.isnan(values).all(axis=0) | ((values == values[0]).all(axis=0) & (values[0] <= 0))
