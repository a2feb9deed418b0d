"""Match the rows of tables by sample id."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.ids import POSITION, has_ids, id_columns, is_row_numbers
from spectra._utils.messages import format_list, warn
from spectra.core.frames import band_columns, holds_spectra, refuse_path, take_rows
from spectra.core.spectra import Spectra


def ids_of(table: Any) -> pd.Index:
    """A table's sample ids, or its row numbers where it has none."""
    if isinstance(table, Spectra):
        return table.samples.index
    if isinstance(table, pd.DataFrame | pd.Series):
        return table.index.to_flat_index()
    refuse_path(table, "This")
    shape = table.shape if hasattr(table, "shape") else np.asarray(table).shape
    if not shape:
        raise ValueError(f"Expected a table or a column with a row for each sample, but got {table!r}.")
    return pd.RangeIndex(shape[0], name=POSITION)


def lab_columns(X: Any) -> pd.DataFrame:
    """The columns that go with spectra; none for other tables."""
    if isinstance(X, Spectra):
        return X.samples
    bands = band_columns(X) if holds_spectra(X) else None
    return X.iloc[:, np.delete(np.arange(X.shape[1]), bands.positions)] if bands else pd.DataFrame()


def _id_column(X: Any) -> pd.Index | None:
    """Where spectra have only row numbers for an index, their column named as an id."""
    if not is_row_numbers(ids_of(X)):
        return None
    table = lab_columns(X)
    name = next(id_columns(list(table.columns), sureness=1), None)
    return None if name is None or table[name].hasnans else pd.Index(table[name])


def ids_to_match(X: Any, other: Any) -> pd.Index:
    """`ids_of(X)`, or its id column if that is what the index of `other` holds."""
    if isinstance(other, pd.Series | pd.DataFrame) and not is_row_numbers(other.index):
        column = _id_column(X)
        if column is not None and column.isin(other.index).any():
            return column
    return ids_of(X)


def sample_ids(X: Any, target: Any = None) -> pd.Index:
    """`ids_of(X)`, unless those are row numbers and an id column or the target's index shows replicates."""
    ids, others = ids_of(X), _id_column(X)
    if others is None and is_row_numbers(ids) and isinstance(target, pd.Series | pd.DataFrame):
        others = None if is_row_numbers(target.index) or len(target) != len(ids) else ids_of(target)
    return others if others is not None and others.has_duplicates else ids


def predictors(X: Any, target: Any, groups: Any = None) -> Any:
    """`X` without what must not predict: the target and the groups or, for spectra, all but the bands."""
    if isinstance(X, Spectra):
        return X.replace(samples=X.samples.set_axis(sample_ids(X)))
    if not isinstance(X, pd.DataFrame):
        return X
    if holds_spectra(X) and (columns := band_columns(X)):
        return X.iloc[:, columns.positions].set_axis(sample_ids(X))
    X = X.drop(columns=_columns_meant(X, target) + _columns_meant(X, groups), errors="ignore")
    if isinstance(target, np.ndarray) and target.shape == (len(X),) and target.dtype.kind in "if":
        numbers = X.select_dtypes("number")
        same = np.isclose(numbers.to_numpy(float, na_value=np.nan), target[:, None], 0, 0, equal_nan=True)
        if 0 < len(copies := numbers.columns[same.all(axis=0)]) < X.shape[1]:
            warn(f"The column {format_list(copies)} is the target itself, and is not used to predict it.")
            return X.drop(columns=copies)
    return X


def _columns_meant(X: pd.DataFrame, given: Any) -> list[Any]:
    """The columns that `given` names, or that it was taken from."""
    if isinstance(given, pd.Series | pd.DataFrame):
        copies = [(name, column) for name, column in pd.DataFrame(given).items() if name in X]
        return [name for name, column in copies if X[name].sort_index().equals(column.sort_index())]
    listed = given if isinstance(given, list | tuple) and len(given) != len(X) else [given]
    return [name for name in listed if isinstance(name, str)]


def align(table: Any, ids: pd.Index, name: str) -> Any:
    """`table` with a row for each of `ids`: by id where both have ids, and else by position."""
    own = ids_of(table)
    if own.equals(ids):
        return table
    if isinstance(table, pd.DataFrame | pd.Series | Spectra) and (ids.name == POSITION) == (
        own.name == POSITION
    ):
        wanted, given = ids.astype(str), own.astype(str)
        if wanted.equals(given):
            return table
        absent, extra = wanted.difference(given), given.difference(wanted)
        if absent.empty and extra.empty:
            if is_row_numbers(own) and is_row_numbers(ids) and not (has_ids(own) and has_ids(ids)):
                warn(
                    f"The rows of {name} were put in order by their row numbers. To go by position, pass an "
                    "array."
                )
            return take_rows(table, _positions(table, given, wanted, name))
        if has_ids(own) and has_ids(ids) and not _is_slice_of_rows(own, ids):
            parts = [f"it lacks {format_list(absent)}"] * (not absent.empty)
            parts += [f"it alone has {format_list(extra)}"] * (not extra.empty)
            raise ValueError(
                f"The sample ids of {name} do not match: {', and '.join(parts)}. "
                "Keep the samples that all tables share, or pass an array to match by position."
            )
    if len(own) != len(ids):
        raise ValueError(f"There are {len(ids)} samples, but {name} has {len(own)} rows. Give one for each.")
    return table


def _is_slice_of_rows(numbers: pd.Index, ids: pd.Index) -> bool:
    """Whether `numbers` are what scikit-learn leaves of a plain Series when it takes the rows that have
    `ids`.
    """
    if len(numbers) != len(ids) or not is_row_numbers(numbers) or is_row_numbers(ids):
        return False
    numeric = pd.to_numeric(ids, errors="coerce")
    if numeric.hasnans:
        return bool(numbers.max() >= len(numbers))
    # Numbered samples could be meant by those numbers, unless none of them is its own.
    return not (numeric == numbers).any() and (numeric.argsort() == numbers.argsort()).all()


def _positions(table: Any, given: pd.Index, wanted: pd.Index, name: str) -> Array:
    first = np.flatnonzero(~given.duplicated())
    if len(first) < len(given):
        cells = (
            pd.DataFrame(np.asarray(table).reshape(len(given), -1)).set_axis(given).reset_index(names="id")
        )
        distinct = cells.drop_duplicates()["id"]
        if distinct.duplicated().any():
            raise ValueError(
                f"Rows of {name} share the ids {format_list(distinct[distinct.duplicated()].unique())} but "
                "differ, so they cannot be matched by id. Put the tables in the same order, or average the "
                "replicates."
            )
    return first[given[first].get_indexer(wanted)]
