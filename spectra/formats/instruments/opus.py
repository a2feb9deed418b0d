"""Bruker OPUS files, through brukeropus."""

import contextlib
import io
import re
from pathlib import Path

import numpy as np

from spectra.formats.scans import Options, Scans, take

# In order of preference. Single channels come last: the result cannot be recomputed from them.
_BLOCKS = {
    "a": "absorbance",
    "r": "reflectance",
    "t": "transmittance",
    "km": "kubelka_munk",
    "logr": "absorbance",
    "atr": "absorbance",
    "sm": "counts",
}


def read(path: Path, options: Options) -> Scans:
    from brukeropus import read_opus

    _check_sizes(path.read_bytes())
    with contextlib.redirect_stdout(io.StringIO()):
        file = read_opus(str(path))
    key = next((key for key in _BLOCKS if key in file.data_keys), None)
    lost = file.unmatched_data_blocks or file.unmatched_data_status_blocks or file.parse_error_blocks
    if key is None or (key == "sm" and lost):
        raise ValueError("it holds no result spectrum: it is a background, or damaged.")
    block = getattr(file, key)
    bands, unit = (block.x, "nm") if block.params.dxu == "NM" else (block.wn, "cm-1")
    about = {
        name: str(getattr(file.params, code, ""))
        for name, code in {"instrument": "ins", "name": "snm"}.items()
    }
    columns = {"time": block.datetime, **about}
    # OPUS numbers repeated scans of a sample in the suffix, so they share the stem.
    return Scans(np.array(block.y, float)[None], bands, [path.stem], unit, _BLOCKS[key], None, columns)


def _check_sizes(data: bytes) -> None:
    """brukeropus trusts the directory and the point counts, and allocates by them."""
    start, _, count = take(data, "<i4", 3, 12).tolist()
    _, words, offsets = take(data, "<i4", 3 * count, start).reshape(-1, 3).astype(np.int64).T
    if (offsets + 4 * words).max() > len(data) or words.min() < 0:
        raise ValueError("it is cut short or damaged: its directory points past its end.")
    for entry in re.finditer(rb"NPT\0....(....)", data, re.DOTALL):
        if int.from_bytes(entry[1], "little") > len(data):
            raise ValueError("it is damaged: it declares more points than it can hold.")
