"""ASD FieldSpec, LabSpec and TerraSpec binary files: the old style, and versions up to 8."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra.formats.instruments.binary import decode_string, read_array, read_record, record_type
from spectra.formats.scans import ReadOptions, Scans, format_joins

_HEADER = record_type(
    484,
    comment=(3, "S157"),
    time=(160, "6<i2"),
    data_type=(186, "u1"),
    first_band=(191, "<f4"),
    step=(195, "<f4"),
    number_type=(199, "u1"),
    n_bands=(204, "<u2"),
    serial=(400, "<u2"),
    alarms=(422, "u1"),
    joins=(444, "2<f4"),
)
_REFERENCE_HEADER = record_type(20, is_taken=(0, "<i2"), description_bytes=(18, "<u2"))
_OLD_STYLE = b"ASD"
_NUMBER_TYPES = {0: "<f4", 2: "<f8"}
# The data types that are ratios to a white reference.
_RATIOS = {1: "reflectance", 6: "transmittance", 8: "reflectance"}
# The bits of the alarms that say that a detector was saturated.
_DETECTOR_BITS = {"VNIR": 0x01, "SWIR1": 0x02, "SWIR2": 0x04}


def read(path: Path, options: ReadOptions) -> Scans:
    with open(path, "rb", buffering=0) as stream:
        data = stream.read()
    header = read_record(data, _HEADER).item()
    comment, time, data_type, first_band, step, number_type, n_bands, serial, alarms, joins = header
    if number_type not in _NUMBER_TYPES:
        raise ValueError(f"its values are of type {number_type}, not floating point. Export it as text.")
    is_plausible_axis = 100 <= first_band < 3000 and 0 < step < 100
    if not is_plausible_axis:
        raise ValueError(f"its header is damaged: the axis starts at {first_band:g} nm in steps of {step:g}.")

    stored = read_array(data, _NUMBER_TYPES[number_type], n_bands, _HEADER.itemsize)
    values = stored.astype(float)
    if data.startswith(_OLD_STYLE):
        quantity = _RATIOS.get(data_type, "counts")
    else:
        # Later versions store counts, whatever their data type says.
        reference = _white_reference(data, stored)
        if reference is None:
            quantity = "counts"
        else:
            quantity = _RATIOS.get(data_type, "reflectance")
            values /= reference

    last_band = first_band + step * (n_bands - 1)
    columns = {
        "time": _saved_at(time.tolist()),
        "instrument": f"ASD {serial}",
        "joins": format_joins([join for join in joins.tolist() if first_band < join < last_band]),
        "saturated": " ".join(detector for detector, bit in _DETECTOR_BITS.items() if alarms & bit),
        "comment": decode_string(comment),
    }
    # Old software counts spectra in the suffix, so soil.000 and soil.001 are different samples.
    name = path.name if path.suffix[1:].isdigit() else path.stem
    bands = _axis(first_band, step, n_bands)
    return Scans(values[np.newaxis], bands, [name], "nm", quantity, scale=1.0, columns=columns)


def _white_reference(data: bytes, spectrum: Array) -> Array | None:
    """The counts that follow the spectrum, with NaN for 0. None if no reference was taken."""
    offset = _HEADER.itemsize + spectrum.nbytes
    is_taken, description_bytes = read_record(data, _REFERENCE_HEADER, offset).item()
    offset += _REFERENCE_HEADER.itemsize + description_bytes
    # Read even if it is not used, which shows whether the file is whole.
    reference = read_array(data, spectrum.dtype, len(spectrum), offset)
    if not is_taken:
        return None
    if reference.all():
        return reference
    return np.where(reference != 0, reference, np.nan)


@lru_cache(maxsize=8)
def _axis(first_band: float, step: float, n_bands: int) -> Array:
    """Cached, so that the files of a folder share one array."""
    return (first_band + step * np.arange(n_bands)).round(3)


def _saved_at(fields: list[int]) -> datetime | None:
    """The fields are those of C's `struct tm`, which counts years from 1900 and months from 0."""
    second, minute, hour, day, month, year = fields
    try:
        return datetime(year + 1900, month + 1, day, hour, minute, second)
    except ValueError:
        return None
