"""A GeoTIFF as a source of an image, read through rasterio."""

import threading
import warnings
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.files import record_input
from spectra.bands.axis import resolve_unit, unit_named
from spectra.formats.envi_header import EnviHeader, as_stored
from spectra.formats.image_source import ImageMetadata, tag_name

# Taller tiles or strips are unpacked several times, rather than held whole by every worker.
_MAX_BLOCK_BYTES = 2**28
# The filters of warnings are shared by all threads.
_OPENING = threading.Lock()


def open_raster(path: Path, mode: str = "r", **options: Any) -> Any:
    """`rasterio.open` on a local file, without its warning that an image has no place on Earth."""
    import rasterio

    with _OPENING, warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        return rasterio.open(path.absolute(), mode, **options)


@dataclass
class GeoTiff:
    """An `ImageSource`. ENVI keeps what it knows of a TIFF's bands in a `header` beside it."""

    data: Path
    header: EnviHeader | None
    dtype: str
    shape: tuple[int, int, int]
    lines_per_block: int
    has_mask: bool

    @classmethod
    def open(cls, path: Path, header: EnviHeader | None) -> "GeoTiff":
        if not find_spec("rasterio"):
            raise ValueError("GeoTIFF needs the package rasterio: pip install rasterio")
        from rasterio.enums import MaskFlags

        record_input(path)
        with open_raster(path, driver="GTiff") as raster:
            dtype = raster.dtypes[0]
            shape = (raster.height, raster.width, raster.count)
            tile_height = raster.block_shapes[0][0]
            has_mask = MaskFlags.per_dataset in raster.mask_flag_enums[0]
        if dtype.startswith("complex"):
            raise ValueError("it holds complex numbers, not reflectance.")
        if header is not None and header.n_bands != shape[2]:
            raise ValueError(
                f"it has {shape[2]} bands, and the header beside it {header.n_bands}. Correct or remove that."
            )
        line_bytes = shape[1] * shape[2] * np.dtype(dtype).itemsize
        lines_per_block = min(tile_height, max(1, _MAX_BLOCK_BYTES // line_bytes))
        return cls(path, header, dtype, shape, lines_per_block, has_mask)

    def read(self, lines: slice) -> Array:
        start, stop, step = lines.indices(self.shape[0])
        if step > 1:
            return self._read_spaced_lines(range(start, stop, step))
        with open_raster(self.data, driver="GTiff") as raster:
            return self._read_window(raster, start, stop)

    def _read_spaced_lines(self, lines: range) -> Array:
        parts = []
        # Tiles stay unpacked while the file is open, so it is opened once for each row of them.
        for _, neighbours in groupby(lines, key=lambda line: line // self.lines_per_block):
            with open_raster(self.data, driver="GTiff") as raster:
                parts += [self._read_window(raster, line, line + 1) for line in neighbours]
        return np.concatenate(parts)

    def _read_window(self, raster: Any, start: int, stop: int) -> Array:
        from rasterio.errors import RasterioIOError

        window = ((start, stop), (0, self.shape[1]))
        try:
            stored = raster.read(window=window)  # (bands, lines, samples)
            if self.has_mask:
                stored = stored.astype(np.promote_types(self.dtype, np.float32), copy=False)
                stored[:, raster.read_masks(1, window=window) == 0] = np.nan
        except RasterioIOError:
            raise ValueError(
                f"'{self.data.name}' is damaged or cut short from about line {start + 1}. "
                "Copy or export it again."
            ) from None
        return stored.transpose(1, 2, 0)

    def metadata(self) -> ImageMetadata:
        own = self._own_metadata()
        if self.header is None:
            return own
        in_header = self.header.metadata(self.dtype)
        if in_header.wavelengths is not None:
            own = replace(own, wavelengths=in_header.wavelengths, fwhm=in_header.fwhm, unit=in_header.unit)
        if in_header.gains is not None or in_header.offsets is not None:
            own = replace(own, gains=in_header.gains, offsets=in_header.offsets)
        return replace(
            own,
            names=in_header.names or own.names,
            is_good=own.is_good if in_header.is_good is None else in_header.is_good,
            no_data=own.no_data if np.isnan(in_header.no_data) else in_header.no_data,
            quantity=in_header.quantity,
            scale=in_header.scale or own.scale,
            tags=own.tags | in_header.tags,
        )

    def _own_metadata(self) -> ImageMetadata:
        with open_raster(self.data, driver="GTiff") as raster:
            tags = _plain_tags(raster.tags(ns="ENVI") | raster.tags())
            band_tags = [
                _plain_tags(raster.tags(band, "IMAGERY") | raster.tags(band)) for band in raster.indexes
            ]
            names = [description or "" for description in raster.descriptions]
            gains = np.array(raster.scales)
            offsets = np.array(raster.offsets)
            no_data = np.nan if raster.nodata is None else raster.nodata

        copied = _copied_header(tags, self.shape[2]).metadata(self.dtype)
        stated = replace(
            copied, names=names, tags=tags, no_data=as_stored(no_data, self.dtype), band_tags=band_tags
        )
        # GDAL gives 1 and 0 for what was never set.
        if (gains != 1).any() or offsets.any():
            stated.gains = gains if (gains != 1).any() else None
            stated.offsets = offsets if offsets.any() else None
        is_listed_as_bad = _numbers(band_tags, "bbl") == 0
        if is_listed_as_bad.any():
            stated.is_good = ~is_listed_as_bad
        return _with_band_wavelengths(stated)


def _plain_tags(tags: dict[str, str]) -> dict[str, str]:
    return {tag_name(key): value for key, value in tags.items()}


def _copied_header(tags: dict[str, str], n_bands: int) -> EnviHeader:
    """Programs copy an ENVI header's entries into the tags, and leave them there when bands are dropped."""
    header = EnviHeader(tags)
    entries = {key: value for key, value in tags.items() if len(header.cells(key)) == n_bands}
    entries |= {key: tags[key] for key in ("wavelength units", "reflectance scale factor") if key in tags}
    return EnviHeader(entries | {"bands": str(n_bands)})


def _numbers(band_tags: list[dict[str, str]], key: str) -> Array:
    return np.array([tags.get(key, "nan") for tags in band_tags], float)


def _with_band_wavelengths(stated: ImageMetadata) -> ImageMetadata:
    """The bands' own tags go first. GDAL's standard ones, in µm, are rounded, and so come second."""
    wavelengths = _numbers(stated.band_tags, "wavelength")
    fwhm = _numbers(stated.band_tags, "fwhm")
    standard_fwhm = _numbers(stated.band_tags, "fwhm um")
    if np.isfinite(wavelengths).any():
        first = stated.band_tags[np.flatnonzero(np.isfinite(wavelengths))[0]]
        unit = unit_named(first.get("wavelength units") or first.get("wavelength unit", "")) or stated.unit
        if np.isnan(fwhm).all():
            in_nm, _ = resolve_unit(np.nan_to_num(wavelengths), unit)
            fwhm_in_nm, _ = resolve_unit(standard_fwhm, "um")
            fwhm = fwhm_in_nm * wavelengths / in_nm
    else:
        wavelengths = _numbers(stated.band_tags, "central wavelength um")
        fwhm = standard_fwhm
        unit = "um"
    if np.isnan(wavelengths).all():
        return stated
    return replace(stated, wavelengths=wavelengths, fwhm=None if np.isnan(fwhm).all() else fwhm, unit=unit)
