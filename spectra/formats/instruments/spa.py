"""Thermo OMNIC .spa files."""

from pathlib import Path
from typing import Any

import numpy as np

from spectra.formats.instruments.binary import decode_string, read_array, read_record, record_type
from spectra.formats.scans import ReadOptions, Scans

_FILE_HEADER = record_type(304, title=(30, "S256"), n_entries=(294, "<u2"))
_DIRECTORY_ENTRY = record_type(16, key=(0, "u1"), offset=(2, "<u4"), length=(6, "<u4"))
_SPECTRUM_HEADER = record_type(24, n_bands=(4, "<u4"), x_code=(8, "u1"), y_code=(12, "u1"), ends=(16, "2<f4"))
_SPECTRUM_HEADER_KEY = 2
_DATA_KEY = 3
_FLOAT_BYTES = 4
_UNITS = {1: "cm-1", 3: "nm", 4: "um"}
_QUANTITIES_AND_SCALES = {
    11: ("reflectance", 100.0),
    12: ("absorbance", 1.0),
    15: ("counts", 1.0),
    16: ("transmittance", 100.0),
    17: ("absorbance", 1.0),
    20: ("kubelka_munk", 1.0),
    21: ("reflectance", None),
}
_SATURATED_ABSORBANCE = 6.0


def read(path: Path, options: ReadOptions) -> Scans:
    data = path.read_bytes()
    file_header = read_record(data, _FILE_HEADER)
    header_entry, data_entry = _spectrum_entries(data, file_header["n_entries"])
    header = read_record(data, _SPECTRUM_HEADER, int(header_entry["offset"]))
    n_bands = int(header["n_bands"])
    if header["x_code"] not in _UNITS:
        raise ValueError(f"its axis (unit code {header['x_code']}) is neither wavelength nor wavenumber.")
    if n_bands * _FLOAT_BYTES != data_entry["length"]:
        raise ValueError("it is damaged: its header and its data disagree on the number of points.")

    values = read_array(data, "<f4", n_bands, data_entry["offset"]).astype(float)
    first_band, last_band = header["ends"].tolist()
    bands = np.linspace(first_band, last_band, n_bands)
    quantity, scale = _QUANTITIES_AND_SCALES.get(header["y_code"], (None, None))
    scans = Scans(values[np.newaxis], bands, [path.stem], _UNITS[header["x_code"]], quantity, scale)
    scans.columns["name"] = decode_string(file_header["title"])
    if quantity == "absorbance" and (values == _SATURATED_ABSORBANCE).any():
        scans.notes = ("Some absorbances are exactly 6, where OMNIC caps them: those bands are saturated.",)
    return scans


def _spectrum_entries(data: bytes, n_entries: int) -> tuple[Any, Any]:
    """The directory's entries for the header and for the data of the one spectrum."""
    directory = read_array(data, _DIRECTORY_ENTRY, n_entries, _FILE_HEADER.itemsize)
    header_entries = directory[directory["key"] == _SPECTRUM_HEADER_KEY]
    data_entries = directory[directory["key"] == _DATA_KEY]
    if not len(header_entries) or not len(data_entries):
        raise ValueError("it holds no spectrum.")
    if len(data_entries) > 1:
        raise ValueError(f"it is a group of {len(data_entries)} spectra. Save them as single .spa files.")
    return header_entries[0], data_entries[0]
