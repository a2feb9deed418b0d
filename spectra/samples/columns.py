"""The lab columns that go with spectra, and how to find one by its name."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.ids import id_key, spelled_alike
from spectra._utils.messages import unknown_column
from spectra.bands.headers import MANY_BANDS
from spectra.core.frames import LabValues, band_columns, frame_numbers, holds_spectra
from spectra.core.spectra import Spectra

# With fewer different values than this, equal ones are no sign of anything.
MIN_DISTINCT_VALUES = 10
_N_TRIAL_ROWS = 20


def lab_columns(X: Any) -> pd.DataFrame:
    """The columns that go with spectra; none for other tables."""
    if isinstance(X, Spectra):
        return X.samples
    bands = band_columns(X) if holds_spectra(X) else None
    if bands is None:
        return pd.DataFrame()
    return X.iloc[:, np.delete(np.arange(X.shape[1]), bands.positions)]


def is_column_names(given: Any, X: Any) -> bool:
    """Whether `given` is a list of names of columns, rather than a value for each row of `X`."""
    if not isinstance(given, list | tuple) or not given or not isinstance(X, Spectra | pd.DataFrame):
        return False
    if not all(isinstance(name, str) for name in given):
        return False
    table = X.samples if isinstance(X, Spectra) else X
    return len(given) != len(X) or all(name in table for name in given)


def named_column(X: Any, name: str) -> pd.Series:
    table = X.samples if isinstance(X, Spectra) else LabValues.behind(X, name)
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"An array has no column {name!r}. Pass the values themselves.")
    if name in table:
        return table[name]
    if name == table.index.name:
        return table.index.to_series()
    names = [label for label in table.columns if isinstance(label, str) and not label[:1].isdigit()]
    raise unknown_column(name, names)


def resolve_names(given: Any, X: Any) -> Any:
    """The column or columns that `given` names, or else `given` itself."""
    if isinstance(given, str):
        return named_column(X, given)
    if is_column_names(given, X):
        return pd.concat([named_column(X, name) for name in given], axis=1)
    return given


def measurements_among(columns: Iterable[pd.Series]) -> list[pd.Series]:
    """The columns of numbers that take many values."""
    numeric = [column for column in columns if column.dtype.kind in "iuf"]
    return [column for column in numeric if column.nunique() >= MIN_DISTINCT_VALUES]


def spectral_values(X: Any) -> Array | None:
    """The values of `X`, if they are spectra or a bare array that is wide enough to be."""
    if isinstance(X, Spectra):
        return X.values
    if isinstance(X, np.ndarray):
        is_wide = X.ndim == 2 and X.shape[1] >= MANY_BANDS
        return X if is_wide and X.dtype.kind == "f" and (X[:_N_TRIAL_ROWS] % 1).any() else None
    bands = band_columns(X) if holds_spectra(X) else None
    if bands is None:
        return None
    return frame_numbers(X.iloc[:, bands.positions[np.argsort(bands.bands)]])


def normalised_labels(labels: Array) -> Array:
    """The labels, with "Farm 1" and "farm1" spelled as one."""
    if labels.dtype.kind not in "OU":
        return labels
    codes, names = pd.factorize(labels)
    if not spelled_alike(names):
        return labels
    keys = np.array([*(id_key(name) for name in names), None], object)
    return keys[codes]
