"""Check the sizes that a .mat file declares, since SciPy allocates by them.

After its header, a file is a row of elements: a type, a count of bytes, and those bytes. An element of the
type "array" holds more elements: its flags, its dimensions, its name and its contents.
"""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from spectra.formats.limits import check_size, check_unpacked_size

_HEADER_BYTES = 128
_VERSION_AND_ORDER = slice(124, 128)
_HDF5_VERSIONS = (b"\x00\x02IM", b"\x02\x00MI")
_TAG_BYTES = 8
# The types of elements.
_ARRAY = 14
_COMPRESSED = 15
# The classes of arrays that store fewer values than their dimensions hold, or have no dimensions.
_SPARSE = 5
_OPAQUE = 17
# Cells and fields count as arrays.
_MAX_ARRAYS = 500_000
_MAX_DEPTH = 50
# This many packed bytes unpack to 16 MB at most.
_PACKED_AT_ONCE = 2**14


def unpack_checked(path: Path) -> bytes:
    """The same file without compression."""
    data = memoryview(path.read_bytes())
    version_and_order = bytes(data[_VERSION_AND_ORDER])
    if version_and_order in _HDF5_VERSIONS:
        raise ValueError("it is of version 7.3 (HDF5). Save it in MATLAB with save(file, '-v7').")
    order = "<" if version_and_order.endswith(b"IM") else ">"

    # Counted before anything is kept.
    n_unpacked = 0
    for piece in _unpacked_pieces(data, order):
        n_unpacked += len(piece)
        check_unpacked_size(n_unpacked, len(data))
    unpacked = b"".join(_unpacked_pieces(data, order))
    _check_arrays(memoryview(unpacked)[_HEADER_BYTES:], order)
    return unpacked


def _unpacked_pieces(data: memoryview, order: str) -> Iterator[bytes | memoryview]:
    yield data[:_HEADER_BYTES]
    for element_type, content in _elements(data[_HEADER_BYTES:], order):
        if element_type != _COMPRESSED:
            yield struct.pack(f"{order}2I", element_type, len(content))
            yield content
            continue
        unpacker = zlib.decompressobj()
        for start in range(0, len(content), _PACKED_AT_ONCE):
            yield unpacker.decompress(content[start : start + _PACKED_AT_ONCE])


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    offset = 0
    while offset + _TAG_BYTES <= len(data):
        element_type, n_bytes = struct.unpack_from(f"{order}2I", data, offset)
        # Up to four bytes fit into the tag itself, whose first word then holds their count too.
        n_bytes_in_tag, element_type = divmod(element_type, 2**16)
        start = offset + _TAG_BYTES
        if n_bytes_in_tag:
            yield element_type, data[start - 4 : start - 4 + n_bytes_in_tag]
            offset = start
            continue
        if not element_type or start + n_bytes > len(data):
            raise ValueError("it is cut short or damaged: a variable runs past its end.")
        yield element_type, data[start : start + n_bytes]
        padding = 0 if element_type == _COMPRESSED else -n_bytes % _TAG_BYTES
        offset = start + n_bytes + padding


def _check_arrays(data: memoryview, order: str) -> None:
    n_arrays = 0
    n_values = 0
    unopened = [(data, 0)]
    while unopened:
        parent, depth = unopened.pop()
        for element_type, content in _elements(parent, order):
            if element_type == _COMPRESSED:
                raise ValueError("it is damaged: it is compressed twice.")
            if element_type != _ARRAY:
                continue
            n_arrays += 1
            if n_arrays > _MAX_ARRAYS or depth > _MAX_DEPTH:
                raise ValueError(
                    f"it holds over {_MAX_ARRAYS:,} cells and fields, or over {_MAX_DEPTH} levels of them. "
                    "Save the spectra as one matrix."
                )
            if len(content):
                n_values += _count_values(content, order)
                check_size(1, n_values)
                unopened.append((content, depth + 1))


def _count_values(array: memoryview, order: str) -> int:
    parts = _elements(array, order)
    _, flags = next(parts)
    array_class = struct.unpack_from(f"{order}I", flags)[0] & 0xFF
    if array_class in (_SPARSE, _OPAQUE):
        return 0
    _, dimensions = next(parts)
    sizes = np.frombuffer(dimensions, f"{order}u4")
    n_values = sizes.prod(dtype=float)
    if n_values > len(array):
        raise ValueError(f"it is damaged: it declares {n_values:,.0f} values in {len(array):,} bytes.")
    return int(n_values)
