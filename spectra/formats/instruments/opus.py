"""Bruker OPUS files, through brukeropus."""

import contextlib
import io
import re
from pathlib import Path

import numpy as np

from spectra.formats.instruments.binary import read_array
from spectra.formats.scans import ReadOptions, Scans

# In order of preference. Single channels come last: the result cannot be recomputed from them.
_BLOCK_QUANTITIES = {
    "a": "absorbance",
    "r": "reflectance",
    "t": "transmittance",
    "km": "kubelka_munk",
    "logr": "absorbance",
    "atr": "absorbance",
    "sm": "counts",
}
_SINGLE_CHANNEL = "sm"
# Here the header holds the directory's offset, its capacity and its number of blocks.
_DIRECTORY_POINTER = 12
_WORD_BYTES = 4
_POINT_COUNT = re.compile(rb"NPT\0....(....)", re.DOTALL)


def read(path: Path, options: ReadOptions) -> Scans:
    from brukeropus import read_opus

    _check_sizes(path.read_bytes())
    with contextlib.redirect_stdout(io.StringIO()):
        file = read_opus(str(path))

    key = next((key for key in _BLOCK_QUANTITIES if key in file.data_keys), None)
    lost_blocks = file.unmatched_data_blocks or file.unmatched_data_status_blocks or file.parse_error_blocks
    if key is None or (key == _SINGLE_CHANNEL and lost_blocks):
        raise ValueError("it holds no result spectrum: it is a background, or damaged.")

    block = getattr(file, key)
    if block.params.dxu == "NM":
        bands = block.x
        unit = "nm"
    else:
        bands = block.wn
        unit = "cm-1"
    columns = {
        "time": block.datetime,
        "instrument": str(getattr(file.params, "ins", "")),
        "name": str(getattr(file.params, "snm", "")),
    }
    values = np.array(block.y, float)
    # OPUS numbers repeated scans of a sample in the suffix, so they share the stem.
    return Scans(values[np.newaxis], bands, [path.stem], unit, _BLOCK_QUANTITIES[key], columns=columns)


def _check_sizes(data: bytes) -> None:
    """brukeropus trusts the directory and the point counts, and allocates by them."""
    directory_offset, _, n_blocks = read_array(data, "<i4", 3, _DIRECTORY_POINTER).tolist()
    # Three numbers for each block: its type, its length in words, and its offset.
    directory = read_array(data, "<i4", 3 * n_blocks, directory_offset).reshape(-1, 3)
    _, n_words, offsets = directory.astype(np.int64).T
    block_ends = offsets + _WORD_BYTES * n_words
    if block_ends.max() > len(data) or n_words.min() < 0:
        raise ValueError("it is cut short or damaged: its directory points past its end.")
    for point_count in _POINT_COUNT.findall(data):
        if int.from_bytes(point_count, "little") > len(data):
            raise ValueError("it is damaged: it declares more points than it can hold.")
