"""The lab values that a model is to predict."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import quoted
from spectra._utils.missing import MISSING_CODES
from spectra.core.frames import frame_numbers
from spectra.core.spectra import Spectra
from spectra.samples.alignment import align, ids_of, ids_to_match
from spectra.samples.columns import resolve_names


@dataclass
class Target:
    """`values` has an entry for each row, or a column for each of several `names`. NaN is a missing value."""

    values: Array
    names: list[Any]

    @property
    def columns(self) -> Array:
        return self.values.reshape(len(self.values), len(self.names))

    @property
    def has_value(self) -> Array:
        return np.asarray(~np.isnan(self.columns).any(axis=1))

    def as_series(self) -> list[pd.Series]:
        return [pd.Series(column, name=name) for column, name in zip(self.columns.T, self.names, strict=True)]


def find_target(X: Any, target: Any) -> Target:
    """Resolve a column name, a list of names, or values, against the rows of `X`."""
    if target is None:
        raise ValueError(
            "This requires y to be passed, but the target y is None. Give a column name or values."
        )
    ids = ids_of(X)
    target = resolve_names(target, X)
    target = _as_pandas(align(target, ids_to_match(X, target), "the target"))
    is_one_column = isinstance(target, pd.Series)
    names = [target.name] if is_one_column else list(target.columns)
    if is_one_column and target.dtype == np.float64:
        values = target.to_numpy()[:, None]
    else:
        values = frame_numbers(pd.DataFrame(target).set_axis(ids).set_axis(names, axis=1))
    _refuse_missing_codes(values, names, ids)
    return Target(values[:, 0] if is_one_column else values, names)


def _as_pandas(target: Any) -> pd.Series | pd.DataFrame:
    if isinstance(target, Spectra):
        return target.to_frame(samples=False)
    if isinstance(target, pd.Series) and target.name is None:
        return target.rename("y")
    if isinstance(target, pd.Series | pd.DataFrame):
        return target
    values = np.asarray(target)
    if np.iscomplexobj(values):
        raise ValueError("Complex data not supported: the target must hold real numbers.")
    if values.ndim == 1:
        return pd.Series(values, name="y")
    return pd.DataFrame(values, columns=[f"y{column + 1}" for column in range(values.shape[1])])


def _refuse_missing_codes(values: Array, names: list[Any], ids: pd.Index) -> None:
    is_code = np.isinf(values) | np.isin(values, MISSING_CODES)
    if is_code.any():
        row, column = np.argwhere(is_code)[0]
        raise ValueError(
            f"Sample {quoted(ids[row])} has {values[row, column]:g} for {quoted(names[column])}, "
            "which is no measurement. Replace it with NaN to leave the sample out."
        )
