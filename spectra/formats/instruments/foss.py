"""FOSS (ISI) .nir and .cal files. Their values are log(1/R) by convention."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.formats.instruments.binary import decode_string, read_array, read_record, record_type
from spectra.formats.scans import ReadOptions, Scans

_HEADER = record_type(
    896,
    n_spectra=(2, "<u2"),
    n_deleted=(4, "<u2"),
    n_bands=(6, "<u2"),
    n_constituents=(8, "<u2"),
    n_segments=(160, "<u2"),
    starts=(204, "7<f4"),
    steps=(232, "7<f4"),
    ends=(260, "7<f4"),
    constituents=(384, ("S16", 32)),
)
_SAMPLE_HEADER_BYTES = 256
_BLOCK_BYTES = 128
_FLOAT_BYTES = 4


def read(path: Path, options: ReadOptions) -> Scans:
    data = path.read_bytes()
    header = read_record(data, _HEADER)
    if header["n_deleted"]:
        raise ValueError(
            "it holds deleted spectra. Purge them in the instrument's software and save it again."
        )
    bands = _axis(header)
    samples = read_array(data, _sample_type(len(bands)), header["n_spectra"], _HEADER.itemsize)
    ids = [decode_string(raw) for raw in samples["id"]]
    scans = Scans(samples["values"].astype(float), bands, ids, "nm", "absorbance", scale=1.0)

    constituents = header["constituents"][: header["n_constituents"]]
    for number, name in enumerate(constituents):
        # Through text, so that 2.3 is not 2.2999999523.
        lab_values = samples["lab"][:, number].astype(str).astype(float)
        is_not_analysed = lab_values == 0
        scans.columns[decode_string(name)] = np.where(is_not_analysed, np.nan, lab_values)
        if is_not_analysed.any():
            scans.notes = ("Lab values of exactly 0 count as missing, as they do in FOSS software.",)
    return scans.cut_overlaps()


def _axis(header: Any) -> Array:
    """The wavelengths, from an evenly spaced segment for each detector."""
    n_bands = int(header["n_bands"])
    used = slice(header["n_segments"])
    starts = header["starts"][used].astype(float)
    steps = header["steps"][used].astype(float)
    ends = header["ends"][used].astype(float)
    sizes = np.round((ends - starts) / steps) + 1
    if sizes.sum() != n_bands or not n_bands or (sizes < 1).any():
        raise ValueError(f"its header is damaged: its segments do not add up to {n_bands} points.")
    segments = zip(starts, ends, sizes, strict=True)
    return np.concatenate([np.linspace(start, end, int(size)) for start, end, size in segments])


def _sample_type(n_bands: int) -> np.dtype:
    """A sample is a header, a spectrum padded to whole blocks, and one block of lab values."""
    spectrum_blocks = math.ceil(n_bands * _FLOAT_BYTES / _BLOCK_BYTES)
    lab_offset = _SAMPLE_HEADER_BYTES + spectrum_blocks * _BLOCK_BYTES
    return record_type(
        lab_offset + _BLOCK_BYTES,
        id=(0, "S13"),
        values=(_SAMPLE_HEADER_BYTES, ("<f4", (n_bands,))),
        lab=(lab_offset, "32<f4"),
    )
