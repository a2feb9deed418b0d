"""ENVI headers and their data, for libraries and image cubes alike."""

import math
import re
import string
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.files import atomic_write, record_input
from spectra.bands.axis import unit_named
from spectra.formats.limits import check_size
from spectra.formats.scans import ReadOptions, Scans, parse_quantity
from spectra.formats.tables.gaps import format_gaps, parse_gaps

_HEADER_SUFFIXES = (".hdr", ".HDR")
_DATA_SUFFIXES = (
    "",
    ".sli",
    ".img",
    ".dat",
    ".raw",
    ".bin",
    ".bsq",
    ".bil",
    ".bip",
    ".lib",
    ".spl",
    ".hyspex",
)
# The order on disk of lines (0), samples (1) and bands (2).
_INTERLEAVES = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
# The USGS libraries mark a deleted band by -1.23e34.
_USGS_MISSING = -1e34
# An entry of our own, which also shows that the names are percent-encoded.
_QUANTITY_KEY = "spectra quantity"
_GAPS_KEY = "spectra gaps"
# ENVI lists have no quoting, so other marks, and letters beyond ASCII, are percent-encoded.
_SAFE_IN_NAMES = "".join(set(string.punctuation + " ") - set(",{}%;"))


def find_header(path: Path) -> Path | None:
    """The ENVI header that describes `path`, if there is one: cube.img.hdr or cube.hdr."""
    if path.suffix.lower() == ".hdr":
        return path
    candidates = [Path(f"{path}{suffix}") for suffix in _HEADER_SUFFIXES]
    if path.suffix.lower() in _DATA_SUFFIXES:
        candidates += [path.with_suffix(suffix) for suffix in _HEADER_SUFFIXES]
    return next(filter(Path.is_file, candidates), None)


def find_data(header: Path) -> Path | None:
    """The data file that a header describes, if there is one."""
    stem = header.with_suffix("")
    for suffix in _DATA_SUFFIXES:
        for candidate in (Path(f"{stem}{suffix}"), Path(f"{stem}{suffix.upper()}")):
            if candidate.is_file():
                return candidate
    return None


@dataclass
class EnviFile:
    """spectral parses the header. The data are mapped here, since its library reader ignores the offset."""

    header: dict[str, Any]
    data: Path
    dtype: str
    offset: int
    shape: tuple[int, int, int]  # (lines, samples, bands); a library has (spectra, bands, 1)

    @classmethod
    def open(cls, path: Path) -> "EnviFile":
        from spectral.io import envi

        header_path = find_header(path)
        if header_path is None:
            raise ValueError("its .hdr header is not beside it.")
        data_path = find_data(path) if header_path == path else path
        if data_path is None:
            raise ValueError("its data file is not beside it.")

        record_input(header_path)
        record_input(data_path)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Parameters with non-lowercase")
            header = envi.read_envi_header(str(header_path))
        params = envi.gen_params(header)
        shape = (params.nrows, params.ncols, params.nbands)
        needed_bytes = params.offset + math.prod(shape) * np.dtype(params.dtype).itemsize
        file_bytes = data_path.stat().st_size
        if min(shape) < 1 or params.offset < 0 or file_bytes < needed_bytes:
            raise ValueError(
                f"it is cut short: its header calls for {needed_bytes:,} bytes, not {file_bytes:,}."
            )
        return cls(header, data_path, params.dtype, params.offset, shape)

    @property
    def is_library(self) -> bool:
        return "library" in self.header.get("file type", "").lower()

    @property
    def unit(self) -> str | None:
        return unit_named(self.header.get("wavelength units", ""))

    @property
    def no_data(self) -> float:
        """The value that marks a missing one, rounded as the data are; NaN if there is none."""
        value = float(self.header.get("data ignore value", "nan"))
        dtype = np.dtype(self.dtype)
        return float(dtype.type(value)) if dtype.kind == "f" else value

    def cube(self) -> Array:
        """Lines × samples × bands, mapped from disk."""
        interleave = self.header.get("interleave", "bsq").strip().lower()
        stored_order = _INTERLEAVES[interleave]
        stored_shape = tuple(self.shape[axis] for axis in stored_order)
        stored = np.memmap(self.data, self.dtype, mode="r", offset=self.offset, shape=stored_shape)
        return np.asarray(stored).transpose(np.argsort(stored_order).tolist())

    def per_band(self, key: str) -> Array | None:
        """A header entry that lists a number for each band."""
        if key not in self.header:
            return None
        values = np.array([cell for cell in self.header[key] if cell], float)
        n_bands = self.shape[1] if self.is_library else self.shape[2]
        if len(values) != n_bands:
            raise ValueError(f"its header lists {len(values)} values of {key!r} for {n_bands} bands.")
        return values

    def bands(self) -> Array:
        bands = self.per_band("wavelength")
        if bands is None:
            raise ValueError("its header gives no wavelengths. Add a line 'wavelength = {...}' to it.")
        return bands

    def good_bands(self) -> Array:
        """Mask of the bands that the bad band list leaves in."""
        bad_band_list = self.per_band("bbl")
        if bad_band_list is None:
            return np.ones(len(self.bands()), bool)
        return bad_band_list != 0

    def stated(self) -> tuple[str | None, float | None]:
        """The quantity and the scale, as far as the header gives them."""
        if _QUANTITY_KEY in self.header:
            return self.header[_QUANTITY_KEY], 1.0
        y_title = self.header.get("z plot titles", [""])[-1]
        quantity, scale = parse_quantity(y_title)

        factor = float(self.header.get("reflectance scale factor", 0))
        if factor:
            # Software writes 1 when it knows no better.
            return quantity or "reflectance", None if factor == 1 else factor
        multiplier = re.search(r"[*x×]\s*(10+)\b", y_title)  # As in "Reflectance x 10000".
        if multiplier:
            return quantity, float(multiplier[1])
        return quantity, scale


