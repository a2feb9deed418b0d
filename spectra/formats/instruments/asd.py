"""ASD FieldSpec, LabSpec and TerraSpec binary files: the old style, and versions up to 8."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path

import numpy as np

from spectra._utils.arrays import Array
from spectra.formats.scans import Options, Scans, joins_text, label, layout, record, take

_HEADER = layout(
    484,
    comment=(3, "S157"),
    time=(160, "6<i2"),
    kind=(186, "u1"),
    first=(191, "<f4"),
    step=(195, "<f4"),
    format=(199, "u1"),
    count=(204, "<u2"),
    serial=(400, "<u2"),
    joins=(444, "2<f4"),
)
_REFERENCE = layout(20, flag=(0, "<i2"), description=(18, "<u2"))
_FORMATS = {0: "<f4", 2: "<f8"}
_RATIOS = {1: "reflectance", 6: "transmittance", 8: "reflectance"}


def read(path: Path, options: Options) -> Scans:
    with open(path, "rb", buffering=0) as stream:
        data = stream.read()
    comment, time, kind, first, step, form, count, serial, joins = record(data, _HEADER).item()
    if form not in _FORMATS:
        raise ValueError(f"its values are of type {form}, not floating point. Export it as text.")
    if not (100 <= first < 3000 and 0 < step < 100):
        raise ValueError(f"its header is damaged: the axis starts at {first:g} nm in steps of {step:g}.")
    stored = take(data, _FORMATS[form], count, _HEADER.itemsize)
    values, end = stored.astype(float), _HEADER.itemsize + stored.nbytes
    if data[:3] == b"ASD":
        quantity = _RATIOS.get(kind, "counts")
    else:
        # Later versions store counts whatever their type says; only the flag shows that a reference was
        # taken.
        flag, description = record(data, _REFERENCE, end).item()
        reference = take(data, stored.dtype, count, end + _REFERENCE.itemsize + description)
        quantity = _RATIOS.get(kind, "reflectance") if flag else "counts"
        if flag:
            values /= reference if reference.all() else np.where(reference != 0, reference, np.nan)
    bands = _axis(first, step, count)
    columns = {
        "time": _saved_at(time.tolist()),
        "instrument": f"ASD {serial}",
        "joins": joins_text([join for join in joins.tolist() if first < join < first + step * (count - 1)]),
        "comment": label(comment),
    }
    # Old software counts spectra in the suffix, so soil.000 and soil.001 are different samples.
    name = path.name if path.suffix[1:].isdigit() else path.stem
    return Scans(values[None], bands, [name], "nm", quantity, 1.0, columns)


@lru_cache(maxsize=8)
def _axis(first: float, step: float, count: int) -> Array:
    return (first + step * np.arange(count)).round(3)


def _saved_at(fields: list[int]) -> datetime | None:
    second, minute, hour, day, month, year = fields
    try:
        return datetime(year + 1900, month + 1, day, hour, minute, second)
    except ValueError:
        return None
