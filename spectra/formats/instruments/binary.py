"""Headers and numbers from a binary file, once it is clear that the file holds them."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array


def record_type(size: int, **fields: tuple[int, Any]) -> np.dtype:
    """A record of `size` bytes, from the offset and the NumPy type of each field that is wanted."""
    offsets, formats = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "offsets": offsets, "formats": formats, "itemsize": size})


def read_record(data: bytes, dtype: np.dtype, offset: int = 0) -> Any:
    if not 0 <= offset <= len(data) - dtype.itemsize:
        raise ValueError(f"it is cut short: a header at byte {offset:,} does not fit in {len(data):,} bytes.")
    return np.frombuffer(data, dtype, 1, offset)[0]


def read_array(data: bytes, dtype: Any, count: int, offset: int = 0) -> Array:
    # A header's own small integer types would overflow.
    count = int(count)
    offset = int(offset)
    end = offset + count * np.dtype(dtype).itemsize
    if count < 1 or offset < 0 or end > len(data):
        raise ValueError(
            f"it is cut short or damaged: {count:,} values should end at byte {end:,} of {len(data):,}."
        )
    return np.frombuffer(data, dtype, count, offset)


def decode_string(raw: bytes) -> str:
    """The text before the first zero byte."""
    return raw.partition(b"\0")[0].decode("latin-1").strip()
