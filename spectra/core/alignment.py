"""Match the rows of tables by sample id."""

from typing import Any

import numpy as np
import pandas as pd

from spectra.core.arrays import Array
from spectra.core.containers import take_rows
from spectra.core.messages import listing
from spectra.core.spectra import Spectra


def ids_of(table: Any) -> pd.Index:
    """A table's sample ids, or its row numbers where it has none."""
    if isinstance(table, Spectra):
        return table.samples.index
    if isinstance(table, pd.DataFrame | pd.Series):
        return table.index.to_flat_index()
    shape = table.shape if hasattr(table, "shape") else np.asarray(table).shape
    if not shape:
        raise ValueError(f"Expected a table or a column with a row for each sample, but got {table!r}.")
    return pd.RangeIndex(shape[0])


def has_ids(ids: pd.Index) -> bool:
    return not ids.equals(pd.RangeIndex(len(ids)))


def align(table: Any, ids: pd.Index, name: str) -> Any:
    """`table` with a row for each of `ids`: by id where both have ids, and else by position."""
    own = ids_of(table)
    if own.equals(ids):
        return table
    if isinstance(table, pd.DataFrame | pd.Series | Spectra):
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
