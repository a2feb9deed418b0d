"""Notice a file whose end is zeros, as an interrupted copy or a full card leaves it."""

from pathlib import Path

import numpy as np

from spectra._utils.arrays import count_leading
from spectra._utils.messages import warn
from spectra.formats.scans import Scans

# A measured spectrum can end in a zero or two.
_MIN_BLANK_VALUES = 4
_MIN_BYTES_PER_VALUE = 2
# Some programs pad a spectrum with zeros beyond the detector's range, but not this share of the file.
_MAX_PADDED_SHARE = 0.25


def check_zero_fill(path: Path, scans: Scans) -> None:
    """Refuse the file, or add a warning, if the zeros at its end reach into its last spectrum."""
    last_value = scans.values[-1, -1]
    if last_value != 0 and not np.isnan(last_value):
        return
    # A ratio to a reference of zeros is NaN.
    is_blank = np.nan_to_num(scans.values.ravel()) == 0
    n_blank = count_leading(is_blank[::-1])
    data = path.read_bytes()
    n_zero_bytes = len(data) - len(data.rstrip(b"\0"))
    if n_blank < _MIN_BLANK_VALUES or n_zero_bytes < _MIN_BYTES_PER_VALUE * _MIN_BLANK_VALUES:
        return
    if n_zero_bytes > _MAX_PADDED_SHARE * len(data):
        raise ValueError(
            f"it is damaged: the last {n_zero_bytes:,} of its {len(data):,} bytes are zeros. "
            "Copy it from the instrument again."
        )
    message = f"'{path.name}' ends in zeros, which blank its last {n_blank:,} values. It may be damaged."
    scans.notes += (warn(message),)
