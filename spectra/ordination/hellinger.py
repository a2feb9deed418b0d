"""The Hellinger transform, for abundances and compositions."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import safe_divide
from spectra._utils.messages import quoted
from spectra.core.frames import frame_numbers


def hellinger(table: Any) -> Any:
    """The square root of each value's share of its row. A row of zeros stays so.

    >>> hellinger([[9, 16]])
    array([[0.6, 0.8]])
    """
    frame = pd.DataFrame(table)
    values = frame_numbers(frame)
    if (bad := ~(values >= 0)).any():
        row, column = np.argwhere(bad)[0]
        raise ValueError(
            f"hellinger needs values of 0 or above, but sample {quoted(frame.index[row])} has "
            f"{values[row, column]:g} for {quoted(frame.columns[column])}. Correct it or leave the sample "
            "out."
        )
    result = np.sqrt(safe_divide(values, values.sum(axis=1, keepdims=True)))
    return pd.DataFrame(result, frame.index, frame.columns) if isinstance(table, pd.DataFrame) else result
