"""Bruker OPUS files, through brukeropus."""

import contextlib
import io
import re
from pathlib import Path
from typing import Any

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
# How the key of a "Compact" block ends.
_COMPACT = "_c"
# The place, in a block's type, of the order of its derivative.
_DERIVATIVE_ORDER = 4
# Here the header holds the directory's offset, its capacity and its number of blocks.
_DIRECTORY_POINTER = 12
_WORD_BYTES = 4
_POINT_COUNT = re.compile(rb"NPT\0....(....)", re.DOTALL)


def read(path: Path, options: ReadOptions) -> Scans:
    from brukeropus import read_opus

    _check_sizes(path.read_bytes())
    with contextlib.redirect_stdout(io.StringIO()):
        file = read_opus(str(path))

    key, block = _result_block(file)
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


def _result_block(file: Any) -> tuple[str, Any]:
    """The kind of the best spectrum, and its block. brukeropus lists the latest, most processed one first."""
    blocks_by_kind: dict[str, Any] = {}
    has_derivative = False
    for block in file.iter_data():
        if block.block.type[_DERIVATIVE_ORDER]:
            has_derivative = True
        else:
            kind = block.block.get_data_key().removesuffix(_COMPACT)
            blocks_by_kind.setdefault(kind, block)

    kind = next((kind for kind in _BLOCK_QUANTITIES if kind in blocks_by_kind), None)
    if kind in (None, _SINGLE_CHANNEL) and has_derivative:
        raise ValueError("its only result is a derivative. Save the spectrum itself in OPUS.")
    lost_blocks = file.unmatched_data_blocks or file.unmatched_data_status_blocks or file.parse_error_blocks
    if kind is None or (kind == _SINGLE_CHANNEL and lost_blocks):
        raise ValueError("it holds no result spectrum: it is a background, or damaged.")
    return kind, blocks_by_kind[kind]


def _check_sizes(data: bytes) -> None:
    """brukeropus trusts the directory and the point counts, and allocates by them."""
    directory_offset, _, n_blocks = read_array(data, "<i4", 3, _DIRECTORY_POINTER).tolist()
    # Three numbers for each block: its type, its length in words, and its offset.
    directory = read_array(data, "<i4", 3 * n_blocks, directory_offset).reshape(-1, 3)
    block_types, n_words, offsets = directory.astype(np.int64).T
    block_ends = offsets + _WORD_BYTES * n_words
    if block_ends.max() > len(data) or n_words.min() < 0:
        raise ValueError("it is cut short or damaged: its directory points past its end.")
    # OPUS appends what it computes, so zeros at the end would leave an earlier spectrum as the result.
    in_zero_fill = offsets >= len(data.rstrip(b"\0"))
    if (in_zero_fill & (n_words > 0) & (block_types != 0)).any():
        raise ValueError("it is damaged: its last blocks are zeros. Copy it from the instrument again.")
    for point_count in _POINT_COUNT.findall(data):
        if int.from_bytes(point_count, "little") > len(data):
            raise ValueError("it is damaged: it declares more points than it can hold.")
