"""Match the rows of tables by sample id."""

from typing import Any

import numpy as np
import pandas as pd

from spectra.core.arrays import Array
from spectra.core.containers import band_columns, holds_spectra, refuse_path, take_rows
from spectra.core.ids import POSITION, has_ids, id_column_among, is_row_numbers
from spectra.core.messages import listing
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


def sample_ids(X: Any, target: Any = None) -> pd.Index:
    """`ids_of(X)`, unless those are mere row numbers and an id column or the target's index shows
    replicates.
    """
    ids = ids_of(X)
    if not is_row_numbers(ids):
        return ids
    table = X.samples if isinstance(X, Spectra) else X if holds_spectra(X) else pd.DataFrame()
    if (name := id_column_among([label for label in table.columns if isinstance(label, str)])) is not None:
        others = pd.Index(table[name])
    elif (
        isinstance(target, pd.Series | pd.DataFrame)
        and len(target) == len(ids)
        and not is_row_numbers(target.index)
    ):
        others = ids_of(target)
    else:
        return ids
    return others if others.has_duplicates and not others.hasnans else ids


def predictors(X: Any, *names: Any) -> Any:
    """`X` without what must not predict: the target and the groups or, for spectra, all but the bands."""
    if isinstance(X, Spectra):
        return X.replace(samples=X.samples.set_axis(sample_ids(X)))
    if not isinstance(X, pd.DataFrame):
        return X
    if holds_spectra(X) and (columns := band_columns(X)):
        return X.iloc[:, columns.positions].set_axis(sample_ids(X))
    return X.drop(columns=[name for one in names for name in _columns_meant(X, one)], errors="ignore")


def _columns_meant(X: pd.DataFrame, given: Any) -> list[Any]:
    """The columns that `given` names, or of which it is a copy."""
    if isinstance(given, pd.Series | pd.DataFrame):
        copies = [(name, column) for name, column in pd.DataFrame(given).items() if name in X]
        return [name for name, column in copies if X[name].sort_index().equals(column.sort_index())]
    if isinstance(given, np.ndarray) and given.shape == (len(X),) and given.dtype.kind in "if":
        numbers = X.select_dtypes("number")
        same = np.isclose(
            numbers.to_numpy(float, na_value=np.nan), given[:, None], rtol=0, atol=0, equal_nan=True
        )
        return list(numbers.columns[same.all(axis=0)]) if X.shape[1] > 1 else []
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
            return take_rows(table, _positions(table, given, wanted, name))
        if has_ids(own) and has_ids(ids):
            parts = [f"it lacks {listing(absent)}"] * (not absent.empty)
            parts += [f"it alone has {listing(extra)}"] * (not extra.empty)
            raise ValueError(
                f"The sample ids of {name} do not match: {', and '.join(parts)}. "
                "Keep the samples that all tables share, or pass an array to match by position."
            )
    if len(own) != len(ids):
        raise ValueError(f"There are {len(ids)} samples, but {name} has {len(own)} rows. Give one for each.")
    return table


def _positions(table: Any, given: pd.Index, wanted: pd.Index, name: str) -> Array:
    first = np.flatnonzero(~given.duplicated())
    if len(first) < len(given):
        cells = (
            pd.DataFrame(np.asarray(table).reshape(len(given), -1)).set_axis(given).reset_index(names="id")
        )
        distinct = cells.drop_duplicates()["id"]
        if distinct.duplicated().any():
            raise ValueError(
                f"Rows of {name} share the ids {listing(distinct[distinct.duplicated()].unique())} but "
                "differ, so they cannot be matched by id. Put the tables in the same order, or average the "
                "replicates."
            )
    return first[given[first].get_indexer(wanted)]
