"""PerkinElmer .sp files: nested binary blocks, or the older form with a text header."""

from pathlib import Path

import numpy as np

from spectra.bands.axis import unit_named
from spectra.formats.scans import Options, Scans, label, layout, quantity_in, record, take

_BLOCK = layout(6, id=(0, "<u2"), length=(2, "<u4"))
_FIRST_BLOCK, _CONTAINER = 44, 120
_RANGE, _COUNT, _X_UNIT, _Y_UNIT, _DATA = 35698, 35701, 35703, 35704, 35708


def read_blocks(path: Path, options: Options) -> Scans:
    data, offset = path.read_bytes(), _FIRST_BLOCK
    found: dict[int, bytes] = {}
    while offset < len(data):
        name, length = record(data, _BLOCK, offset).item()
        offset += _BLOCK.itemsize
        if offset + length > len(data):
            raise ValueError("it is cut short or damaged: a block runs past its end.")
        if name != _CONTAINER:
            # Each payload begins with a two-byte type tag.
            found.setdefault(name, data[offset + 2 : offset + length])
            offset += length
    if not {_RANGE, _COUNT, _DATA} <= found.keys():
        raise ValueError("it is cut short or damaged: it holds no spectrum.")
    count = int(take(found[_COUNT], "<i4", 1, 0)[0])
    if 8 * count + 4 != len(found[_DATA]):
        raise ValueError("it is damaged: its header and its data disagree on the number of points.")
    first, last = take(found[_RANGE], "<f8", 2, 0)
    values, bands = take(found[_DATA], "<f8", count, 4), np.linspace(first, last, count)
    x_unit, y_unit = (label(found.get(name, b"")[2:]) for name in (_X_UNIT, _Y_UNIT))
    return Scans(values[None].copy(), bands, [path.stem], unit_named(x_unit), *quantity_in(y_unit))


def read_text_header(path: Path, options: Options) -> Scans:
    head, mark, body = path.read_bytes().partition(b"#DATA")
    if not mark:
        raise ValueError("it is cut short: no data follow its header.")
    x_unit, y_unit, factor, _, first, step, points = head.decode("latin-1").partition("#GR")[2].split()[:7]
    if b"ASCII" in head[:80]:
        bands, values = np.array(body.split(), float).reshape(int(points), 2).T
    else:
        values = take(body, "<i4", int(points), len(b"\r\n")) * float(factor)
        bands = float(first) + float(step) * np.arange(len(values))
    return Scans(values[None], bands, [path.stem], unit_named(x_unit), *quantity_in(y_unit))
