"""MATLAB's .mat files of versions 5 to 7, through SciPy."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra.formats.stored.matlab_sizes import unpack_checked
from spectra.formats.stored.objects import Group, Matrix, Unreadable

_OPAQUE = Unreadable("MATLAB's tables, strings and categoricals must be saved as matrices or cell arrays")


def read(path: Path, encoding: str | None) -> Group:
    from scipy.io import loadmat
    from scipy.io.matlab import MatlabOpaque

    with warnings.catch_warnings():
        # SciPy gives every table and string the same name.
        warnings.filterwarnings("ignore", 'Duplicate variable name "None"')
        variables = loadmat(io.BytesIO(unpack_checked(path)))
    if "None" in variables and isinstance(variables["None"], MatlabOpaque):
        variables["an object"] = variables.pop("None")
    return _group({name: value for name, value in variables.items() if not name.startswith("__")})


def _group(values: dict[str, Any]) -> Group:
    return _group_of_members({name: _convert(value) for name, value in values.items()})


def _group_of_members(members: dict[str, Any]) -> Group:
    group = Group()
    for name, member in members.items():
        if isinstance(member, list):
            # The cells of a mixed cell array stand beside their neighbours, as an axis does in a DataSet.
            for number, cell in enumerate(member, start=1):
                group.add(f"{name}{{{number}}}", None if isinstance(cell, list) else cell)
        else:
            group.add(name, member)
    return group


def _convert(value: Any) -> Any:
    from scipy.io.matlab import MatlabFunction, MatlabOpaque

    if isinstance(value, MatlabOpaque):
        return _OPAQUE
    if isinstance(value, MatlabFunction) or not isinstance(value, np.ndarray) or not value.size:
        return None
    if value.dtype.names:
        return _struct(np.asarray(value).ravel(order="F"))
    if value.dtype.kind == "O":
        return _cells(value.ravel(order="F")) if _is_vector(value) else _each_cell(value.ravel(order="F"))
    if value.dtype.kind == "U":
        # The rows of a character matrix are padded with spaces.
        return pd.Series(np.char.strip(value.ravel()))
    if value.dtype.kind not in "biuf":
        return None
    # Whole numbers may be stored in the smallest type that holds them, and in either byte order.
    numbers = value.astype(float if value.dtype.kind == "f" else np.int64, copy=False)
    if _is_vector(numbers):
        return pd.Series(numbers.ravel())
    return Matrix(numbers) if numbers.ndim == 2 else None


def _is_vector(array: Array) -> bool:
    return array.size == max(array.shape)


def _struct(records: Any) -> Group:
    """A struct array has a record for each sample, so each field is stacked."""
    if len(records) == 1:
        return _group({name: records[0][name] for name in records.dtype.names})
    return _group_of_members({name: _cells(records[name]) for name in records.dtype.names})


def _each_cell(cells: Array) -> list[Any]:
    return [_convert(cell) for cell in cells]


def _cells(cells: Array) -> Any:
    """Single values make a vector, and vectors of one length a matrix. Anything else stays a list."""
    items = _each_cell(cells)
    filled = [item for item in items if item is not None]
    if not filled or not all(isinstance(item, pd.Series) for item in filled):
        return items
    lengths = {len(item) for item in filled}
    if lengths == {1}:
        return pd.Series([None if item is None else item.iloc[0] for item in items])
    if len(lengths) > 1 or len(filled) < len(items):
        return items
    # Each record may repeat the axis.
    if all(item.equals(items[0]) for item in items):
        return items[0]
    return Matrix(np.array(items))
