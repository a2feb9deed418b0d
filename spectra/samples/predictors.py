"""Keep the target and the groups from predicting."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.messages import format_list, warn
from spectra.core.frames import band_columns, holds_spectra
from spectra.core.spectra import Spectra
from spectra.samples.alignment import sample_ids
from spectra.samples.columns import is_column_names


def predictors(X: Any, target: Any, groups: Any = None) -> Any:
    """`X` without the target and the groups or, for a DataFrame of spectra, without all but the bands."""
    if isinstance(X, Spectra):
        return X.replace(samples=X.samples.set_axis(sample_ids(X)))
    if not isinstance(X, pd.DataFrame):
        return X
    bands = band_columns(X) if holds_spectra(X) else None
    if bands is not None:
        return X.iloc[:, bands.positions].set_axis(sample_ids(X))
    X = X.drop(columns=_columns_meant(X, target) + _columns_meant(X, groups), errors="ignore")
    copies = _copies_of(X, target)
    if 0 < len(copies) < X.shape[1]:
        warn(f"The column {format_list(copies)} is the target itself, and is not used to predict it.")
        return X.drop(columns=copies)
    return X


def _columns_meant(X: pd.DataFrame, given: Any) -> list[Any]:
    """The columns that `given` names, or that it was taken from."""
    if isinstance(given, pd.Series | pd.DataFrame):
        namesakes = [(name, column) for name, column in pd.DataFrame(given).items() if name in X]
        return [name for name, column in namesakes if X[name].sort_index().equals(column.sort_index())]
    if is_column_names(given, X):
        return list(given)
    return [given] if isinstance(given, str) else []


def _copies_of(X: pd.DataFrame, target: Any) -> list[Any]:
    """The columns that equal a target that was given as an array."""
    if not isinstance(target, np.ndarray) or target.shape != (len(X),) or target.dtype.kind not in "if":
        return []
    numbers = X.select_dtypes("number")
    is_equal = np.isclose(
        numbers.to_numpy(float, na_value=np.nan), target[:, None], rtol=0, atol=0, equal_nan=True
    )
    return list(numbers.columns[is_equal.all(axis=0)])
