"""Which block of an OPUS file is the spectrum."""

import struct

import numpy as np
import pytest

import spectra as sp
from tests.formats.instruments.made_files import VALUES
from tests.helpers import close

# The bits of a block's type.
ABSORBANCE = 3 | 3 << 2 | 4 << 10
STATUS = 1 << 4
DERIVATIVE = 1 << 17
COMPACT = 4 << 19
DIRECTORY = 13 << 10


def status(values):
    data = b"NPT\0" + struct.pack("<2hi", 0, 2, len(values))
    numbers = {"FXV": 1000, "LXV": 4000, "CSF": 1, "MNY": values.min(), "MXY": values.max()}
    for key, number in numbers.items():
        data += key.encode() + b"\0" + struct.pack("<2hd", 1, 4, number)
    for key, text in {"DXU": b"WN", "DAT": b"01/02/2020", "TIM": b"10:11:12"}.items():
        data += key.encode() + b"\0" + struct.pack("<2h12s", 2, 6, text)
    return data + b"END\0\0\0\0\0"


def write_opus(path, *spectra):
    blocks = []
    for block_type, values in spectra:
        preamble = bytes(range(16)) if block_type & COMPACT else b""
        blocks.append((block_type, preamble + values.astype("<f4").tobytes()))
        blocks.append((block_type | STATUS, status(values)))
    n_blocks = len(blocks) + 1
    data = b"\n\n\xfe\xfe" + struct.pack("<d3i", 920622, 24, n_blocks, n_blocks)
    data += struct.pack("<3i", DIRECTORY, 3 * n_blocks, 24)
    offset = 24 + 12 * n_blocks
    for block_type, content in blocks:
        data += struct.pack("<3i", block_type, len(content) // 4, offset)
        offset += len(content)
    path.write_bytes(data + b"".join(content for _, content in blocks))
    return path


def test_a_later_derivative_is_not_the_spectrum(tmp_path):
    path = write_opus(tmp_path / "a.0", (ABSORBANCE, VALUES), (ABSORBANCE | DERIVATIVE, np.gradient(VALUES)))
    close(sp.read(path), [VALUES])


def test_a_derivative_alone_is_refused(tmp_path):
    with pytest.raises(sp.ReadError, match="derivative"):
        sp.read(write_opus(tmp_path / "a.0", (ABSORBANCE | DERIVATIVE, VALUES)))


def test_a_compact_block_is_read(tmp_path):
    close(sp.read(write_opus(tmp_path / "a.0", (ABSORBANCE | COMPACT, VALUES))), [VALUES])


def test_an_earlier_spectrum_does_not_stand_in_for_one_lost_to_zeros(tmp_path):
    path = write_opus(tmp_path / "a.0", (ABSORBANCE, VALUES), (ABSORBANCE, 2 * VALUES))
    data = path.read_bytes()
    path.write_bytes(data[:-300] + bytes(300))
    with pytest.raises(sp.ReadError, match="zeros"):
        sp.read(path)
