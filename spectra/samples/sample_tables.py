"""Several tables about the same samples, aligned by id and turned into centred matrices."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, centred, first_rows, group_means
from spectra._utils.codes import codes_of
from spectra._utils.ids import POSITION, has_ids
from spectra._utils.messages import format_list
from spectra.core.spectra import Spectra
from spectra.samples.alignment import align, ids_of, sample_ids
from spectra.samples.columns import resolve_names, spectral_values
from spectra.samples.design import Design
from spectra.samples.group_search import find_groups
from spectra.samples.grouping import Grouping, group_codes
from spectra.samples.replicates import find_replicates
from spectra.samples.training_rows import averaging_note, require_same_in_replicates

_MIN_SAMPLES = 3


@dataclass
class Table:
    design: Design
    deviations: Array


class SampleTables:
    """`tables` has a row for each sample: replicate scans are averaged.

    Beside Spectra, a column name or a list of names stands for those columns of their `.samples`.
    """

    def __init__(self, tables: dict[str, Any]) -> None:
        self._spectra = next((table for table in tables.values() if isinstance(table, Spectra)), None)
        tables = {name: self._resolved(table, name) for name, table in tables.items() if table is not None}
        self._row_ids = _leading_ids(tables)
        tables = {name: align(table, self._row_ids, name) for name, table in tables.items()}

        repeating_ids = (ids for ids in map(sample_ids, tables.values()) if ids.has_duplicates)
        ids = next(repeating_ids, self._row_ids)
        grouping = _grouping_of(tables, ids)
        self._sample_codes = grouping.sample_codes
        self.ids = ids[first_rows(self._sample_codes)]
        if len(self.ids) < _MIN_SAMPLES:
            raise ValueError(
                f"Too few samples: at least {_MIN_SAMPLES} are needed, but there are {len(self.ids)}."
            )

        self.tables = {name: self._table(table, name) for name, table in tables.items()}
        self.notes = grouping.notes(held_out=False)
        if len(self.ids) < len(ids):
            self.notes += (averaging_note(len(ids), len(self.ids)),)

    def _resolved(self, table: Any, name: str) -> Any:
        if isinstance(table, str) and self._spectra is None:
            raise ValueError(
                f"{name} is the name {table!r}, but names work only beside Spectra. Pass the column itself."
            )
        table = resolve_names(table, self._spectra)
        if isinstance(table, Spectra | pd.DataFrame | pd.Series):
            return table
        values = np.asarray(table)
        return pd.Series(values, ids_of(values), name=name) if values.ndim == 1 else values

    def _table(self, table: Any, name: str) -> Table:
        if isinstance(table, pd.DataFrame | pd.Series):
            table = table.set_axis(self._row_ids)
        design, values = Design.learn(table, name)
        if len(self.ids) < len(values):
            if spectral_values(table) is None:
                require_same_in_replicates(values, self._sample_codes, self._row_ids, name)
            values = group_means(values, self._sample_codes)
        return Table(design, centred(values))

    def numbers(self, name: str) -> Table:
        """A table that must hold measurements only."""
        table = self.tables[name]
        if table.design.factors:
            raise ValueError(
                f"{name} must hold numbers, but {format_list(table.design.factors)} holds text. Leave it "
                "out, "
                "or make it the index."
            )
        if not table.deviations.any():
            raise ValueError(f"{name} is constant, so there is no variance to explain.")
        return table

    def blocks(self, blocks: Any) -> Array:
        """A code for each sample; all the same where there are no blocks."""
        if blocks is None:
            return np.zeros(len(self.ids), int)
        codes = group_codes(align(self._resolved(blocks, "blocks"), self._row_ids, "blocks"))
        lacking = self._row_ids[codes < 0].unique()
        if len(lacking):
            raise ValueError(f"The samples {format_list(lacking)} have no block. Give each one.")
        require_same_in_replicates(codes[:, None], self._sample_codes, self._row_ids, "blocks")
        return codes[first_rows(self._sample_codes)]


def _leading_ids(tables: dict[str, Any]) -> pd.Index:
    """The ids to which all tables are matched: those of the longest table that has any."""
    indexes = {name: ids_of(table) for name, table in tables.items()}
    if any(ids.name == POSITION for ids in indexes.values()):
        _require_one_order(indexes)
    with_ids = [ids for ids in indexes.values() if has_ids(ids)]
    return max(with_ids, key=len, default=next(iter(indexes.values())))


def _grouping_of(tables: dict[str, Any], ids: pd.Index) -> Grouping:
    """Scans of one sample must agree in every table but that of the spectra."""
    spectra = next((table for table in tables.values() if spectral_values(table) is not None), None)
    values = []
    if spectra is not None:
        for table in tables.values():
            if spectral_values(table) is None:
                values += [column for _, column in pd.DataFrame(table).items()]
    replicates = find_replicates(spectra, ids, values)
    found = find_groups(spectra, replicates, None, ids)
    # A column that is in the model is allowed for.
    found.held_out = [
        column for column in found.held_out if column.name not in [value.name for value in values]
    ]
    by_id = codes_of(ids)
    return Grouping(replicates, replicates.inseparable, by_id, by_id, found=found)


def _require_one_order(indexes: dict[str, pd.Index]) -> None:
    """An array goes by position, which means nothing beside tables in different orders."""
    named = [(name, ids) for name, ids in indexes.items() if ids.name != POSITION]
    for (first, first_ids), (second, second_ids) in combinations(named, 2):
        same_samples = len(first_ids) == len(second_ids) and first_ids.isin(second_ids).all()
        if same_samples and not first_ids.equals(second_ids):
            raise ValueError(
                f"The rows of {first} and {second} are in different orders, and an array could go with "
                "either. Put them in one order, or give the array its ids as a DataFrame."
            )


def require_residual_df(n: int, columns: int, what: str) -> int:
    df_residual = n - columns - 1
    if df_residual < 1:
        raise ValueError(
            f"{what} leave no residual degrees of freedom with {n} samples: the fit would be perfect and "
            f"mean nothing. Use at most {n - 2} columns, counting each level of a factor but its first."
        )
    return df_residual
