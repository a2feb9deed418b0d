"""Several tables about the same samples, aligned by id and turned into centred matrices."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, centred, differs_from_first, first_rows, group_means
from spectra._utils.ids import POSITION, has_ids
from spectra._utils.messages import format_list
from spectra.core.frames import holds_spectra
from spectra.core.spectra import Spectra
from spectra.samples.alignment import align, ids_of, sample_ids
from spectra.samples.design import Design
from spectra.samples.training_rows import group_codes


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
        indexes = [ids_of(table) for table in tables.values()]
        self._rows = max(indexes, key=lambda ids: (has_ids(ids), len(ids) * has_ids(ids)))
        if any(ids.name == POSITION for ids in indexes):
            _require_one_order(dict(zip(tables, indexes, strict=True)))
        tables = {name: align(table, self._rows, name) for name, table in tables.items()}
        samples = next((ids for ids in map(sample_ids, tables.values()) if ids.has_duplicates), self._rows)
        self._codes = pd.factorize(samples, use_na_sentinel=False)[0]
        self.ids = samples[first_rows(self._codes)]
        if len(self.ids) < 3:
            raise ValueError(f"Too few samples: at least 3 are needed, but there are {len(self.ids)}.")
        self.tables = {name: self._table(table, name) for name, table in tables.items()}
        self.notes: tuple[str, ...] = ()
        if len(self.ids) < len(self._rows):
            self.notes = (
                f"Replicates were averaged: {len(self._rows):,} scans of {len(self.ids):,} samples.",
            )

    def _resolved(self, table: Any, name: str) -> Any:
        names = [table] if isinstance(table, str) else table
        if (
            self._spectra is not None
            and isinstance(names, list | tuple)
            and 0 < len(names) < len(self._spectra)
            and all(isinstance(one, str) for one in names)
        ):
            return pd.concat([self._spectra.column(one) for one in names], axis=1)
        if isinstance(table, str):
            raise ValueError(
                f"{name} is the name {table!r}, but names work only beside Spectra. Pass the column itself."
            )
        if isinstance(table, Spectra | pd.DataFrame | pd.Series):
            return table
        values = np.asarray(table)
        return pd.Series(values, ids_of(values), name=name) if values.ndim == 1 else values

    def _table(self, table: Any, name: str) -> Table:
        if isinstance(table, pd.DataFrame | pd.Series):
            table = table.set_axis(self._rows)
        design, values = Design.learn(table, name)
        if len(self.ids) < len(values):
            if not holds_spectra(table):
                self._require_same_in_replicates(values, name)
            values = group_means(values, self._codes)
        return Table(design, centred(values))

    def _require_same_in_replicates(self, values: Array, name: str) -> None:
        if (differ := differs_from_first(values, self._codes)).any():
            raise ValueError(
                f"Rows with the ids {format_list(self._rows[differ].unique())} differ in {name}, so they are no "
                "replicates of one sample. Correct the values, or give each sample its own id."
            )

    def numbers(self, name: str) -> Table:
        """A table that must hold measurements only."""
        table = self.tables[name]
        if factors := [
            label for label, levels in zip(table.design.labels, table.design.levels, strict=False) if levels
        ]:
            raise ValueError(
                f"{name} must hold numbers, but {format_list(factors)} holds text. Leave it out, or make it the "
                "index."
            )
        if not table.deviations.any():
            raise ValueError(f"{name} is constant, so there is no variance to explain.")
        return table

    def blocks(self, blocks: Any) -> Array:
        """A code for each sample; all the same where there are no blocks."""
        if blocks is None:
            return np.zeros(len(self.ids), int)
        column = align(self._resolved(blocks, "blocks"), self._rows, "blocks")
        codes = group_codes(column)
        if (codes < 0).any():
            raise ValueError(
                f"The samples {format_list(self._rows[codes < 0].unique())} have no block. Give each one."
            )
        self._require_same_in_replicates(codes[:, None], "blocks")
        return codes[first_rows(self._codes)]


def _require_one_order(indexes: dict[str, pd.Index]) -> None:
    """An array goes by position, which means nothing beside tables in different orders."""
    named = [(name, ids) for name, ids in indexes.items() if ids.name != POSITION]
    for (first, ours), (second, theirs) in combinations(named, 2):
        if len(ours) == len(theirs) and not ours.equals(theirs) and ours.isin(theirs).all():
            raise ValueError(
                f"The rows of {first} and {second} are in different orders, and an array could go with "
                "either. Put them in one order, or give the array its ids as a DataFrame."
            )


def require_residual_df(n: int, columns: int, what: str) -> int:
    if n - columns - 1 < 1:
        raise ValueError(
            f"{what} leave no residual degrees of freedom with {n} samples: the fit would be perfect and "
            f"mean nothing. Use at most {n - 2} columns, counting each level of a factor but its first."
        )
    return n - columns - 1
