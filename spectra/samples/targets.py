"""The lab values that a model is to predict."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, quoted
from spectra._utils.missing import detection_limit, limit_column, upper_limit, upper_limit_column
from spectra.core.frames import frame_numbers
from spectra.core.spectra import Spectra
from spectra.quality.missing_codes import plain_codes
from spectra.samples.alignment import align, ids_of, ids_to_match
from spectra.samples.columns import lab_columns, resolve_names
from spectra.samples.upper_limits import values_above_limits

_TRANSFORMS: dict[str, Callable[[Array], Array]] = {
    "log10({})": np.log10,
    "ln({})": np.log,
    "ln(1 + {})": np.log1p,
    "sqrt({})": np.sqrt,
}


@dataclass
class Target:
    """`values` has an entry for each row, or a column for each of several `names`. NaN is a missing value.

    Where `is_below_limit`, the value is half of the detection limit. Where `is_above_limit`, it is an
    estimate of the median above that limit.
    """

    values: Array
    names: list[Any]
    is_below_limit: Array
    is_above_limit: Array

    @property
    def columns(self) -> Array:
        return self.values.reshape(len(self.values), len(self.names))

    @property
    def has_value(self) -> Array:
        return np.asarray(~np.isnan(self.columns).any(axis=1))

    def as_series(self) -> list[pd.Series]:
        return [pd.Series(column, name=name) for column, name in zip(self.columns.T, self.names, strict=True)]


def find_target(X: Any, target: Any, *, allow_codes: bool = False) -> Target:
    """Resolve a column name, a list of names, or values, against the rows of `X`.

    Codes such as -99 are refused, unless the caller deals with them itself.
    """
    if target is None:
        raise ValueError(
            "This requires y to be passed, but the target y is None. Give a column name or values."
        )
    ids = ids_of(X)
    target = resolve_names(target, X)
    target = _as_pandas(align(target, ids_to_match(X, target), "the target"))
    is_one_column = isinstance(target, pd.Series)
    lab = lab_columns(X)
    columns = [target] if is_one_column else [column for _, column in target.items()]

    names = []
    values = np.empty((len(ids), len(columns)))
    is_below_limit = np.zeros(values.shape, bool)
    is_above_limit = np.zeros(values.shape, bool)
    for number, column in enumerate(columns):
        found = _read_column(column.set_axis(ids), lab)
        _refuse_missing_codes(found, ids, allow_codes)
        names += found.names
        values[:, number] = found.values
        is_below_limit[:, number] = found.is_below_limit
        is_above_limit[:, number] = found.is_above_limit
    return Target(
        values[:, 0] if is_one_column else values,
        names,
        np.asarray(is_below_limit.any(axis=1)),
        np.asarray(is_above_limit.any(axis=1)),
    )


def _read_column(column: pd.Series, lab: pd.DataFrame) -> Target:
    """One column under its true name, with stand-ins for the values beyond a limit."""
    upper_limits = np.full(len(column), np.nan)
    limits = np.full(len(column), np.nan)
    if column.dtype.kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan)
    else:
        limits = np.array([detection_limit(cell) for cell in column])
        upper_limits = np.array([upper_limit(cell) for cell in column])
        values = frame_numbers(column.mask((limits >= 0) | (upper_limits >= 0)).to_frame())[:, 0]
    name = column.name
    if name in lab and getattr(lab[name], "dtype", np.dtype(object)).kind in "iuf":
        name = _true_name(name, values, lab[name].to_numpy(float, na_value=np.nan))
    if limit_column(name) in lab:
        limits = np.fmin(limits, lab[limit_column(name)].to_numpy(float, na_value=np.nan))
    is_below_limit = (limits >= 0) & (np.isnan(values) | (values == limits / 2))
    values = np.where(is_below_limit, limits / 2, values)

    if upper_limit_column(name) in lab:
        upper_limits = np.fmin(upper_limits, lab[upper_limit_column(name)].to_numpy(float, na_value=np.nan))
    stand_ins = values_above_limits(values, upper_limits)
    is_above_limit = ~np.isnan(stand_ins)
    return Target(np.where(is_above_limit, stand_ins, values), [name], is_below_limit, is_above_limit)


def _true_name(name: Any, values: Array, lab_values: Array) -> Any:
    """pandas keeps a column's name through np.log10 and the like, and labels would then mislead."""
    in_both = ~np.isnan(values) & ~np.isnan(lab_values)
    values = values[in_both]
    lab_values = lab_values[in_both]
    is_only_corrected = np.count_nonzero(values == lab_values) >= len(values) / 2
    if is_only_corrected:
        return name
    for label, function in _TRANSFORMS.items():
        with np.errstate(all="ignore"):
            if np.allclose(function(lab_values), values):
                return label.format(name)
    return f"f({name})"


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


def _refuse_missing_codes(column: Target, ids: pd.Index, allow_codes: bool) -> None:
    is_code = np.isinf(column.values)
    if not allow_codes:
        is_code |= plain_codes(column.values)
    if not is_code.any():
        return
    first, *others = np.flatnonzero(is_code)
    message = (
        f"Sample {quoted(ids[first])} has {column.values[first]:g} for {quoted(column.names[0])}, "
        "which is no measurement. Replace it with NaN to leave the sample out."
    )
    if others:
        message += f" The same goes for {format_list(ids[others])}."
    raise ValueError(message)
