"""Thermo OMNIC .spa files."""

from pathlib import Path

import numpy as np

from spectra.formats.scans import Options, Scans, label, layout, record, take

_FILE = layout(304, title=(30, "S256"), entries=(294, "<u2"))
_ENTRY = layout(16, key=(0, "u1"), offset=(2, "<u4"), length=(6, "<u4"))
_SPECTRUM = layout(24, count=(4, "<u4"), x=(8, "u1"), y=(12, "u1"), ends=(16, "2<f4"))
_HEADER_KEY, _DATA_KEY = 2, 3
_X_UNITS = {1: "cm-1", 3: "nm", 4: "um"}
_Y_UNITS = {
    11: ("reflectance", 100.0),
    12: ("absorbance", 1.0),
    15: ("counts", 1.0),
    16: ("transmittance", 100.0),
    17: ("absorbance", 1.0),
    20: ("kubelka_munk", 1.0),
    21: ("reflectance", None),
}
_SATURATED = 6.0


def read(path: Path, options: Options) -> Scans:
    data = path.read_bytes()
    file = record(data, _FILE)
    entries = take(data, _ENTRY, file["entries"], _FILE.itemsize)
    header, block = (entries[entries["key"] == key] for key in (_HEADER_KEY, _DATA_KEY))
    if not len(header) or not len(block):
        raise ValueError("it holds no spectrum.")
    if len(block) > 1:
        raise ValueError(f"it is a group of {len(block)} spectra. Save them as single .spa files.")
    spectrum = record(data, _SPECTRUM, int(header[0]["offset"]))
    if spectrum["x"] not in _X_UNITS:
        raise ValueError(f"its axis (unit code {spectrum['x']}) is neither wavelength nor wavenumber.")
    if 4 * int(spectrum["count"]) != block[0]["length"]:
        raise ValueError("it is damaged: its header and its data disagree on the number of points.")
    values = take(data, "<f4", spectrum["count"], block[0]["offset"]).astype(float)
    quantity, scale = _Y_UNITS.get(spectrum["y"], (None, None))
    first, last = spectrum["ends"].tolist()
    bands = np.linspace(first, last, len(values))
    scans = Scans(values[None], bands, [path.stem], _X_UNITS[spectrum["x"]], quantity, scale)
    scans.columns["name"] = label(file["title"])
    if quantity == "absorbance" and (values == _SATURATED).any():
        scans.notes = ("Some absorbances are exactly 6, where OMNIC caps them: those bands are saturated.",)
    return scans