def read_library(path: Path, options: ReadOptions) -> Scans:
    file = EnviFile.open(path)
    if not file.is_library:
        raise ValueError("it is an image, not a library. Use map_image to apply a model to it.")
    n_spectra, n_bands, _ = file.shape
    check_size(n_spectra, n_bands)

    is_good = file.good_bands()
    values = file.cube()[:, :, 0].compress(is_good, axis=1).astype(float)
    values[(values == file.no_data) | (values <= _USGS_MISSING)] = np.nan

    names = file.header.get("spectra names", [str(number + 1) for number in range(n_spectra)])
    if len(names) != n_spectra:
        raise ValueError(f"its header has {len(names)} names for {n_spectra} spectra.")
    if _QUANTITY_KEY in file.header:
        names = [unquote(name) for name in names]

    bands = file.bands()[is_good]
    quantity, scale = file.stated()
    scans = Scans(values, bands, names, file.unit, quantity, scale)
    scans.breaks = parse_gaps([file.header.get(_GAPS_KEY, "")])
    if not is_good.all():
        scans.notes = (f"Left out: {np.sum(~is_good)} bands that the header marks as bad.",)
    return scans.cut_overlaps()


def write_library(
    path: Path, values: Array, bands: Array, unit: str, quantity: str, ids: Iterable[Any], gaps: list[float]
) -> None:
    entries = {
        "wavelength units": "Nanometers" if unit == "nm" else "Wavenumber",
        "wavelength": bands.tolist(),
        "spectra names": [quote(str(name), _SAFE_IN_NAMES) for name in ids],
        _QUANTITY_KEY: quantity,
    }
    if gaps:
        entries[_GAPS_KEY] = format_gaps(gaps)
    n_spectra, n_bands = values.shape
    with atomic_write(path) as target:
        values.astype("<f8", copy=False).tofile(target)
        write_header(target.with_suffix(".hdr"), (n_spectra, n_bands, 1), "<f8", entries, library=True)


def write_header(
    path: Path, shape: tuple[int, int, int], dtype: str, entries: dict[str, Any], *, library: bool = False
) -> None:
    """Write the header of little-endian, band-sequential data."""
    from spectral.io import envi

    n_lines, n_samples, n_bands = shape
    storage = {
        "lines": n_lines,
        "samples": n_samples,
        "bands": n_bands,
        "header offset": 0,
        "data type": envi.dtype_to_envi[np.dtype(dtype).char],
        "interleave": "bsq",
        "byte order": 0,
    }
    envi.write_envi_header(str(path), storage | entries, library)
