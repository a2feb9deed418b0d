"""FOSS (ISI) .nir and .cal files. Their values are log(1/R) by convention."""

from pathlib import Path

import numpy as np

from spectra.formats.scans import Options, Scans, label, layout, record, take

_HEADER = layout(
    896,
    spectra=(2, "<u2"),
    deleted=(4, "<u2"),
    count=(6, "<u2"),
    constituents=(8, "<u2"),
    segments=(160, "<u2"),
    starts=(204, "7<f4"),
    steps=(232, "7<f4"),
    ends=(260, "7<f4"),
    names=(384, ("S16", 32)),
)
_RECORD_HEADER, _BLOCK = 256, 128


def read(path: Path, options: Options) -> Scans:
    data = path.read_bytes()
    header = record(data, _HEADER)
    count = int(header["count"])
    if header["deleted"]:
        raise ValueError(
            "it holds deleted spectra. Purge them in the instrument's software and save it again."
        )
    starts, steps, ends = (
        header[name][: header["segments"]].astype(float) for name in ("starts", "steps", "ends")
    )
    sizes = np.round((ends - starts) / steps) + 1
    if sizes.sum() != count or not count or (sizes < 1).any():
        raise ValueError(f"its header is damaged: its segments do not add up to {count} points.")
    bands = np.concatenate(
        [np.linspace(a, b, int(size)) for a, b, size in zip(starts, ends, sizes, strict=True)]
    )
    lab_offset = _RECORD_HEADER + -(-4 * count // _BLOCK) * _BLOCK
    form = layout(
        lab_offset + _BLOCK,
        id=(0, "S13"),
        values=(_RECORD_HEADER, ("<f4", (count,))),
        lab=(lab_offset, "32<f4"),
    )
    records = take(data, form, header["spectra"], _HEADER.itemsize)
    scans = Scans(
        records["values"].astype(float), bands, list(map(label, records["id"])), "nm", "absorbance", 1.0
    )
    for number, name in enumerate(header["names"][: header["constituents"]]):
        # Through text, so that 2.3 is not 2.2999999523. The software stores 0 for "not analysed".
        values = records["lab"][:, number].astype(str).astype(float)
        scans.columns[label(name)] = np.where(values == 0, np.nan, values)
        if (values == 0).any():
            scans.notes = ("Lab values of exactly 0 count as missing, as they do in FOSS software.",)
    return scans.cut_overlaps()
