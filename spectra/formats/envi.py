"""ENVI headers and their data, for libraries and image cubes alike."""

import re
import string
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.file_kinds import LIBRARY_KEY
from spectra._utils.files import atomic_write, record_input
from spectra.formats.envi_header import EnviHeader, write_header
from spectra.formats.image_source import ImageMetadata, gains_hold_scale
from spectra.formats.limits import check_size
from spectra.formats.scans import ReadOptions, Scans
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
    ".tif",
    ".tiff",
)
# The order on disk of lines (0), samples (1) and bands (2).
_INTERLEAVES = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
# The USGS libraries mark a deleted band by -1.23e34.
_USGS_MISSING = -1e34
_DATA_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}
# ENVI also writes headers for files in other formats, whose bytes are not the plain values.
_PACKED_FILE_TYPES = re.compile(r"(?i)tiff|hdf|cdf|jpe?g|jp2|png|bmp|nitf|erdas|pci|mrsid|ecw|meta|virtual")
# So many lines, and samples of each, show the byte order.
_PROBED_SIDE = 30
# An entry of our own.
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
    """Plain binary data, mapped from disk. As an image, it is an `ImageSource`."""

    header: EnviHeader
    data: Path
    dtype: str
    shape: tuple[int, int, int]  # (lines, samples, bands); a library has (spectra, bands, 1)
    offset: int
    strides: tuple[int, ...]  # In bytes, in the order of `shape`.
    notes: tuple[str, ...] = ()
    lines_per_block: int = 1

    @classmethod
    def open(cls, header: EnviHeader, data: Path) -> "EnviFile":
        _require_plain_binary(header, data)
        shape = (header.count("lines"), header.count("samples"), header.count("bands"))
        dtype = _data_type(header)
        offset, strides = _locate_values(header, shape, dtype.itemsize, data.stat().st_size)
        file = cls(header, data, dtype.str, shape, offset, strides)
        if "byte order" not in header.entries and dtype.itemsize > 1:
            file._find_byte_order()
        return file

    def metadata(self) -> ImageMetadata:
        return replace(self.header.metadata(self.dtype), notes=self.notes)

    def read(self, lines: slice) -> Array:
        stored = np.memmap(self.data, np.uint8, mode="r")
        cube: Array = np.ndarray(self.shape, self.dtype, stored, self.offset, self.strides)
        return cube[lines]

    def _find_byte_order(self) -> None:
        """Spectra are smooth, and with their bytes the wrong way round they jump about."""
        line_step = max(1, self.shape[0] // _PROBED_SIDE)
        lines = self.read(slice(None, None, line_step))
        if self.header.is_library:
            spectra = lines[:, :, 0]
        else:
            spectra = lines[:, :: max(1, self.shape[1] // _PROBED_SIDE)]
        order = "little-endian (0)"
        if _roughness(spectra.byteswap()) < _roughness(spectra):
            self.dtype = np.dtype(self.dtype).newbyteorder().str
            order = "big-endian (1)"
        self.notes = (f"The header gives no 'byte order'. The values show it to be {order}.",)


def find_files(path: Path) -> tuple[Path, Path]:
    """The header and the data file, from the name of either."""
    header = find_header(path)
    if header is None:
        raise ValueError("its .hdr header is not beside it.")
    data = find_data(path) if header == path else path
    if data is None:
        raise ValueError("its data file is not beside it.")
    record_input(data)
    return header, data


def _require_plain_binary(header: EnviHeader, data: Path) -> None:
    file_type = header.text("file type")
    if _PACKED_FILE_TYPES.search(file_type):
        raise ValueError(
            f"its header calls for a file of the type {file_type!r}, which '{data.name}' is not, or which is "
            "not read here. Save it as ENVI Standard or as GeoTIFF."
        )
    if header.count("file compression", "0"):
        raise ValueError("its data are compressed. Save it without compression.")


def _data_type(header: EnviHeader) -> np.dtype[Any]:
    code = header.count("data type")
    if code not in _DATA_TYPES:
        raise ValueError(f"its 'data type' {code} is not one of real numbers. Save it as floating point.")
    byte_order = header.count("byte order", "0")
    if byte_order > 1:
        raise ValueError(f"its 'byte order' is {byte_order}. Correct it to 0 or 1 in its header.")
    return np.dtype(_DATA_TYPES[code]).newbyteorder(">" if byte_order else "<")


def _locate_values(
    header: EnviHeader, shape: tuple[int, int, int], value_bytes: int, file_bytes: int
) -> tuple[int, tuple[int, ...]]:
    """The byte at which the first value lies, and the bytes from one line, sample and band to the next.

    Values lie in minor frames, and those in major frames. Each frame may have extra bytes around it.
    """
    interleave = header.text("interleave", "bsq").lower()
    if interleave not in _INTERLEAVES:
        raise ValueError(f"its 'interleave' is {interleave!r}. Correct it to bsq, bil or bip in its header.")
    stored_order = _INTERLEAVES[interleave]
    n_major_frames, n_minor_frames, n_values = (shape[axis] for axis in stored_order)
    before_major, after_major = _frame_offsets(header, "major frame offsets")
    before_minor, after_minor = _frame_offsets(header, "minor frame offsets")
    minor_bytes = before_minor + n_values * value_bytes + after_minor
    major_bytes = before_major + n_minor_frames * minor_bytes + after_major

    header_bytes = header.count("header offset", "0")
    needed_bytes = header_bytes + n_major_frames * major_bytes
    if min(shape) < 1 or file_bytes < needed_bytes:
        raise ValueError(f"it is cut short: its header calls for {needed_bytes:,} bytes, not {file_bytes:,}.")
    # Programs differ in what they take for a frame, and only the size shows that we agree.
    has_frame_offsets = any([before_major, after_major, before_minor, after_minor])
    if has_frame_offsets and file_bytes != needed_bytes:
        raise ValueError(
            f"its frame offsets call for {needed_bytes:,} bytes, not {file_bytes:,}. Save it without them."
        )

    stored_strides = (major_bytes, minor_bytes, value_bytes)
    strides = tuple(stored_strides[stored_order.index(axis)] for axis in range(len(shape)))
    return header_bytes + before_major + before_minor, strides


def _frame_offsets(header: EnviHeader, key: str) -> tuple[int, int]:
    """The extra bytes before and after each frame."""
    cells = header.cells(key)
    if cells in ([], ["0"]):
        return 0, 0
    if len(cells) != 2 or not all(cell.isdecimal() for cell in cells):
        raise ValueError(f"its {key!r} are not two whole numbers. Correct them in its header.")
    return int(cells[0]), int(cells[1])


def _roughness(spectra: Array) -> float:
    """The mean change in order of magnitude from one band to the next."""
    with np.errstate(all="ignore"):
        steps = np.abs(np.diff(np.log10(np.abs(spectra.astype(float)))))
    steps = steps[np.isfinite(steps)]
    return float(steps.mean()) if len(steps) else np.inf


def read_library(path: Path, options: ReadOptions) -> Scans:
    header_path, data_path = find_files(path)
    header = EnviHeader.read(header_path, options.encoding)
    if not header.is_library:
        raise ValueError("it is an image, not a library. Use map_image to apply a model to it.")
    file = EnviFile.open(header, data_path)
    n_spectra, n_bands, _ = file.shape
    check_size(n_spectra, n_bands)
    stated = file.metadata()
    if stated.wavelengths is None:
        raise ValueError("its header gives no wavelengths. Add a line 'wavelength = {...}' to it.")

    is_good = np.ones(n_bands, bool) if stated.is_good is None else stated.is_good
    values = file.read(slice(None))[:, :, 0].compress(is_good, axis=1).astype(float)
    values[(values == stated.no_data) | (values <= _USGS_MISSING)] = np.nan
    if stated.gains is not None:
        values *= stated.gains[is_good]
    if stated.offsets is not None:
        values += stated.offsets[is_good]

    scale = stated.scale
    if scale is not None and gains_hold_scale(stated.gains, scale):
        scale = 1.0
    names = _spectra_names(header, n_spectra)
    scans = Scans(values, stated.wavelengths[is_good], names, stated.unit, stated.quantity, scale)
    scans.breaks = parse_gaps([header.text(_GAPS_KEY)])
    scans.notes = stated.notes
    if not is_good.all():
        scans.notes += (f"Left out: {np.sum(~is_good)} bands that the header marks as bad.",)
    return scans.cut_overlaps()


def _spectra_names(header: EnviHeader, n_spectra: int) -> list[str]:
    names = header.cells("spectra names") or [str(number + 1) for number in range(n_spectra)]
    if len(names) != n_spectra:
        raise ValueError(f"its header has {len(names)} names for {n_spectra} spectra.")
    # Our own libraries have their names percent-encoded.
    if LIBRARY_KEY in header.entries:
        return [unquote(name) for name in names]
    return names


def write_library(
    path: Path, values: Array, bands: Array, unit: str, quantity: str, ids: Iterable[Any], gaps: list[float]
) -> None:
    entries = {
        "wavelength units": "Nanometers" if unit == "nm" else "Wavenumber",
        "wavelength": bands.tolist(),
        "spectra names": [quote(str(name), _SAFE_IN_NAMES) for name in ids],
        LIBRARY_KEY: quantity,
    }
    if gaps:
        entries[_GAPS_KEY] = format_gaps(gaps)
    n_spectra, n_bands = values.shape
    with atomic_write(path) as target:
        values.astype("<f8", copy=False).tofile(target)
        write_header(target.with_suffix(".hdr"), (n_spectra, n_bands, 1), "<f8", entries, library=True)
