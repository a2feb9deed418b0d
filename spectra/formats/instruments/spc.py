"""Galactic (Thermo GRAMS) .spc files, in the new and the old layout."""

from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra.formats.scans import Options, Scans, label, layout, numbered, quantity_in, record, take

_NEW = layout(
    512,
    flags=(0, "u1"),
    exponent=(3, "i1"),
    count=(4, "<u4"),
    ends=(8, "2<f8"),
    spectra=(24, "<u4"),
    units=(28, "2u1"),
    labels=(218, "S30"),
)
_OLD = layout(
    224,
    flags=(0, "u1"),
    exponent=(2, "<i2"),
    count=(4, "<f4"),
    ends=(8, "2<f4"),
    units=(16, "2u1"),
    labels=(194, "S30"),
)
_SUBFILE = layout(32, exponent=(1, "i1"), count=(16, "<u4"))
_SHORT, _MANY, _LABELLED, _OWN_AXES, _EXPLICIT_AXIS = 0x01, 0x04, 0x20, 0x40, 0x80
_FLOATS = -128
_X_UNITS = {0: None, 1: "cm-1", 2: "um", 3: "nm"}
_Y_UNITS = {
    2: "absorbance",
    3: "kubelka_munk",
    4: "counts",
    10: "absorbance",
    128: "transmittance",
    129: "reflectance",
}


def read(path: Path, options: Options) -> Scans:
    data = path.read_bytes()
    old = data[1] == 0x4D
    header = record(data, _OLD if old else _NEW)
    flags, count, offset = int(header["flags"]), int(header["count"]), header.dtype.itemsize
    x_code, y_code = header["units"].tolist()
    if x_code not in _X_UNITS:
        raise ValueError(f"its axis (unit code {x_code}) is neither wavelength nor wavenumber.")
    spectra = 1
    if flags & _MANY and old:
        spectra, rest = divmod(len(data) - offset, _SUBFILE.itemsize + count * (2 if flags & _SHORT else 4))
        spectra += bool(rest)
    elif flags & _MANY:
        spectra = int(header["spectra"])
    bands, rows = None, []
    if flags & _EXPLICIT_AXIS and not flags & _OWN_AXES:
        bands, offset = take(data, "<f4", count, offset), offset + 4 * count
    for _ in range(max(spectra, 1)):
        subfile, offset = record(data, _SUBFILE, offset), offset + _SUBFILE.itemsize
        if flags & _OWN_AXES:
            own = take(data, "<f4", count := int(subfile["count"]), offset)
            if bands is not None and not np.array_equal(own, bands):
                raise ValueError("its spectra have different axes. Export them one by one.")
            bands, offset = own, offset + own.nbytes
        shared = header["exponent"] == _FLOATS or not flags & _MANY
        values, size = _values(
            data, offset, count, int((header if shared else subfile)["exponent"]), flags, old
        )
        rows.append(values)
        offset += size
    first, last = header["ends"].tolist()
    bands = np.linspace(first, last, count) if bands is None else bands.astype(float)
    quantity = _Y_UNITS.get(y_code)
    if flags & _LABELLED:
        quantity = quantity_in(label(header["labels"].partition(b"\0")[2]))[0] or quantity
    return Scans(np.array(rows), bands, numbered(path.stem, len(rows)), _X_UNITS[x_code], quantity)


def _values(data: bytes, offset: int, count: int, exponent: int, flags: int, old: bool) -> tuple[Array, int]:
    if exponent == _FLOATS:
        return take(data, "<f4", count, offset).astype(float), 4 * count
    if flags & _SHORT:
        return take(data, "<i2", count, offset) * 2.0 ** (exponent - 16), 2 * count
    whole = take(data, "<i4", count, offset)
    if old:
        whole = whole.view("<u2").reshape(-1, 2)[:, ::-1].copy().view("<i4").ravel()
    return whole * 2.0 ** (exponent - 32), 4 * count
