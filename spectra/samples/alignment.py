"""Match the rows of tables by sample id."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.ids import POSITION, has_ids, id_columns, is_row_numbers
from spectra._utils.messages import format_list, warn
from spectra.core.frames import refuse_path, take_rows
from spectra.core.spectra import Spectra
from spectra.samples.columns import lab_columns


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


def _id_column(X: Any) -> pd.Index | None:
    """Where spectra have only row numbers for an index, their column named as an id."""
    if not is_row_numbers(ids_of(X)):
        return None
    table = lab_columns(X)
    name = next(id_columns(list(table.columns), 1), None)
    if name is None or table[name].hasnans:
        return None
    return pd.Index(table[name])


def _has_own_ids(table: Any) -> bool:
    return isinstance(table, pd.Series | pd.DataFrame) and not is_row_numbers(table.index)


def ids_to_match(X: Any, other: Any) -> pd.Index:
    """`ids_of(X)`, or its id column if that is what the index of `other` holds."""
    if _has_own_ids(other):
        column = _id_column(X)
        if column is not None and column.isin(other.index).any():
            return column
    return ids_of(X)


def sample_ids(X: Any, target: Any = None) -> pd.Index:
    """`ids_of(X)`, unless those are row numbers and an id column or the target's index shows replicates."""
    ids = ids_of(X)
    other_ids = _id_column(X)
    if other_ids is None and is_row_numbers(ids) and _has_own_ids(target) and len(target) == len(ids):
        other_ids = ids_of(target)
    if other_ids is not None and other_ids.has_duplicates:
        return other_ids
    return ids


def align(table: Any, ids: pd.Index, name: str) -> Any:
    """`table` with a row for each of `ids`: by id where both have ids, and else by position."""
    own_ids = ids_of(table)
    if own_ids.equals(ids):
        return table
    has_index = isinstance(table, pd.DataFrame | pd.Series | Spectra)
    are_comparable = (ids.name == POSITION) == (own_ids.name == POSITION)
    if has_index and are_comparable:
        wanted = ids.astype(str)
        given = own_ids.astype(str)
        if wanted.equals(given):
            return table
        missing = wanted.difference(given)
        extra = given.difference(wanted)
        both_have_ids = has_ids(own_ids) and has_ids(ids)
        if missing.empty and extra.empty:
            if is_row_numbers(own_ids) and is_row_numbers(ids) and not both_have_ids:
                warn(
                    f"The rows of {name} were put in order by their row numbers. To go by position, pass an "
                    "array."
                )
            return take_rows(table, _positions(table, given, wanted, name))
        if both_have_ids and not _is_slice_of_rows(own_ids, ids):
            raise _mismatch(name, missing, extra)
    if len(own_ids) != len(ids):
        raise ValueError(
            f"There are {len(ids)} samples, but {name} has {len(own_ids)} rows. Give one for each."
        )
    return table


def _mismatch(name: str, missing: pd.Index, extra: pd.Index) -> ValueError:
    problems = []
    if not missing.empty:
        problems.append(f"it lacks {format_list(missing)}")
    if not extra.empty:
        problems.append(f"it alone has {format_list(extra)}")
    return ValueError(
        f"The sample ids of {name} do not match: {', and '.join(problems)}. "
        "Keep the samples that all tables share, or pass an array to match by position."
    )


def _is_slice_of_rows(numbers: pd.Index, ids: pd.Index) -> bool:
    """Whether `numbers` are what is left of a plain Series once scikit-learn takes the rows with `ids`."""
    if len(numbers) != len(ids) or not is_row_numbers(numbers) or is_row_numbers(ids):
        return False
    numeric_ids = pd.to_numeric(ids, errors="coerce")
    if numeric_ids.hasnans:
        return bool(numbers.max() >= len(numbers))
    # Numbered samples could be meant by those numbers, unless none of them is its own.
    in_same_order = (numeric_ids.argsort() == numbers.argsort()).all()
    return in_same_order and not (numeric_ids == numbers).any()


def _positions(table: Any, given: pd.Index, wanted: pd.Index, name: str) -> Array:
    first = np.flatnonzero(~given.duplicated())
    if len(first) < len(given):
        cells = pd.DataFrame(np.asarray(table).reshape(len(given), -1), given).reset_index(names="id")
        ids_of_distinct_rows = cells.drop_duplicates()["id"]
        ambiguous = ids_of_distinct_rows[ids_of_distinct_rows.duplicated()].unique()
        if len(ambiguous):
            raise ValueError(
                f"Rows of {name} share the ids {format_list(ambiguous)} but differ, so they cannot be "
                "matched by "
                "id. Put the tables in the same order, or average the replicates."
            )
    return first[given[first].get_indexer(wanted)]
