"""ENVI headers and their data, for libraries and image cubes alike."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands.axis import unit_named
from spectra.formats.scans import Options, Scans, check_size, quantity_in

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
_USGS_MISSING = -1e34


def header_of(path: Path) -> Path | None:
    """The ENVI header that describes `path`, if there is one."""
    options = (Path(f"{path}{suffix}") for suffix in (".hdr", ".HDR"))
    beside = (
        path.with_suffix(suffix) for suffix in (".hdr", ".HDR") if path.suffix.lower() in _DATA_SUFFIXES
    )
    return path if path.suffix.lower() == ".hdr" else next(filter(Path.is_file, (*options, *beside)), None)


def data_of(header: Path) -> Path | None:
    names = (
        Path(f"{header.with_suffix('')}{form}")
        for suffix in _DATA_SUFFIXES
        for form in (suffix, suffix.upper())
    )
    return next(filter(Path.is_file, names), None)


@dataclass
class EnviFile:
    """spectral parses the header. The data are mapped here, since its library reader ignores the offset."""

    header: dict[str, Any]
    data: Path
    dtype: str
    offset: int
    shape: tuple[int, int, int]

    @classmethod
    def open(cls, path: Path) -> "EnviFile":
        from spectral.io import envi

        header_path = header_of(path)
        data = data_of(path) if header_path == path else path
        if header_path is None or data is None:
            raise ValueError(f"its {'.hdr header' if data else 'data file'} is not beside it.")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Parameters with non-lowercase")
            header = envi.read_envi_header(str(header_path))
        found = envi.gen_params(header)
        shape = found.nrows, found.ncols, found.nbands
        needed = found.offset + found.nrows * found.ncols * found.nbands * np.dtype(found.dtype).itemsize
        if min(shape) < 1 or found.offset < 0 or data.stat().st_size < needed:
            raise ValueError(
                f"it is cut short: its header calls for {needed:,} bytes, not {data.stat().st_size:,}."
            )
        return cls(header, data, found.dtype, found.offset, shape)

    @property
    def is_library(self) -> bool:
        return "library" in self.header.get("file type", "").lower()

    def cube(self) -> Array:
        """Lines × samples × bands, mapped from disk."""
        order = _INTERLEAVES[self.header.get("interleave", "bsq").strip().lower()]
        stored = np.memmap(self.data, self.dtype, "r", self.offset, tuple(self.shape[axis] for axis in order))
        return np.asarray(stored).transpose(np.argsort(order).tolist())

    def per_band(self, key: str) -> Array | None:
        if key not in self.header:
            return None
        values = np.array([cell for cell in self.header[key] if cell], float)
        if len(values) != (count := self.shape[1 if self.is_library else 2]):
            raise ValueError(f"its header lists {len(values)} values of {key!r} for {count} bands.")
        return values

    def bands(self) -> Array:
        if (bands := self.per_band("wavelength")) is None:
            raise ValueError("its header gives no wavelengths. Add a line 'wavelength = {...}' to it.")
        return bands

    def good_bands(self) -> Array:
        good = self.per_band("bbl")
        return np.ones(len(self.bands()), bool) if good is None else good != 0

    @property
    def unit(self) -> str | None:
        return unit_named(self.header.get("wavelength units", ""))

    @property
    def no_data(self) -> float:
        value = float(self.header.get("data ignore value", "nan"))
        return float(np.dtype(self.dtype).type(value)) if np.dtype(self.dtype).kind == "f" else value

    def stated(self) -> tuple[str | None, float | None]:
        """The quantity and the scale, as far as the header gives them."""
        if "spectra quantity" in self.header:
            return self.header["spectra quantity"], 1.0
        title = self.header.get("z plot titles", [""])[-1]
        quantity, scale = quantity_in(title)
        if factor := float(self.header.get("reflectance scale factor", 0)):
            # Software writes 1 when it knows no better.
            return quantity or "reflectance", factor if factor != 1 else None
        times = re.search(r"[*x×]\s*(10+)\b", title)
        return quantity, float(times[1]) if times else scale


def read_library(path: Path, options: Options) -> Scans:
    file = EnviFile.open(path)
    if not file.is_library:
        raise ValueError("it is an image, not a library. Use map_image to apply a model to it.")
    check_size(*file.shape[:2])
    good, count = file.good_bands(), file.shape[0]
    values = file.cube()[:, :, 0].compress(good, axis=1).astype(float)
    values[(values == file.no_data) | (values <= _USGS_MISSING)] = np.nan
    names = file.header.get("spectra names", [str(number + 1) for number in range(count)])
    if len(names) != count:
        raise ValueError(f"its header has {len(names)} names for {count} spectra.")
    if "spectra quantity" in file.header:
        names = list(map(unquote, names))
    notes = () if good.all() else (f"Left out: {np.sum(~good)} bands that the header marks as bad.",)
    return Scans(values, file.bands()[good], names, file.unit, *file.stated(), notes=notes).cut_overlaps()


def write_header(
    path: Path, shape: tuple[int, int, int], dtype: str, entries: dict[str, Any], *, library: bool = False
) -> None:
    """The header of little-endian, band-sequential data."""
    from spectral.io import envi

    form: dict[str, Any] = dict(zip(("lines", "samples", "bands"), shape, strict=True))
    form |= {
        "header offset": 0,
        "data type": envi.dtype_to_envi[np.dtype(dtype).char],
        "interleave": "bsq",
        "byte order": 0,
    }
    envi.write_envi_header(str(path), form | entries, library)
