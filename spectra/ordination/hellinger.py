"""The Hellinger transform, for abundances and compositions."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from spectra._utils.arrays import Array, safe_divide
from spectra._utils.messages import quoted
from spectra.core.frames import frame_numbers


def hellinger(table: pd.DataFrame | ArrayLike) -> pd.DataFrame | Array:
    """Take the square root of each value's share of its row.

    This prepares abundances and compositions for `rda` and `varpart`. A row of zeros stays so.

    Parameters
    ----------
    table : DataFrame or array of shape (samples, variables)
        Counts or amounts. None may be negative or missing.

    Returns
    -------
    DataFrame or ndarray
        The transformed values: a DataFrame with the same labels if `table` is one.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.hellinger([[9, 16]])
    array([[0.6, 0.8]])
    """
    frame = pd.DataFrame(table)
    values = frame_numbers(frame)
    _refuse_negative_or_missing(values, frame)

    row_totals = values.sum(axis=1, keepdims=True)
    shares = safe_divide(values, row_totals)
    transformed = np.sqrt(shares)
    if isinstance(table, pd.DataFrame):
        return pd.DataFrame(transformed, index=frame.index, columns=frame.columns)
    return transformed


def _refuse_negative_or_missing(values: Array, frame: pd.DataFrame) -> None:
    invalid = (values < 0) | np.isnan(values)
    if invalid.any():
        row, column = np.argwhere(invalid)[0]
        raise ValueError(
            f"hellinger needs values of 0 or above, but sample {quoted(frame.index[row])} has "
            f"{values[row, column]:g} for {quoted(frame.columns[column])}. Correct it or leave the sample "
            "out."
        )
