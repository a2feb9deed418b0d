"""PerkinElmer .sp files: nested binary blocks, or the older form with a text header."""

from pathlib import Path

import numpy as np

from spectra.bands.axis import unit_named
from spectra.formats.instruments.binary import decode_string, read_array, read_record, record_type
from spectra.formats.scans import ReadOptions, Scans, parse_quantity

_BLOCK_HEADER = record_type(6, id=(0, "<u2"), length=(2, "<u4"))
_FIRST_BLOCK_OFFSET = 44

# The ids of blocks.
_CONTAINER = 120
_RANGE = 35698
_N_BANDS = 35701
_X_LABEL = 35703
_Y_LABEL = 35704
_DATA = 35708

# Each payload begins with a type tag. In text and in data, a length follows that.
_TYPE_TAG_BYTES = 2
_TEXT_LENGTH_BYTES = 2
_DATA_LENGTH_BYTES = 4
_DOUBLE_BYTES = 8
# The older form says in its first line whether its numbers are text.
_FIRST_LINE_BYTES = 80


def read_blocks(path: Path, options: ReadOptions) -> Scans:
    payloads = _payloads(path.read_bytes())
    if not {_RANGE, _N_BANDS, _DATA} <= payloads.keys():
        raise ValueError("it is cut short or damaged: it holds no spectrum.")
    n_bands = read_array(payloads[_N_BANDS], "<i4", 1).item()
    if len(payloads[_DATA]) != _DATA_LENGTH_BYTES + n_bands * _DOUBLE_BYTES:
        raise ValueError("it is damaged: its header and its data disagree on the number of points.")

    first_band, last_band = read_array(payloads[_RANGE], "<f8", 2)
    values = read_array(payloads[_DATA], "<f8", n_bands, _DATA_LENGTH_BYTES).copy()
    bands = np.linspace(first_band, last_band, n_bands)
    x_label = decode_string(payloads.get(_X_LABEL, b"")[_TEXT_LENGTH_BYTES:])
    y_label = decode_string(payloads.get(_Y_LABEL, b"")[_TEXT_LENGTH_BYTES:])
    quantity, scale = parse_quantity(y_label)
    return Scans(values[np.newaxis], bands, [path.stem], unit_named(x_label), quantity, scale)


def _payloads(data: bytes) -> dict[int, bytes]:
    """The content of the first block with each id. Containers are entered, not skipped."""
    payloads: dict[int, bytes] = {}
    offset = _FIRST_BLOCK_OFFSET
    while offset < len(data):
        block_id, length = read_record(data, _BLOCK_HEADER, offset).item()
        offset += _BLOCK_HEADER.itemsize
        if offset + length > len(data):
            raise ValueError("it is cut short or damaged: a block runs past its end.")
        if block_id != _CONTAINER:
            payloads.setdefault(block_id, data[offset + _TYPE_TAG_BYTES : offset + length])
            offset += length
    return payloads


def read_text_header(path: Path, options: ReadOptions) -> Scans:
    header, data_mark, body = path.read_bytes().partition(b"#DATA")
    if not data_mark:
        raise ValueError("it is cut short: no data follow its header.")
    _, _, graph_section = header.decode("latin-1").partition("#GR")
    x_label, y_label, factor, _, first_band, step, n_bands = graph_section.split()[:7]

    if b"ASCII" in header[:_FIRST_LINE_BYTES]:
        pairs = np.array(body.split(), float).reshape(int(n_bands), 2)
        bands, values = pairs.T
    else:
        values = read_array(body, "<i4", int(n_bands), offset=len(b"\r\n")) * float(factor)
        bands = float(first_band) + float(step) * np.arange(len(values))
    quantity, scale = parse_quantity(y_label)
    return Scans(values[np.newaxis], bands, [path.stem], unit_named(x_label), quantity, scale)
