"""Galactic (Thermo GRAMS) .spc files, in the new and the old layout.

A file is a header, perhaps an axis, and then a "subfile" for each spectrum.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.formats.instruments.binary import decode_string, read_array, read_record, record_type
from spectra.formats.scans import ReadOptions, Scans, numbered_ids, parse_quantity

_NEW_HEADER = record_type(
    512,
    flags=(0, "u1"),
    exponent=(3, "i1"),
    n_bands=(4, "<u4"),
    ends=(8, "2<f8"),
    n_spectra=(24, "<u4"),
    x_code=(28, "u1"),
    y_code=(29, "u1"),
    labels=(218, "S30"),
)
_OLD_HEADER = record_type(
    224,
    flags=(0, "u1"),
    exponent=(2, "<i2"),
    n_bands=(4, "<f4"),
    ends=(8, "2<f4"),
    x_code=(16, "u1"),
    y_code=(17, "u1"),
    labels=(194, "S30"),
)
_SUBFILE_HEADER = record_type(32, exponent=(1, "i1"), n_bands=(16, "<u4"))
_OLD_VERSION = 0x4D

# The header's flags.
_HAS_16_BIT_VALUES = 0x01
_HAS_MANY_SPECTRA = 0x04
_HAS_LABELS = 0x20
_HAS_AXIS_PER_SPECTRUM = 0x40
_HAS_LISTED_AXIS = 0x80

# This exponent says that the values are floating point, and not scaled integers.
_FLOAT_EXPONENT = -128
_UNITS = {0: None, 1: "cm-1", 2: "um", 3: "nm"}
_QUANTITIES = {
    2: "absorbance",
    3: "kubelka_munk",
    4: "counts",
    10: "absorbance",
    128: "transmittance",
    129: "reflectance",
}


def read(path: Path, options: ReadOptions) -> Scans:
    data = path.read_bytes()
    header = read_record(data, _OLD_HEADER if _is_old(data) else _NEW_HEADER)
    n_bands = int(header["n_bands"])
    x_code = int(header["x_code"])
    if x_code not in _UNITS:
        raise ValueError(f"its axis (unit code {x_code}) is neither wavelength nor wavenumber.")

    values, listed_bands = _read_subfiles(data, header, n_bands)
    if listed_bands is None:
        first_band, last_band = header["ends"].tolist()
        bands = np.linspace(first_band, last_band, n_bands)
    else:
        bands = listed_bands.astype(float)
    return Scans(values, bands, numbered_ids(path.stem, len(values)), _UNITS[x_code], _quantity(header))


def _is_old(data: bytes) -> bool:
    return data[1] == _OLD_VERSION


def _read_subfiles(data: bytes, header: Any, n_bands: int) -> tuple[Array, Array | None]:
    """The values as (spectra, bands), and the bands if the file lists them."""
    flags = int(header["flags"])
    n_spectra = _count_spectra(data, header, n_bands)
    shares_exponent = header["exponent"] == _FLOAT_EXPONENT or not flags & _HAS_MANY_SPECTRA
    offset = header.dtype.itemsize
    bands = None
    if flags & _HAS_LISTED_AXIS and not flags & _HAS_AXIS_PER_SPECTRUM:
        bands = read_array(data, "<f4", n_bands, offset)
        offset += bands.nbytes

    spectra = []
    for _ in range(max(n_spectra, 1)):
        subfile = read_record(data, _SUBFILE_HEADER, offset)
        offset += _SUBFILE_HEADER.itemsize
        if flags & _HAS_AXIS_PER_SPECTRUM:
            n_bands = int(subfile["n_bands"])
            own_bands = read_array(data, "<f4", n_bands, offset)
            offset += own_bands.nbytes
            if bands is not None and not np.array_equal(own_bands, bands):
                raise ValueError("its spectra have different axes. Export them one by one.")
            bands = own_bands
        exponent = int(header["exponent"] if shares_exponent else subfile["exponent"])
        stored_type = "<f4" if exponent == _FLOAT_EXPONENT else _integer_type(flags)
        stored = read_array(data, stored_type, n_bands, offset)
        offset += stored.nbytes
        spectra.append(_decode_values(stored, exponent, is_old=_is_old(data)))
    return np.array(spectra), bands


def _integer_type(flags: int) -> np.dtype:
    return np.dtype("<i2" if flags & _HAS_16_BIT_VALUES else "<i4")


def _count_spectra(data: bytes, header: Any, n_bands: int) -> int:
    flags = int(header["flags"])
    if not flags & _HAS_MANY_SPECTRA:
        return 1
    if not _is_old(data):
        return int(header["n_spectra"])
    # The old header has no count. A last subfile that is cut short counts too, so that it is refused.
    subfile_bytes = _SUBFILE_HEADER.itemsize + n_bands * _integer_type(flags).itemsize
    return math.ceil((len(data) - header.dtype.itemsize) / subfile_bytes)


def _decode_values(stored: Array, exponent: int, *, is_old: bool) -> Array:
    """An integer of n bits stands for integer * 2 ** (exponent - n)."""
    if exponent == _FLOAT_EXPONENT:
        return stored.astype(float)
    n_bits = 8 * stored.itemsize
    if is_old and n_bits == 32:
        # The old layout stores the high half of each integer first.
        halves = stored.view("<u2").reshape(-1, 2)
        stored = halves[:, ::-1].copy().view("<i4").ravel()
    return stored * 2.0 ** (exponent - n_bits)


def _quantity(header: Any) -> str | None:
    by_code = _QUANTITIES.get(int(header["y_code"]))
    if not header["flags"] & _HAS_LABELS:
        return by_code
    _, _, after_x_label = header["labels"].partition(b"\0")
    by_label, _ = parse_quantity(decode_string(after_x_label))
    return by_label or by_code
